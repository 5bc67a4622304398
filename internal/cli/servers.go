package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/store/drivers"
	"seckill/scenarios"
)

// serverRows adds a setting for each kind of server.
func serverRows() map[scenarios.Backend]setting[string] {
	rows := map[scenarios.Backend]setting[string]{}
	for _, driver := range drivers.All {
		r := row{
			name: string(driver.Name), help: driver.Help, group: serversGroup, scope: builtIn,
			fromEnv: true, secret: addressHasSecret, check: anything,
		}
		if driver.Name == drivers.Redis.Name { // scripts run there too
			r.scope = onStores
		}
		rows[driver.Name] = text(r, "")
	}
	return rows
}

// otherLogin is go-sql-driver's or libpq's, whose password may be any text.
var otherLogin = regexp.MustCompile(`@(tcp|unix)\(|password\s*=`)

func addressHasSecret(address string) bool {
	return redact.URLHasSecret(address) || otherLogin.MatchString(address)
}

// podServerRows adds, for each of those, its address as the pods reach it.
func podServerRows() map[scenarios.Backend]setting[string] {
	rows := map[scenarios.Backend]setting[string]{}
	for _, driver := range drivers.All {
		rows[driver.Name] = podAddress(string(driver.Name))
	}
	return rows
}

func podAddress(server string) setting[string] {
	return text(row{
		name: "worker-" + server, help: fmt.Sprintf("the pods' `address` for --%s, if it differs", server),
		group: workersGroup, scope: withPods, fromEnv: true, secret: addressHasSecret, check: anything,
	}, "")
}

// explainableServers is the rows of the servers that explain and serve can use.
func explainableServers() (rows []*row) {
	for _, driver := range drivers.All {
		if driver.Explainable {
			rows = append(rows, servers[driver.Name].row)
		}
	}
	return rows
}

func (o *Options) resolveServers() (map[scenarios.Backend]string, error) {
	given := map[scenarios.Backend]string{}
	for _, driver := range drivers.All {
		if o.flags.Lookup(string(driver.Name)) == nil {
			continue
		}
		address, err := o.address(servers[driver.Name], driver)
		if err != nil {
			return nil, err
		}
		if address != "" {
			given[driver.Name] = address
		}
	}
	return given, nil
}

// address returns "" if neither the flag nor its variable is set. An empty one
// is a mistake: falling back would test some other server than was meant.
func (o *Options) address(s setting[string], driver store.Driver) (string, error) {
	source, address := "--"+s.name, s.in(o)
	if !o.has(s.row) {
		if !inEnvironment(s.row) {
			return "", nil
		}
		source, address = s.variable(), os.Getenv(s.variable())
	}

	address = strings.TrimSpace(address)
	var problem error
	if address == "" {
		problem = fmt.Errorf("%s is empty; give a URL, or leave it unset to have seckill start a server", source)
	} else if s.scope == withPods && store.IsEmbedded(address) {
		problem = fmt.Errorf("%s cannot be embedded, since the workers share one server", source)
	} else if err := driver.Check(address); err != nil {
		problem = fmt.Errorf("%s: %w", source, err)
	}
	if problem != nil {
		return "", spec.BadInput{Setting: s.name, Err: problem}
	}
	return address, nil
}
