package config

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/backend"
	"seckill/internal/fault"
	"seckill/scenarios"
)

const (
	mostRetries = 100

	// faultyLockTTL keeps each lock that a crash leaves behind from stalling the sale for long.
	faultyLockTTL = time.Second
)

var injected = []scenarios.Fault{scenarios.LostReply, scenarios.Crash, scenarios.Pause, scenarios.Restart}

var decimalComma = regexp.MustCompile(`\d,\d`)

// FaultOptions is the flags that make things go wrong.
type FaultOptions struct {
	Fault           []string
	Retries         int64
	RedisDurability string
	LockTTL         time.Duration
}

func (o *FaultOptions) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.Fault, "fault", nil, "inject a `fault`: lost-reply:0.05, crash:0.05, pause:50ms, pause:2s:0.01 or restart; repeatable")
	flags.Var((*count)(&o.Retries), "retries", "resend an unknown claim this many times, up to 100")
	flags.StringVar(&o.RedisDurability, "redis-durability", string(backend.NoDurability), "what a throwaway Redis saves, by its `fsync`: none, everysec or always")
	flags.DurationVar(&o.LockTTL, "lock-ttl", 0, "how long the lock strategy's lock lasts (default: 10s, or 1s with --fault)")
}

// parseFaults takes a comma list in each text too.
func parseFaults(texts []string) (specs fault.Specs, err error) {
	for _, text := range texts {
		items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' })
		if len(items) == 0 {
			return nil, errors.New("--fault is empty")
		}
		if decimalComma.MatchString(text) {
			return nil, fmt.Errorf("--fault %q: write a share with a point, as in 0.05", text)
		}
		for _, item := range items {
			parts := strings.Split(item, ":")
			for i := range parts {
				parts[i] = strings.TrimSpace(parts[i])
			}
			kind, err := Pick("fault", parts[0], injected...)
			if err != nil {
				return nil, err
			}
			spec, err := fault.Parse(kind, parts[1:])
			if err != nil {
				return nil, fmt.Errorf("--fault %q: %w", text, err)
			}
			if specs.Has(kind) {
				return nil, fmt.Errorf("--fault has %s twice", kind)
			}
			specs = append(specs, spec)
		}
	}
	slices.SortFunc(specs, func(a, b fault.Spec) int { return slices.Index(injected, a.Kind) - slices.Index(injected, b.Kind) })
	return specs, nil
}

func (o *Options) resolveFaults(r *Run) (err error) {
	if r.Faults, err = parseFaults(o.Fault); err != nil {
		return err
	}
	r.Retries, r.LockTTL = int(o.Retries), scenarios.DefaultLockTTL
	if r.Faults != nil {
		r.Dedicated, r.LockTTL = true, faultyLockTTL
	}
	if o.given("lock-ttl") {
		r.LockTTL = o.LockTTL
	}
	r.Durability, err = Pick("redis-durability", o.RedisDurability, backend.NoDurability, backend.EverySecond, backend.Always)
	return cmp.Or(withinAnHour("lock-ttl", r.LockTTL, time.Millisecond), err, within("retries", o.Retries, 0, mostRetries))
}

// applyFaults refuses faults that could not strike the jobs, and says what to expect of those under the rest.
func (o *Options) applyFaults(r *Run) error {
	if r.Faults.Has(scenarios.Restart) {
		r.Jobs = slices.DeleteFunc(r.Jobs, func(job Job) bool { return job.Backend == scenarios.Kafka && !job.Required })
	}
	if !slices.ContainsFunc(r.Jobs, func(job Job) bool { return job.Needs.Lock }) {
		if err := o.refuse("needs --strategy=lock", "lock-ttl"); err != nil {
			return err
		}
	}
	if !AnyUses(r.Jobs, scenarios.Redis) || !r.startsRedis() {
		if err := o.refuse("is for a redis-server that seckill starts from PATH, and this run has none", "redis-durability"); err != nil {
			return err
		}
		r.Durability = backend.NoDurability
	}
	for i, job := range r.Jobs {
		if err := r.checkFaults(job); err != nil {
			return err
		}
		if job.Survives == nil { // the user's own code is held to the rules, whatever happens
			continue
		}
		if job.Backend == scenarios.Redis && r.Durability != backend.Always {
			job.Survives = slices.DeleteFunc(slices.Clone(job.Survives), func(f scenarios.Fault) bool { return f == scenarios.Restart })
		}
		r.Jobs[i].Entry = job.Under(r.hazards())
	}
	return nil
}

func (r *Run) startsRedis() bool {
	_, err := exec.LookPath("redis-server")
	return r.Redis == nil && err == nil
}

func (r *Run) checkFaults(job Job) error {
	const restart = "--fault=restart kills only a real server that seckill has started"
	least := int64(1)
	for _, spec := range r.Faults {
		if spec.Kind != scenarios.Pause { // each may cost a coupon, and one must be left to race for
			least += int64(max(r.Workers, 1))
		}
	}
	switch restarts := r.Faults.Has(scenarios.Restart); {
	case r.Faults == nil:
	case job.Backend == scenarios.HTTP && (len(r.Faults) > 1 || !r.Faults.Has(scenarios.LostReply)):
		return errors.New("--fault can only be lost-reply with --url: the rest would have to happen inside your service")
	case restarts && job.Backend == scenarios.Kafka:
		return errors.New(restart + ", and it starts no Kafka; leave out queue")
	case restarts && r.Given(job.Backend):
		return fmt.Errorf("%s; leave out --%s and %s", restart, job.Backend, variable(string(job.Backend)))
	case restarts && job.Backend == scenarios.Redis && !r.startsRedis():
		return errors.New(restart + "; put redis-server on PATH")
	case job.Scenario.LimitsStock() && r.Stock < least:
		return fmt.Errorf("--stock must be %d or more, so that each --fault can strike while some is left", least)
	case job.Scenario.LimitsUsers() && r.Claims < least*r.Clicks:
		return fmt.Errorf("--claims must be %d or more, so that a user is left to race after each --fault has struck", least*r.Clicks)
	}
	return nil
}

// hazards is what a strategy has to survive in this run.
func (r *Run) hazards() (faults []scenarios.Fault) {
	for _, spec := range r.Faults {
		faults = append(faults, spec.Kind)
	}
	if r.Retries > 0 {
		faults = append(faults, scenarios.Retries)
	}
	return faults
}
