package fault_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"seckill/internal/intercept"
	"seckill/internal/intercept/fault"
	"seckill/internal/spec"
	"seckill/scenarios"
)

// trace is how far a claim got.
type trace struct {
	commands int
	err      error
}

// send stands for a strategy and its driver. Each letter of the script is a command that reads or writes.
func (tr *trace) send(script string) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, letter := range script {
			apply := func(context.Context) error {
				tr.commands++
				return nil
			}
			if err := intercept.Step(ctx, letter == 'w', apply, nil); err != nil {
				return err
			}
		}
		return nil
	}
}

func claim(ctx context.Context, in *fault.Injector, turn int64, script string) (tr trace) {
	c := in.Admit(ctx, turn, scenarios.Claim{ID: turn})
	tr.err = c.Attempt(func() context.Context { return ctx }, tr.send(script))
	c.End(scenarios.Granted)
	return tr
}

// burst sends all the claims at once.
func burst(ctx context.Context, in *fault.Injector, claims int, script string) []trace {
	traces := make([]trace, claims)
	var running sync.WaitGroup
	for turn := range traces {
		running.Go(func() { traces[turn] = claim(ctx, in, int64(turn), script) })
	}
	running.Wait()
	return traces
}

// These have a share of 0, so nothing is left to chance.
var (
	oneLostReply = spec.Fault{Kind: scenarios.LostReply}
	oneCrash     = spec.Fault{Kind: scenarios.Crash}
)

func TestTheFirstClaimsMeetEachFaultAtTheirFirstWrite(t *testing.T) {
	in := fault.New(spec.Faults{oneLostReply, oneCrash}, fault.Config{})
	got := burst(t.Context(), in, 4, "rww")
	want := []trace{{2, intercept.ErrLostReply}, {2, intercept.ErrCrashed}, {3, nil}, {3, nil}}
	fired := in.Tally().Fired
	if !slices.Equal(got, want) || fired[scenarios.LostReply] != 1 || fired[scenarios.Crash] != 1 {
		t.Errorf("%v, with %v; want %v", got, fired, want)
	}
}

func TestAClaimThatWritesNothingPassesItsFaultOn(t *testing.T) {
	in := fault.New(spec.Faults{oneCrash}, fault.Config{})
	reader := claim(t.Context(), in, 0, "rr")
	if n, asked := in.Tally().Fired[scenarios.Crash]; reader.err != nil || !asked || n != 0 {
		t.Errorf("%v, with %v", reader, in.Tally())
	}
	if writer := claim(t.Context(), in, 1, "w"); !errors.Is(writer.err, intercept.ErrCrashed) {
		t.Errorf("the next claim: %v", writer)
	}
}

func TestTheSeedPicksTheCommandsThatAreStruck(t *testing.T) {
	play := func(seed int64) ([]trace, int64) {
		in := fault.New(spec.Faults{{Kind: scenarios.LostReply, Share: 0.1}}, fault.Config{Seed: seed})
		traces := burst(t.Context(), in, 2000, "w")
		return traces, in.Tally().Fired[scenarios.LostReply]
	}
	first, fired := play(1)
	again, _ := play(1)
	other, _ := play(2)
	if !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Error("the same seed must strike the same claims, and another seed others")
	}

	struck := slices.DeleteFunc(first, func(tr trace) bool { return tr.err == nil })
	if fired != int64(len(struck)) || fired < 150 || fired > 250 {
		t.Errorf("%d of 2,000 were struck, and %d counted; want about 200", len(struck), fired)
	}
}

func TestAResentClaimCountsOnce(t *testing.T) {
	in := fault.New(spec.Faults{oneLostReply}, fault.Config{})
	c := in.Admit(t.Context(), 0, scenarios.Claim{})
	var got []error
	for range 3 {
		got = append(got, c.Attempt(t.Context, new(trace).send("w")))
	}
	c.End(scenarios.Granted)
	if !slices.Equal(got, []error{intercept.ErrLostReply, nil, nil}) || in.Tally().Resent != 1 {
		t.Errorf("%v, with %d resent", got, in.Tally().Resent)
	}
}

// The clock here is synctest's, so no real time passes.
func TestAPauseFollowsEachCommandUntilTheInjectorStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := fault.New(spec.Faults{{Kind: scenarios.Pause, Share: 1, Length: time.Minute}}, fault.Config{})
		began := time.Now()
		claim(t.Context(), in, 0, "rww")
		if err := in.Stop(); err != nil {
			t.Fatal(err)
		}
		claim(t.Context(), in, 1, "rww")
		if took := time.Since(began); took != 3*time.Minute || in.Tally().Fired[scenarios.Pause] != 3 {
			t.Errorf("it took %v, with %v", took, in.Tally().Fired)
		}
	})
}

func TestOnlyTheFirstConsumerCrashesForCertain(t *testing.T) {
	in := fault.New(spec.Faults{oneCrash}, fault.Config{})
	var first, second trace
	first.err = in.Consume(t.Context(), first.send("rww"))
	second.err = in.Consume(t.Context(), second.send("rww"))
	counted := in.Tally().InConsumer[scenarios.Crash]
	if first != (trace{2, intercept.ErrCrashed}) || second != (trace{3, nil}) || counted != 1 {
		t.Errorf("%v, then %v, with %d counted", first, second, counted)
	}
}

func restarting(seed int64, restart func(context.Context) error) *fault.Injector {
	rules := spec.Rules{Scenario: scenarios.Stock, Stock: 40}
	config := fault.Config{Rules: rules, Seed: seed, Claims: 200, Clicks: 1, Restart: restart}
	return fault.New(spec.Faults{{Kind: scenarios.Restart}}, config)
}

func TestTheRestartComesOnceBeforeHalfTheStockIsGone(t *testing.T) {
	for seed := range int64(20) {
		var sent, sentBefore atomic.Int64
		in := restarting(seed, func(context.Context) error {
			sentBefore.Store(sent.Load())
			return nil
		})
		var running sync.WaitGroup
		for turn := range int64(200) {
			running.Go(func() {
				c := in.Admit(t.Context(), turn, scenarios.Claim{ID: turn})
				sent.Add(1)
				c.End(scenarios.Granted)
			})
		}
		running.Wait()

		before, restarts := sentBefore.Load(), in.Tally().Fired[scenarios.Restart]
		if err := in.Stop(); err != nil || restarts != 1 || before < 1 || before > 20 {
			t.Errorf("seed %d: %d restarts after %d claims, %v", seed, restarts, before, err)
		}
	}
}

func TestAFailedRestartIsReportedAndHoldsNobodyUp(t *testing.T) {
	in := restarting(1, func(context.Context) error { return errors.New("no room") })
	burst(t.Context(), in, 200, "w")
	err := in.Stop()
	if !strings.Contains(fmt.Sprint(err), "the restart failed: no room") || in.Tally().Fired[scenarios.Restart] != 0 {
		t.Errorf("%v, with %v", err, in.Tally().Fired)
	}
}
