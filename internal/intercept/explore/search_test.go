package explore_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"seckill/internal/intercept"
	"seckill/internal/intercept/explore"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// counter is a fake store with one coupon, so that the orderings can be counted by hand.
// The package app explores the real strategies on real servers.
type counter struct {
	atomic bool // it claims with INCR, and otherwise with GET and then SET
	value  int64
}

func command(ctx context.Context, name string, apply func()) error {
	send := func(context.Context) error {
		apply()
		return nil
	}
	return intercept.Step(ctx, name != "GET", send, func(error) (string, string) { return name, "OK" })
}

func (c *counter) Setup(context.Context) error {
	c.value = 0
	return nil
}

func (c *counter) Claim(ctx context.Context, _ scenarios.Claim) (load.Answer, error) {
	var before int64
	var err error
	if c.atomic {
		err = command(ctx, "INCR", func() { before, c.value = c.value, c.value+1 })
	} else {
		err = command(ctx, "GET", func() { before = c.value })
	}
	if err != nil || before > 0 {
		return load.Answer{Outcome: scenarios.SoldOut}, err
	}
	if !c.atomic {
		err = command(ctx, "SET", func() { c.value = before + 1 })
	}
	return load.Answer{Outcome: scenarios.Granted}, err
}

func (c *counter) Audit(context.Context) (scenarios.Audit, error) {
	return scenarios.Audit{Issued: min(c.value, 1)}, nil
}

func explorerOf(c *counter, users ...string) *explore.Explorer {
	session := target.NewSession(c.Claim, c.Audit)
	session.Setup = c.Setup
	join := func(context.Context, spec.Job, scenarios.Sale) (*target.Session, error) { return session, nil }
	owner := &sale.Owner{Target: &target.Target{Join: join}, Run: &spec.Run{Load: spec.Load{Stock: 1}}, Job: spec.Job{Scenario: scenarios.Stock}}
	return &explore.Explorer{Owner: owner, Source: explore.Hooks(owner), Users: users}
}

func search(t *testing.T, explorer *explore.Explorer, limit int) explore.Summary {
	t.Helper()
	s := explorer.Search(limit)
	for !s.IsOver() {
		if err := s.TryNext(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return s.Summary(false)
}

func TestSearchTriesEachOrderingOnce(t *testing.T) {
	// Two claims of two commands interleave in 6 ways, and only the 2 serial ones are safe.
	s := search(t, explorerOf(&counter{}, "A", "B"), 100)
	if s.Orderings != 6 || s.Broken != 4 || s.Rules[scenarios.Oversells] != 4 || s.Stopped {
		t.Errorf("GET then SET: %+v", s)
	}
	if order := fmt.Sprint(s.Shown.Order()); order != "[1 2 2 1]" {
		t.Errorf("it shows %s, which is not the first with the fewest switches", order)
	}

	// Four claims of one command come in 4! orders.
	s = search(t, explorerOf(&counter{atomic: true}, "A", "B", "C", "D"), 100)
	if s.Orderings != 24 || s.Broken != 0 || s.Stopped {
		t.Errorf("INCR: %+v", s)
	}
}

func TestSearchSaysWhetherItsLimitLeftOrderingsOut(t *testing.T) {
	for limit := 1; limit <= 7; limit++ {
		s := search(t, explorerOf(&counter{}, "A", "B"), limit)
		if s.Orderings != min(limit, 6) || s.Stopped != (limit < 6) {
			t.Errorf("up to %d: %+v", limit, s)
		}
	}
}

func TestSearchSaysWhyItWasLeftUnfinished(t *testing.T) {
	s := explorerOf(&counter{}, "A", "B").Search(100)
	if err := s.TryNext(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := s.Summary(true); !got.Interrupted || got.Stopped || got.Orderings != 1 {
		t.Errorf("interrupted: %+v", got)
	}
	if got := s.Summary(false); got.Interrupted || !got.OutOfTime || !got.Shallow || got.Exhaustive() {
		t.Errorf("out of time: %+v", got)
	}
}

func TestALostReplyBreaksAtomicCodeOnlyWithAResend(t *testing.T) {
	explorer := explorerOf(&counter{atomic: true}, "A", "B")
	explorer.Faults = []scenarios.Fault{scenarios.LostReply}
	// Each of the 2 orders is tried with no fault, and with one at either step.
	if s := search(t, explorer, 100); s.Orderings != 6 || s.Broken != 0 {
		t.Errorf("with no resend: %+v", s)
	}

	explorer.Owner.Run.Retries = 1
	s := search(t, explorer, 100)
	if s.Rules[scenarios.Undersells] == 0 || s.Shown.Steps[0].Reply != "(lost)" {
		t.Errorf("with a resend: %+v, showing %+v", s, s.Shown)
	}
}

func TestTryFollowsAnOrderAndThenRunsOn(t *testing.T) {
	for _, tc := range []struct {
		order  []explore.Move
		steps  string
		broken bool
	}{
		{nil, "[1 GET 1 SET granted 2 GET sold_out]", false},
		{[]explore.Move{{Claim: 2}, {Claim: 1}}, "[2 GET 1 GET 1 SET granted 2 SET granted]", true},
		{[]explore.Move{{Claim: 1, Fault: scenarios.Crash}}, "[1:crash GET unknown 2 GET 2 SET granted]", false},
	} {
		ordering, err := explorerOf(&counter{}, "A", "B").Try(t.Context(), tc.order)
		if err != nil {
			t.Fatal(err)
		}
		var words []string
		for _, step := range ordering.Steps {
			words = append(words, step.String(), step.Text)
			if step.Outcome != nil {
				words = append(words, step.Outcome.String())
			}
		}
		if fmt.Sprint(words) != tc.steps || slices.Contains(ordering.Broken(), scenarios.Oversells) != tc.broken {
			t.Errorf("%v gave %v, which broke %v", tc.order, words, ordering.Broken())
		}
	}
}

func TestAMoveOfAClaimThatHasEndedIsBadInput(t *testing.T) {
	_, err := explorerOf(&counter{atomic: true}, "A", "B").Try(t.Context(), []explore.Move{{Claim: 1}, {Claim: 1}})
	if bad, ok := errors.AsType[spec.BadInput](err); !ok || bad.Setting != "order" {
		t.Errorf("got %v", err)
	}
}

func TestParseMove(t *testing.T) {
	for text, want := range map[string]string{"2": "2", "1:crash": "1:crash", "3:Lost_Reply": "3:lost-reply"} {
		if move, ok := explore.ParseMove(text); !ok || move.String() != want {
			t.Errorf("%q gave %v, %t", text, move, ok)
		}
	}
	for _, text := range []string{"", "0", "-1", "A", "1:", "1:pause", ":crash"} {
		if move, ok := explore.ParseMove(text); ok {
			t.Errorf("%q was taken for %v", text, move)
		}
	}
}
