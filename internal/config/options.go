// Package config turns what the user typed into a run that is known to be
// possible. Nothing is started or sent before it has had its say.
package config

import (
	"time"

	"github.com/goccy/go-yaml"
	"github.com/spf13/pflag"

	"seckill/configs"
)

// Options is the flags of `seckill run`, unchecked.
type Options struct {
	Scenario []string `yaml:"scenario"`
	Strategy []string `yaml:"strategy"`
	Backend  []string `yaml:"backend"`

	Concurrency int64         `yaml:"concurrency"`
	Claims      int64         `yaml:"claims"`
	Stock       int64         `yaml:"stock"`
	Clicks      int64         `yaml:"clicks"`
	Rounds      int64         `yaml:"rounds"`
	Timeout     time.Duration `yaml:"timeout"`
	Seed        int64         `yaml:"seed"`

	Redis            string `yaml:"redis"`
	RedisConnections string `yaml:"redis-connections"`
	Mongo            string `yaml:"mongo"`
	Keep             bool   `yaml:"keep"`

	Expect string   `yaml:"expect"`
	Allow  []string `yaml:"allow"`
	Strict bool     `yaml:"strict"`
	Format string   `yaml:"format"`

	ReplyOptions   `yaml:",inline"`
	ServiceOptions `yaml:",inline"`
	Lua            string `yaml:"lua"`

	flags *pflag.FlagSet
}

// Bind declares the flags, with the defaults of configs/default.yaml.
func Bind(flags *pflag.FlagSet) *Options {
	o := &Options{flags: flags}
	if err := yaml.UnmarshalWithOptions(configs.Default, o, yaml.Strict()); err != nil {
		panic(err) // the file is part of the binary
	}
	flags.SortFlags = false
	flags.SetNormalizeFunc(longName)

	flags.StringSliceVar(&o.Scenario, "scenario", o.Scenario, "the sale's rules, as a comma `list`")
	flags.StringSliceVar(&o.Strategy, "strategy", o.Strategy, "a comma `list` from 'seckill list', or all")
	flags.StringSliceVar(&o.Backend, "backend", nil, "a comma `list` of redis, mongo (default: those available)")

	flags.VarP((*count)(&o.Concurrency), "concurrency", "c", "claims in flight, up to 1,000,000; also --c")
	flags.VarP((*count)(&o.Claims), "claims", "n", "claims per sale, up to 1,000,000,000; also --n (default: the largest of 2000, 4c and 2 x stock x clicks)")
	flags.Var((*count)(&o.Stock), "stock", "coupons in a sale, up to 100,000,000")
	flags.Var((*count)(&o.Clicks), "clicks", "claims per user, up to 1,000,000")
	flags.Var((*count)(&o.Rounds), "rounds", "sales per strategy, up to 1,000")
	flags.DurationVar(&o.Timeout, "timeout", o.Timeout, "time limit of one claim, from 1ms to 1h")
	flags.Var((*count)(&o.Seed), "seed", "picks the users (default: random)")

	flags.StringVar(&o.Redis, "redis", "", "`URL` of a Redis server or cluster, or embedded; also SECKILL_REDIS")
	flags.StringVar(&o.RedisConnections, "redis-connections", o.RedisConnections, "`mode`: shared pipelines the claims, dedicated opens a connection each")
	flags.StringVar(&o.Mongo, "mongo", "", "`URL` of a MongoDB server; also SECKILL_MONGO")
	flags.BoolVar(&o.Keep, "keep", false, "leave each sale's data on a given server")

	flags.StringVar(&o.Expect, "expect", "", "`kind`: safe fails if any strategy breaks, racy unless all do (default: as in 'seckill list')")
	flags.StringSliceVar(&o.Allow, "allow", nil, "a comma `list` of violations to report without counting them as broken")
	flags.BoolVar(&o.Strict, "strict", false, "exit 3 on an embedded backend, a skipped strategy or --c=1")
	flags.StringVar(&o.Format, "format", o.Format, "`format` of stdout: text or json")

	o.ServiceOptions.bind(flags)
	flags.StringVar(&o.Lua, "lua", "", "run your own script, from this `file`, on Redis")
	o.ReplyOptions.bind(flags)
	return o
}

func longName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	switch name {
	case "c":
		return "concurrency"
	case "n":
		return "claims"
	}
	return pflag.NormalizedName(name)
}

func (o *Options) given(flag string) bool { return o.flags.Changed(flag) }
