// Package seckilltest holds a flash sale against a Go function, from `go test`.
// It is the engine of `seckill run`, and links no database driver.
package seckilltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"seckill/internal/advice"
	"seckill/internal/engine"
	"seckill/internal/judge"
	"seckill/internal/results"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
	"seckill/internal/traffic/plan"
	"seckill/report"
	"seckill/scenarios"
)

// Sale is the code under test, and the load to put it under.
type Sale struct {
	// Scenario names the rules that the code must keep.
	Scenario scenarios.Scenario
	// Stock is how many coupons the sale begins with. PerUser has no use for it.
	Stock int64

	// Setup makes the sale afresh, before each round, and before each of the small sales that confirm
	// a pass unless Rounds is set. Without it there can be only one round, and a sale that grants nothing
	// is taken to have been over beforehand.
	Setup func(context.Context) error
	// Claim asks for one coupon, and is called concurrently. With an error, it should
	// return Failed if surely nothing was applied; any other outcome then counts as Unknown.
	// A panic fails the test.
	Claim func(context.Context, scenarios.Claim) (scenarios.Outcome, error)
	// Audit reads what the store holds afterwards. Without it, lost and phantom grants go unchecked.
	Audit func(context.Context) (scenarios.Audit, error)

	// The rest may be left at zero.

	// Items is the stock of each item, in place of Stock. A claim's Item names one.
	Items map[string]int64
	// Limit is how many units of an item a user may hold. The default is 1.
	Limit int64
	// MinQuantity and MaxQuantity bound the Units of a claim. The default of the first is 1, and of the second the first.
	MinQuantity, MaxQuantity int64
	// Unique returns what a granted claim was given that no other may hold, such as its seat.
	Unique func(context.Context, scenarios.Claim) (string, error)
	// Cancel gives a granted claim back, and reports whether that was done. It is called
	// CancelClicks times at once, 2 by default, for a CancelShare of the early grants, 0.3 by default.
	Cancel       func(context.Context, scenarios.Claim) (done bool, err error)
	CancelClicks int64
	CancelShare  float64
	// Invariant runs after each round, and returns a line for each violation.
	Invariant func(context.Context) ([]string, error)

	// Concurrency is how many claims are in flight. The default is 128.
	Concurrency int
	// Claims is how many a round has. The default is the largest of 2,000, four times
	// Concurrency, and enough to ask for the stock twice over.
	Claims int64
	// Clicks is how many claims each user makes. The default is 4, or with a Limit enough to pass it twice.
	Clicks int64
	// Rounds is how many sales are held. The default is 1.
	Rounds int
	// Hunt, if it is set, takes the place of Rounds: small sales are held for that long, or
	// until one breaks. Claims is then the most that one may have. It needs a Setup.
	Hunt time.Duration
	// Timeout is when a claim's context ends. The default is a minute.
	Timeout time.Duration
	// Allow is violations to report without failing the test.
	Allow []scenarios.Rule
}

// Run holds the sale, and returns its result. It fails the test with a witness if a rule
// was broken, and with the reason if the sale could not have shown a violation.
// The report of a sale that passes is logged.
func Run(tb testing.TB, sale Sale) report.Result {
	tb.Helper()
	run, err := sale.spec()
	if err != nil {
		tb.Fatalf("seckilltest: %v", err)
		return report.Result{}
	}

	if sale.Hunt > 0 {
		run.Hunt, run.Claims, run.Clicks = sale.Hunt, sale.Claims, sale.Clicks
		plan.FitHunt(run)
	}

	sale.Claim = failingOnPanic(tb, sale.Claim)
	builder := results.NewBuilder()
	builder.Advisor = advice.Advisor{Names: fields, Hunt: advice.Hunt{Advice: "for thousands more, give the Sale a Hunt."}}
	e := engine.Engine{Open: sale.open, Console: console.Console{Out: io.Discard}}
	suite := &spec.Suite{Runs: []*spec.Run{run}, Seed: rand.Int64N(10_000)}
	if err := e.Run(tb.Context(), suite, builder); err != nil {
		tb.Fatalf("seckilltest: %s", err)
		return report.Result{}
	}

	r := builder.Conclude(judge.Policy{Strict: true, Interrupted: tb.Context().Err() != nil}, nil)
	var text strings.Builder
	_ = report.Text(&text, r, false) // it writes to memory
	if r.Verdict == report.Pass {
		tb.Logf("\n%s", &text)
	} else {
		tb.Errorf("\n%s", &text)
	}
	if len(r.Results) == 0 {
		return report.Result{}
	}
	return r.Results[0]
}

