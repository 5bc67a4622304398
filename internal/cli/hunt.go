package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/advice"
	"seckill/internal/spec"
	httptarget "seckill/internal/target/http"
	luatarget "seckill/internal/target/lua"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

const huntFlag = "for"

// BindHunt is Bind for `seckill hunt`.
func BindHunt(flags *pflag.FlagSet) *Options {
	o := Bind(flags)
	o.hunt = flags.Duration(huntFlag, time.Minute, "how long to go on, if no sale breaks; up to 24h")
	return o
}

// isNotForHunt reports whether a hunt has no use for a setting, since it shapes its own sales in this one process.
func (r *row) isNotForHunt() bool {
	own := []*row{rounds.row, rate.row, stages.row, faults.row, baseline.row, tolerance.row, durability.row}
	return r.group == workersGroup || r.scope == openLoad || slices.Contains(own, r)
}

// resolveHunt comes last, and shrinks the run's load to that of its largest sale.
func (o *Options) resolveHunt(r *spec.Run) error {
	if o.hunt == nil {
		r.Confirm = o.confirmOf(r)
		return nil
	}
	switch err := withinTime(huntFlag, *o.hunt, time.Millisecond, 24*time.Hour); {
	case err != nil:
		return err
	case len(r.Jobs) != 1 || len(o.file.runs) > 1:
		return errors.New("a hunt is after one thing: give --url, --lua, or one each of --scenario, --strategy and --backend, in one run")
	case r.Concurrency < 2:
		return concurrency.bad("is 1, so no race could show in a hunt")
	}

	r.Hunt = *o.hunt
	if !o.has(expect.row) {
		r.Expect = scenarios.Safe
	}
	if !o.has(claims.row) {
		r.Claims = 0
	}
	if !o.has(clicks.row) {
		r.Clicks = 0
	}
	plan.FitHunt(r)
	return nil
}

// confirmOf leaves out a run on a cluster, whose servers may be out of this process's reach.
func (o *Options) confirmOf(r *spec.Run) spec.Confirm {
	isOwn := r.Service != nil || r.Script != nil
	switch {
	case r.Fleet != nil && r.Fleet.Cluster != nil, isOwn && r.Jobs[0].Unprepared && !canHunt(r):
		return spec.ConfirmNever
	case !isOwn || o.has(rounds.row):
		return spec.ConfirmIfUntested
	}
	return spec.ConfirmAlways
}

// huntFor says how to get more evidence on a suite.
func (o *Options) huntFor(s *Suite) advice.Hunt {
	if o.sweep || len(s.Runs) > 1 {
		return advice.Hunt{Advice: "for thousands more, give one of the runs to 'seckill hunt'."}
	}
	words := []string{"seckill", "hunt", "--for=60s"}
	words = append(words, o.spell(s, func(r *row) bool { return !r.isNotForHunt() && r != claims.row })...)

	run := s.Runs[0]
	if run.Jobs[0].Unprepared && !canHunt(run) {
		return advice.Hunt{Command: strings.Join(words, " "), Advice: "for thousands more, add --setup or {{sale}} to:"}
	}
	return advice.Hunt{Command: strings.Join(words, " "), Advice: "for thousands more, run:"}
}

func canHunt(run *spec.Run) bool {
	hunted := *run
	hunted.Hunt = time.Minute
	if run.Script != nil {
		return luatarget.Check(&hunted, 1) == nil
	}
	return httptarget.Check(&hunted, 1, false) == nil
}
