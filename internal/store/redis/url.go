package redis

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckill/internal/store"
)

// address is a URL that has been checked.
type address struct {
	options *redis.Options
	nodes   []string // the URL's host, then a cluster's further addr= nodes
}

// unknownOption matches only plain names, and so no piece of a password, which would end in an @.
var unknownOption = regexp.MustCompile(`^redis: unexpected option: \w+(, \w+)*$`)

// parse reads a Redis URL.
func parse(text string) (*address, error) {
	parsed, err := parseRedis(text)
	if err != nil && unknownOption.MatchString(err.Error()) {
		return nil, fmt.Errorf("%w; remove it from the URL", err)
	}
	if err != nil {
		return nil, store.Malformed(text, err, "redis://host:port[/db], rediss://... for TLS, or embedded")
	}
	return parsed, nil
}

func parseRedis(text string) (*address, error) {
	u, err := url.Parse(text)
	switch {
	case !strings.Contains(text, "://"):
		return nil, errors.New("it has no scheme")
	case err != nil:
		return nil, errors.Unwrap(err) // the wrapper repeats the URL
	case u.Hostname() == "" && u.Scheme != "unix": // go-redis would assume localhost
		return nil, errors.New("it has no host")
	case u.Fragment != "":
		return nil, errors.New("it has a #")
	}
	query := u.Query()
	others := query["addr"]
	query.Del("addr")
	u.RawQuery = query.Encode()
	opts, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, err
	}
	nodes := append([]string{opts.Addr}, others...)
	for _, node := range nodes {
		_, port, _ := net.SplitHostPort(node)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil && u.Scheme != "unix" {
			return nil, fmt.Errorf("%s has no valid port", node)
		}
	}
	return &address{options: opts, nodes: nodes}, nil
}
