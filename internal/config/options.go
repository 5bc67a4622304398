// Package config turns what the user typed into a run that is known to be
// possible. Nothing is started or sent before it has had its say.
package config

import (
	"time"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"seckill/configs"
)

// Options is the flags of `seckill run`, unchecked.
type Options struct {
	Config string

	Scenario, Strategy, Backend []string

	Concurrency, Claims, Stock, Clicks, Rounds, Seed int64
	Timeout                                          time.Duration

	ScheduleOptions
	FaultOptions
	WorkerOptions

	RedisConnections string `yaml:"redis-connections"`
	Keep             bool

	DemandOptions
	OutputOptions                `yaml:",inline"`
	Baseline, Tolerance, History string

	ReplyOptions
	ServiceOptions
	Lua string

	flags  *pflag.FlagSet
	sweep  bool
	levels []string // a sweep's concurrencies

	// These are set in the options of one run.
	file  *file
	own   layer
	lines map[string]int   // of the flags that the config gave
	idle  map[string]error // shared flags that this run has no use for
}

// Bind declares the flags, with the defaults of configs/default.yaml.
func Bind(flags *pflag.FlagSet) *Options { return bind(flags, false) }

func bind(flags *pflag.FlagSet, sweep bool) *Options {
	o := &Options{flags: flags, sweep: sweep}
	defaults, _ := configs.Text("default")
	if err := yaml.Unmarshal([]byte(defaults), o); err != nil {
		panic(err) // the file is part of the binary
	}
	flags.SortFlags = false
	flags.SetNormalizeFunc(longName)

	flags.StringVar(&o.Config, "config", "", "take settings from this YAML `file`, or from one of 'seckill configs'")
	flags.StringSliceVar(&o.Scenario, "scenario", o.Scenario, "the sale's rules, as a comma `list`")
	flags.StringSliceVar(&o.Strategy, "strategy", o.Strategy, "a comma `list` from 'seckill list', or all")
	flags.StringSliceVar(&o.Backend, "backend", nil, "a comma `list` of redis, mongo, kafka (default: those available)")

	o.bindConcurrency()
	flags.VarP((*count)(&o.Claims), "claims", "n", "claims per sale, up to 1,000,000,000; also --n (default: the largest of 2000, 4c and 2 x stock x clicks)")
	flags.Var((*count)(&o.Stock), "stock", "coupons in a sale, up to 100,000,000")
	flags.Var((*count)(&o.Clicks), "clicks", "claims per user, up to 1,000,000")
	flags.Var((*count)(&o.Rounds), "rounds", "sales per strategy, up to 1,000")
	flags.DurationVar(&o.Timeout, "timeout", o.Timeout, "time limit of one claim, from 1ms to 1h")
	flags.Var((*count)(&o.Seed), "seed", "picks the users, Poisson arrivals and faults (default: random)")
	o.ScheduleOptions.bind(flags)
	o.FaultOptions.bind(flags)

	bindServers(flags)
	flags.String("kafka", "", "Kafka `brokers` as host:port,host:port, or embedded; also SECKILL_KAFKA")
	flags.StringVar(&o.RedisConnections, "redis-connections", o.RedisConnections, "`mode`: shared pipelines the claims, dedicated opens a connection each")
	flags.BoolVar(&o.Keep, "keep", false, "leave each sale's data on a given server")

	o.DemandOptions.Bind(flags)
	flags.StringVar(&o.Baseline, "baseline", "", "fail on anything worse than in this JSON report `file`")
	BindTolerance(flags, &o.Tolerance)
	o.OutputOptions.Bind(flags)
	flags.StringVar(&o.History, "history", "", "save each sale's claims in this `folder`, for 'seckill check'")

	o.ServiceOptions.bind(flags)
	flags.StringVar(&o.Lua, "lua", "", "run your own script, from this `file`, on Redis")
	o.ReplyOptions.bind(flags)

	o.WorkerOptions.bind(flags)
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
