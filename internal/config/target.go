package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

// refuse rejects a flag that would otherwise be ignored.
func (o *Options) refuse(why string, flags ...string) error {
	if i := slices.IndexFunc(flags, o.given); i >= 0 {
		return fmt.Errorf("--%s %s", flags[i], why)
	}
	return nil
}

// ownScenario is the one scenario that the user's code, given by flag, implements.
func (o *Options) ownScenario(flag string, on scenarios.Backend) (scenarios.Scenario, error) {
	chosen, err := pickSome("scenario", o.Scenario, scenarios.All()...)
	if _, otherBackend := pickAll("backend", o.Backend, on); err != nil || otherBackend != nil {
		return "", cmp.Or(err, fmt.Errorf("the backend of --%s is %s; leave --backend out", flag, on))
	}
	if len(chosen) != 1 {
		return "", fmt.Errorf("--%s needs one --scenario, to know the sale's rules: %s", flag, list(scenarios.All()))
	}
	return chosen[0], o.refuse("does not go with --"+flag, "strategy", "mongo")
}

func (o *Options) resolveScript(r *Run) error {
	scenario, err := o.ownScenario("lua", scenarios.Redis)
	if err != nil {
		return err
	}
	source, err := readText(o.Lua)
	if err != nil {
		return fmt.Errorf("--lua: %w", err)
	}
	rules, err := o.rules(reply.Script, nil)
	r.Jobs = []Job{{Entry: luatarget.Entry(scenario, filepath.Base(o.Lua), source, rules), Named: true, Required: true}}
	return err
}

// readText reads a small file, and drops the byte-order mark that editors add.
func readText(path string) (string, error) {
	const largest = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largest+1))
	switch {
	case err != nil:
	case len(text) > largest:
		err = errors.New(path + " is over the limit of 1 MiB")
	case strings.TrimSpace(string(text)) == "":
		err = errors.New(path + " is empty")
	}
	return string(text), err
}
