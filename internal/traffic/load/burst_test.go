package load

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"seckill/internal/spec"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

// The claims here are fakes on synctest's virtual clock; real servers are in
// the tests of package run.

type claimFunc = func(context.Context, scenarios.Claim) (scenarios.Outcome, error)

func takes(d time.Duration) claimFunc {
	return func(ctx context.Context, _ scenarios.Claim) (scenarios.Outcome, error) {
		select {
		case <-time.After(d):
			return scenarios.Granted, nil
		case <-ctx.Done():
			return scenarios.Unknown, ctx.Err()
		}
	}
}

type observed struct {
	Stats
	records  []scenarios.Record
	outcomes map[scenarios.Outcome]int
	cut      bool
}

func fire(ctx context.Context, n int64, c int, claim claimFunc) observed {
	return observe(ctx, Burst{Plan: plan.Plan{Claims: n, Clicks: 4}, Concurrency: c}, claim)
}

func observe(ctx context.Context, b Burst, claim claimFunc) observed {
	o := observed{outcomes: map[scenarios.Outcome]int{}}
	var cut atomic.Bool
	o.Stats = Burst{
		Plan: b.Plan, Concurrency: b.Concurrency, Backlog: b.Backlog, Timeout: time.Minute, Claim: Plain(claim),
		Record: func(r *Ended, _ error) {
			o.records = append(o.records, r.Record)
			o.outcomes[r.Outcome]++
		},
		Cut: func() { cut.Store(true) },
		Ping: func(ctx context.Context) error {
			_, err := claim(ctx, scenarios.Claim{ID: -1})
			return err
		},
	}.Run(ctx)
	synctest.Wait()
	o.cut = cut.Load()
	return o
}

func TestSendsExactlyThePlan(t *testing.T) {
	for _, tc := range []struct{ n, c, waves int }{{1, 1, 1}, {3, 500, 1}, {100, 10, 10}, {101, 10, 11}} {
		synctest.Test(t, func(t *testing.T) {
			o := fire(t.Context(), int64(tc.n), tc.c, takes(time.Second))
			ids := map[int64]bool{}
			for _, r := range o.records {
				ids[r.ID] = true
			}
			want := Stats{Elapsed: time.Duration(tc.waves) * time.Second, PeakInFlight: min(tc.n, tc.c)}
			if len(o.records) != tc.n || len(ids) != tc.n || o.Stats != want || o.cut {
				t.Errorf("%+v: %d records of %d claims, %+v, cut %v; want %+v", tc, len(o.records), len(ids), o.Stats, o.cut, want)
			}
		})
	}
}

func TestTheGateWaitsForTheLastClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(3, time.Time{})
		passed := make(chan time.Time)
		for range 3 {
			time.Sleep(time.Second)
			go func() {
				g.pass(t.Context())
				passed <- time.Now()
			}()
		}
		last := time.Now()
		for range 3 {
			if at := <-passed; !at.Equal(last) || !g.opened.Equal(last) {
				t.Errorf("a client passed at %v and the clock began at %v, want both at %v", at, g.opened, last)
			}
		}
	})
}

func TestEachClaimGetsItsOwnTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := fire(t.Context(), 500, 2, func(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
			if c.ID == 200 {
				return takes(time.Hour)(ctx, c)
			}
			return takes(400*time.Millisecond)(ctx, c)
		})
		for _, r := range o.records {
			if took := r.End - r.Start; r.ID == 200 && (took < time.Minute || took > time.Minute*101/100) {
				t.Errorf("the stuck claim ended after %v", took)
			}
		}
		if o.outcomes[scenarios.Granted] != 499 || o.Stopped != nil {
			t.Errorf("outcomes %v, stopped by %v; want the other 499 granted", o.outcomes, o.Stopped)
		}
	})
}

func TestErrorsAndPanicsAreNeverDecided(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := fire(t.Context(), 3, 1, func(_ context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
			return []scenarios.Outcome{scenarios.Granted, scenarios.Failed}[c.ID], errors.New("no luck") // the third panics
		})
		if want := map[scenarios.Outcome]int{scenarios.Unknown: 2, scenarios.Failed: 1}; !maps.Equal(o.outcomes, want) || o.records[2].ID != 2 {
			t.Errorf("records = %v, want outcomes %v", o.records, want)
		}
	})
}

