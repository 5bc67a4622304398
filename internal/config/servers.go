package config

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"seckill/internal/backend"
)

func bindServers(flags *pflag.FlagSet) {
	flags.String("redis", "", "`URL` of a Redis server or cluster, or embedded; also SECKILL_REDIS")
	flags.String("mongo", "", "`URL` of a MongoDB server; also SECKILL_MONGO")
}

func resolveServers(flags *pflag.FlagSet) (s backend.Servers, err error) {
	if s.Redis, err = parseURL(flags.Lookup("redis"), backend.ParseRedis); err != nil {
		return s, err
	}
	s.Mongo, err = parseURL(flags.Lookup("mongo"), backend.ParseMongo)
	if brokers := flags.Lookup("kafka"); err == nil && brokers != nil {
		s.Kafka, err = parseURL(brokers, backend.ParseKafka)
	}
	return s, err
}

// parseURL returns nil if neither the flag nor its variable is set. An empty one
// is a mistake: falling back would test some other server than was meant.
func parseURL[URL backend.RedisURL | backend.MongoURL | backend.KafkaBrokers](flag *pflag.Flag, parse func(string) (*URL, error)) (*URL, error) {
	source, text, set := serverText(flag)
	if !set {
		return nil, nil
	}
	if text == "" {
		return nil, fmt.Errorf("%s is empty; give a URL, or leave it unset to have seckill start a server", source)
	}
	url, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return url, nil
}

// serverFlags may each come from a variable.
var serverFlags = []string{"redis", "mongo", "kafka", "rendezvous", "worker-redis", "worker-mongo", "worker-kafka", "worker-rendezvous"}

func serverText(flag *pflag.Flag) (source, text string, set bool) {
	if source, text, set = "--"+flag.Name, flag.Value.String(), flag.Changed; !set {
		source = variable(flag.Name)
		text, set = os.LookupEnv(source)
	}
	return source, strings.TrimSpace(text), set
}

func variable(flag string) string {
	return "SECKILL_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}
