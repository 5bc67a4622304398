package backend

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"seckill/internal/redact"
)

// RedisURL is a parsed --redis.
type RedisURL struct {
	Embedded bool

	options *redis.Options
	nodes   []string // the URL's host, then a cluster's further addr= nodes
}

// ParseRedis reads a Redis URL, or the word "embedded".
func ParseRedis(text string) (*RedisURL, error) {
	if strings.EqualFold(text, "embedded") {
		return &RedisURL{Embedded: true}, nil
	}
	parsed, err := parseRedis(text)
	if err != nil {
		return nil, malformed(text, err, "redis://host:port[/db], rediss://... for TLS, or embedded")
	}
	return parsed, nil
}

func parseRedis(text string) (*RedisURL, error) {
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
	return &RedisURL{options: opts, nodes: nodes}, nil
}

// MongoURL is a checked --mongo.
type MongoURL struct {
	text, database, password string

	// unresolved is a failed mongodb+srv look-up, which is no fault of the URL.
	unresolved error
}

// ParseMongo reads a MongoDB connection string.
func ParseMongo(text string) (*MongoURL, error) {
	parsed, err := connstring.ParseAndValidate(text)
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return &MongoURL{unresolved: dns}, nil
	}
	if err == nil {
		err = options.Client().ApplyURI(text).Validate()
	}
	if err != nil {
		return nil, malformed(text, err, "mongodb://host:port[/database]")
	}
	if parsed.WNumberSet && parsed.WNumber == 0 {
		return nil, errors.New("w=0 turns off the replies that seckill checks; remove it")
	}
	return &MongoURL{text: text, database: cmp.Or(parsed.Database, "seckill"), password: parsed.Password}, nil
}

// malformed leaves out the parser's words if they could quote part of a password.
func malformed(text string, cause error, form string) error {
	if redact.HasSecret(text) {
		return fmt.Errorf("the URL is malformed; percent-encode any of @ / ? # %% and colons in a password, and use %s", form)
	}
	return fmt.Errorf("the URL is malformed (%w); use %s", cause, form)
}