func TestInterruptLetsClaimsEndWithinTheGrace(t *testing.T) {
	for _, tc := range []struct {
		claim, elapsed time.Duration
		outcome        scenarios.Outcome
	}{
		{3 * time.Second, 3 * time.Second, scenarios.Granted},
		{30 * time.Second, time.Second + grace, scenarios.Unknown},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			o := fire(ctx, 1000, 10, takes(tc.claim))
			if len(o.records) != 10 || o.outcomes[tc.outcome] != 10 || o.Elapsed != tc.elapsed ||
				!errors.Is(o.Stopped, ErrInterrupted) || o.cut != (tc.outcome == scenarios.Unknown) {
				t.Errorf("%+v: outcomes %v, %+v, cut %v", tc, o.outcomes, o.Stats, o.cut)
			}
		})
	}
}

func TestGivesUpOnADeadServerButNotOnABlip(t *testing.T) {
	for _, tc := range []struct {
		outage time.Duration
		want   error
	}{{time.Second, nil}, {time.Hour, ErrNoAnswers}} {
		synctest.Test(t, func(t *testing.T) {
			down := time.Now().Add(time.Second)
			o := fire(t.Context(), 10_000, 10, func(context.Context, scenarios.Claim) (scenarios.Outcome, error) {
				time.Sleep(10 * time.Millisecond)
				if since := time.Since(down); since > 0 && since < tc.outage {
					return scenarios.Failed, errors.New("connection refused")
				}
				return scenarios.Granted, nil
			})
			if !errors.Is(o.Stopped, tc.want) || (len(o.records) == 10_000) != (tc.want == nil) {
				t.Errorf("outage of %v: %d claims, stopped by %v", tc.outage, len(o.records), o.Stopped)
			}
		})
	}
}

func TestWaitsForClaimsBehindTheLockOfAFailedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := fire(t.Context(), 10, 10, func(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
			switch c.ID {
			case -1: // the ping
				return scenarios.Unknown, nil
			case 0:
				return scenarios.Unknown, errors.New("reply lost")
			}
			return takes(11*time.Second)(ctx, c)
		})
		if o.Stopped != nil || o.outcomes[scenarios.Granted] != 9 {
			t.Errorf("stopped: %v; outcomes %v", o.Stopped, o.outcomes)
		}
	})
}

func TestAPauseIsNobodysLatencyAndIsLeftOutOfTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var granted int64
		stats := Burst{
			Plan:        plan.Plan{Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 5}, Claims: 12, Clicks: 1},
			Concurrency: 4, Timeout: time.Minute, Claim: Plain(takes(time.Second)), Cut: func() {},
			Record: func(r *Ended, _ error) {
				granted++
				if r.End-r.Start != time.Second || r.Wait != 0 {
					t.Errorf("%+v took longer than the service did", r.Record)
				}
			},
			Pause: func(context.Context) (Resume, error) {
				time.Sleep(time.Hour)
				return Resume{Standing: plan.Standing{Taken: map[string]int64{"": granted}}}, nil
			},
		}.Run(t.Context())
		if stats.Paused != 2*time.Hour || stats.Elapsed-stats.Paused != 3*time.Second {
			t.Errorf("%+v, want three waves of a second and two pauses", stats)
		}
	})
}

func TestAClaimEndsWhenItsReplyArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var took []time.Duration
		Burst{
			Plan: plan.Plan{Claims: 1, Clicks: 1}, Concurrency: 1, Timeout: time.Hour, Cut: func() {},
			Claim: func(context.Context, scenarios.Claim) (Answer, error) {
				time.Sleep(time.Second)
				arrived := time.Now()
				time.Sleep(time.Minute) // to read it
				return Answer{Outcome: scenarios.Granted, Arrived: arrived}, nil
			},
			Record: func(r *Ended, _ error) { took = append(took, r.End-r.Start) },
		}.Run(t.Context())
		if len(took) != 1 || took[0] != time.Second {
			t.Errorf("it took %v", took)
		}
	})
}
