package seckilltest_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"seckill/report"
	"seckill/scenarios"
	"seckill/seckilltest"
)

// recorder keeps the failures that would have been the test's.
type recorder struct {
	testing.TB
	failures strings.Builder
}

func (r *recorder) Logf(string, ...any)               {}
func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(&r.failures, format, args...) }
func (r *recorder) Fatalf(format string, args ...any) { fmt.Fprintf(&r.failures, format, args...) }

// try returns the result, and the failure on one line. That is empty for a pass.
func try(t *testing.T, sale seckilltest.Sale) (report.Result, string) {
	t.Helper()
	r := &recorder{TB: t}
	res := seckilltest.Run(r, sale)
	if strings.Contains(r.failures.String(), "--") {
		t.Errorf("a test has no flags to give: %s", &r.failures)
	}
	return res, strings.Join(strings.Fields(r.failures.String()), " ")
}

func withProcessors(t *testing.T, n int) {
	t.Helper()
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestSafeCodePassesEveryTime(t *testing.T) {
	for _, processors := range []int{1, 2, 8} {
		for _, scenario := range scenarios.All() {
			for _, stock := range []int64{1, 2, 100} {
				t.Run(fmt.Sprintf("%s, stock %d, GOMAXPROCS %d", scenario, stock, processors), func(t *testing.T) {
					withProcessors(t, processors)
					sale := safeSale(scenario, stock)
					sale.Rounds = 3
					res, failure := try(t, sale)
					if failure != "" || res.Status != scenarios.Held || len(res.Rounds) != 3 {
						t.Errorf("%s: %s", res.Status, failure)
					}
				})
			}
		}
	}
}

func TestRacyCodeFailsWithAWitness(t *testing.T) {
	for scenario, rule := range map[scenarios.Scenario]scenarios.Rule{
		scenarios.PerUser:  scenarios.DoubleGrants,
		scenarios.Stock:    scenarios.Oversells,
		scenarios.Combined: scenarios.DoubleGrants,
	} {
		res, failure := try(t, racySale(scenario, 10))
		witness := res.Witnesses[rule].Detail
		if res.Status != scenarios.Broken || witness == "" || !strings.Contains(failure, witness) {
			t.Errorf("%s is %s, with the witness %q: %s", scenario, res.Status, witness, failure)
		}
	}
}

func TestAllowedViolationsAreCountedAndPass(t *testing.T) {
	sale := racySale(scenarios.PerUser, 0)
	sale.Allow = []scenarios.Rule{scenarios.DoubleGrants}
	res, failure := try(t, sale)
	if failure != "" || *res.Violations[scenarios.DoubleGrants] == 0 {
		t.Errorf("%d double-grants: %s", *res.Violations[scenarios.DoubleGrants], failure)
	}
}

func TestSetupAndAuditAreOptional(t *testing.T) {
	sale := safeSale(scenarios.Combined, 100)
	if err := sale.Setup(t.Context()); err != nil {
		t.Fatal(err)
	}
	sale.Setup, sale.Audit = nil, nil
	res, failure := try(t, sale)
	if failure != "" || res.Outcomes[scenarios.Granted] != 100 || res.Violations[scenarios.LostGrants] != nil {
		t.Errorf("%v: %s", res.Outcomes, failure)
	}

	_, failure = try(t, sale)
	if !strings.Contains(failure, "sold out beforehand; reset it, or give Setup") {
		t.Errorf("the same sale again: %s", failure)
	}
}

func answering(outcome scenarios.Outcome, err error) func(*seckilltest.Sale) {
	return func(s *seckilltest.Sale) {
		s.Claim = func(context.Context, scenarios.Claim) (scenarios.Outcome, error) { return outcome, err }
	}
}

func auditing(audit scenarios.Audit, err error) func(*seckilltest.Sale) {
	return func(s *seckilltest.Sale) {
		s.Audit = func(context.Context) (scenarios.Audit, error) { return audit, err }
	}
}

func TestAnAuditShowsLostGrants(t *testing.T) {
	t.Parallel()
	sale := safeSale(scenarios.Stock, 100)
	auditing(scenarios.Audit{Issued: 97}, nil)(&sale)
	if _, failure := try(t, sale); !strings.Contains(failure, "3 lost grants") {
		t.Error(failure)
	}
}

func TestInconclusiveFailsWithTheReason(t *testing.T) {
	down := errors.New("the database is down")
	for want, change := range map[string]func(*seckilltest.Sale){
		"raise Claims or lower Stock": func(s *seckilltest.Sale) { s.Claims = 50 },
		"raise Concurrency":           func(s *seckilltest.Sale) { s.Concurrency = 1 },
		"raise Clicks":                func(s *seckilltest.Sale) { s.Clicks = 1 },
		"the set-up failed: the database is down": func(s *seckilltest.Sale) {
			s.Setup = func(context.Context) error { return down }
		},
		"the audit failed: the database is down": auditing(scenarios.Audit{}, down),
		"the database is down":                   answering(scenarios.Granted, down),
		"every claim was shed":                   answering(scenarios.Shed, nil),
		"which is no outcome":                    answering(200, nil),
	} {
		sale := safeSale(scenarios.Combined, 100)
		change(&sale)
		res, failure := try(t, sale)
		if res.Status != scenarios.Inconclusive || !strings.Contains(failure, want) {
			t.Errorf("want %q, and got %s: %s", want, res.Status, failure)
		}
	}
}

func TestBadSalesAreRefusedBeforeAnyCall(t *testing.T) {
	for want, change := range map[string]func(*seckilltest.Sale){
		`the Scenario is ""`:          func(s *seckilltest.Sale) { s.Scenario = "" },
		`the Scenario is "raffle"`:    func(s *seckilltest.Sale) { s.Scenario = "raffle" },
		"has no Claim":                func(s *seckilltest.Sale) { s.Claim = nil },
		"several Rounds need a Setup": func(s *seckilltest.Sale) { s.Rounds, s.Setup = 2, nil },
		"Timeout is negative":         func(s *seckilltest.Sale) { s.Timeout = -1 },
		"Stock is -1":                 func(s *seckilltest.Sale) { s.Stock = -1 },
		"Concurrency is 1000001":      func(s *seckilltest.Sale) { s.Concurrency = 1_000_001 },
		"Clicks is -4":                func(s *seckilltest.Sale) { s.Clicks = -4 },
		"Claims is -1":                func(s *seckilltest.Sale) { s.Claims = -1 },
		"Rounds is 1001":              func(s *seckilltest.Sale) { s.Rounds = 1001 },
		`Allow has "oversell"`:        func(s *seckilltest.Sale) { s.Allow = []scenarios.Rule{"oversell"} },
	} {
		sale := safeSale(scenarios.Combined, 100)
		sale.Setup = func(context.Context) error { return errors.New("it was called") }
		change(&sale)
		res, failure := try(t, sale)
		if res.Status != "" || !strings.Contains(failure, want) {
			t.Errorf("want %q, and got %s: %s", want, res.Status, failure)
		}
	}
}

// One claim in 2,000 is within the share of errors that a sale may have.
func TestASinglePanicFailsWithItsStack(t *testing.T) {
	sale := safeSale(scenarios.Combined, 100)
	claim := sale.Claim
	sale.Claim = func(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
		if c.ID == 1500 {
			panic("no such shelf")
		}
		return claim(ctx, c)
	}
	res, failure := try(t, sale)
	for _, want := range []string{"claim 1500", "no such shelf", "seckilltest_test.go:"} {
		if !strings.Contains(failure, want) {
			t.Errorf("want %q in: %s", want, failure)
		}
	}
	if res.Claims != 2000 || res.Outcomes[scenarios.Unknown] != 1 {
		t.Errorf("%d claims, %v", res.Claims, res.Outcomes)
	}
}