// fields is what advice calls the settings of a Sale.
var fields = spec.Names{
	"claims": "Claims", "clicks": "Clicks", "c": "Concurrency", "stock": "Stock", "rounds": "Rounds", "timeout": "Timeout",
	"setup": "Setup", "audit": "the Sale an Audit", "strict": "a test", "for": "Hunt", "limit": "Limit", "quantity": "MinQuantity", "unique": "Unique",
}

func (s Sale) spec() (*spec.Run, error) {
	run := &spec.Run{
		Jobs: []spec.Job{{
			Scenario: s.Scenario, Backend: "go", Strategy: "Claim", Expect: scenarios.Safe,
			Own: true, InProcess: true, Unprepared: s.Setup == nil, Named: true, Required: true,
		}},
		Load: spec.Load{
			Concurrency: cmp.Or(s.Concurrency, spec.DefaultConcurrency), Stock: s.Stock,
			Rich: s.rich(), Timeout: cmp.Or(s.Timeout, spec.DefaultTimeout),
		},
		Rounds: cmp.Or(s.Rounds, 1), Demands: spec.Demands{Allow: s.Allow}, Names: fields,
	}
	if s.Setup != nil && s.Rounds == 0 {
		run.Confirm = spec.ConfirmAlways
	}
	for _, stock := range s.Items {
		run.Stock += stock
	}
	rules := run.Rules(run.Jobs[0])
	if err := s.checkRich(rules); err != nil {
		return nil, err
	}
	run.Clicks = cmp.Or(s.Clicks, rules.DefaultClicks())
	run.Claims = cmp.Or(s.Claims, rules.DefaultClaims(run.Clicks, int64(run.Concurrency)))

	switch {
	case !slices.Contains(scenarios.All(), s.Scenario):
		return nil, fmt.Errorf("the Scenario is %q; it must be one of %v", s.Scenario, scenarios.All())
	case s.Claim == nil:
		return nil, errors.New("the Sale has no Claim")
	case run.Rounds > 1 && s.Setup == nil:
		return nil, errors.New("several Rounds need a Setup, to make the sale afresh")
	case s.Hunt != 0 && (s.Hunt < 0 || s.Setup == nil || s.Rounds != 0):
		return nil, errors.New("a Hunt needs a time over 0 and a Setup, and takes the place of Rounds")
	case run.Timeout < 0:
		return nil, errors.New("the Timeout is negative")
	}
	for _, rule := range s.Allow {
		if !slices.Contains(scenarios.Rules(), rule) {
			return nil, fmt.Errorf("the Sale's Allow has %q; each must be one of %v", rule, scenarios.Rules())
		}
	}
	return run, cmp.Or(
		within("Stock", run.Stock, 0, spec.MostStock),
		within("Concurrency", int64(run.Concurrency), 1, spec.MostClients),
		within("Clicks", run.Clicks, 1, spec.MostClicks),
		within("Claims", run.Claims, 1, spec.MostClaims),
		within("Rounds", int64(run.Rounds), 1, spec.MostRounds),
	)
}

func within(field string, n, least, most int64) error {
	if n < least || n > most {
		return fmt.Errorf("%s is %d; it must be from %d to %d", field, n, least, most)
	}
	return nil
}
