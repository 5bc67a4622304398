package config

import (
	"cmp"
	"fmt"
	"path/filepath"

	"seckill/internal/luatarget"
	"seckill/internal/reply"
	"seckill/scenarios"
)

// resolveTarget settles what the bursts are aimed at: a service, a script, or
// strategies from the catalogue.
func (o *Options) resolveTarget(r *Run) (err error) {
	if o.given("url") {
		return o.resolveService(r)
	}
	if err := o.refuse("needs --url", serviceFlags...); err != nil {
		return err
	}
	if r.Servers, err = resolveServers(o.flags); err != nil {
		return err
	}
	if o.given("lua") {
		return o.resolveScript(r)
	}
	if err := o.refuse("needs --url or --lua", outcomeFlags...); err != nil {
		return err
	}
	return o.resolveJobs(r)
}

// ownScenario is the one scenario that the user's code, given by flag, implements.
func (o *Options) ownScenario(flag string, on scenarios.Backend) (scenarios.Scenario, error) {
	chosen, err := pickSome("scenario", o.Scenario, scenarios.All()...)
	if _, otherBackend := pickAll("backend", o.Backend, on); otherBackend != nil {
		err = cmp.Or(err, o.refuse(fmt.Sprintf("is %s with --%s; leave it out", on, flag), "backend"))
	}
	if err != nil {
		return "", err
	}
	if len(chosen) != 1 {
		return "", fmt.Errorf("--%s needs one --scenario, to know the sale's rules: %s", flag, list(scenarios.All()))
	}
	return chosen[0], o.refuse("does not go with --"+flag, "strategy", "mongo", "kafka")
}

func (o *Options) resolveScript(r *Run) error {
	scenario, err := o.ownScenario("lua", scenarios.Redis)
	if err != nil {
		return err
	}
	source, err := o.read(o.Lua)
	if err != nil {
		return fmt.Errorf("--lua: %w", err)
	}
	rules, err := o.rules(reply.Script, nil)
	r.Jobs = []Job{{Entry: luatarget.Entry(scenario, filepath.Base(o.Lua), source, rules), Named: true, Required: true}}
	return err
}
