package sql

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"seckill/internal/store"
	"seckill/internal/sys/sockets"
)

const mysqlForm = "mysql://user:password@host:port/database"

var (
	mysqlSchemes = []string{"mysql", "mysql2", "mariadb", "trilogy", "ecto"}
	// dsn is go-sql-driver's own form, up to its options.
	dsn = regexp.MustCompile(`^((?:.*@)?(?:tcp|unix)\([^)]*\)/[^?]*)\??(.*)$`)
)

func parseMySQL(text string) (*address, error) {
	config, err := mysqlConfig(text)
	if err != nil {
		return nil, err
	}
	if config.DBName == "" {
		return nil, errors.New("the URL names no database; use " + mysqlForm)
	}

	config.InterpolateParams = true // or each statement would take three round trips
	config.Logger = &mysql.NopLogger{}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	config.Params["autocommit"] = "1" // a statement outside a transaction must be final

	connector := func(dial sockets.DialFunc) (driver.Connector, error) {
		own := config.Clone()
		own.DialFunc = dial
		if own.TLS != nil && !own.TLS.InsecureSkipVerify {
			own.TLS.ServerName, _, _ = net.SplitHostPort(own.Addr)
		}
		return mysql.NewConnector(own)
	}
	return &address{host: config.Addr, database: config.DBName, password: config.Passwd, connector: connector}, nil
}

func mysqlConfig(text string) (*mysql.Config, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	if !slices.Contains(mysqlSchemes, withoutFramework(scheme)) {
		parts := dsn.FindStringSubmatch(text)
		if parts == nil {
			return nil, errors.New("give a URL, as in " + mysqlForm)
		}
		return withOptions(text, parts[1], parts[2])
	}

	u, err := url.Parse("mysql://" + rest)
	if err != nil {
		return nil, store.Malformed(text, errors.Unwrap(err), mysqlForm)
	}
	config, err := withOptions(text, "/", u.RawQuery)
	if err != nil {
		return nil, err
	}
	if config.Net != "unix" {
		config.Addr = net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	}
	password, _ := u.User.Password()
	config.User, config.Passwd = cmp.Or(config.User, u.User.Username(), "root"), cmp.Or(config.Passwd, password)
	config.DBName = strings.Trim(u.Path, "/")
	return config, nil
}

// withOptions has the driver parse a DSN and a query, once other clients' options are in its own words.
func withOptions(text, dsn, query string) (*mysql.Config, error) {
	var user, password, socket string
	var own []string
	security := -1
	for option := range strings.SplitSeq(query, "&") {
		name, written, _ := strings.Cut(option, "=")
		value, err := url.QueryUnescape(written)
		if err != nil {
			return nil, fmt.Errorf("the URL's %s is malformed; write a %% in it as %%25", name)
		}

		switch plain := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name)); plain {
		case "user", "username":
			user = value
		case "password":
			password = value
		case "socket", "unixsocket":
			socket = value
		case "loc": // no time is read, and a worker's image has no zone data
		case "strict": // the driver panics on it
			return nil, errors.New("the driver has no option strict; remove it, or give sql_mode=TRADITIONAL")
		case "sslca", "sslcert", "sslkey", "sslidentity":
			return nil, fmt.Errorf("the driver has no option %s; give tls=true, and name a private authority's file in SSL_CERT_FILE", name)
		case "sslmode", "ssl", "usessl", "requiressl", "verifyservercertificate", "sslaccept":
			level, known := tlsLevel(plain, strings.ToLower(value))
			if !known {
				return nil, fmt.Errorf("the URL's %s has an unknown value; give tls=true, skip-verify, preferred or false", name)
			}
			security = max(security, level)
		default:
			own = append(own, strings.ReplaceAll(option, "/", "%2F")) // the driver takes the last slash for the database's
		}
	}
	if security >= 0 {
		own = slices.Insert(own, 0, "tls="+tlsLevels[security])
	}

	config, err := mysql.ParseDSN(dsn + "?" + strings.Join(own, "&"))
	if err != nil {
		return nil, store.Malformed(text, err, mysqlForm)
	}
	config.User, config.Passwd = cmp.Or(user, config.User), cmp.Or(password, config.Passwd)
	maps.DeleteFunc(config.Params, func(name, _ string) bool { return isForFramework(name) })
	if socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	return config, nil
}

// tlsLevels is the values of the driver's tls, weakest first.
var tlsLevels = []string{"false", "preferred", "skip-verify", "true"}

// tlsLevel returns a place in tlsLevels. The option's name and value are in lower case.
func tlsLevel(name, value string) (level int, known bool) {
	if value == "true" && (name == "usessl" || name == "requiressl") { // Connector/J verifies only if it is told to
		value = "required"
	}
	switch strings.ReplaceAll(value, "-", "_") {
	case "false", "disabled", "disable":
		return 0, true
	case "preferred", "prefer":
		return 1, true
	case "required", "require", "trust", "accept_invalid_certs":
		return 2, true
	case "true", "verify_ca", "verify_identity", "verify_full", "strict", `{"rejectunauthorized":true}`:
		return 3, true
	}
	return 0, false
}
