package judge

import (
	"fmt"
	"strings"
	"testing"

	"seckill/internal/check"
	"seckill/internal/spec"
	"seckill/scenarios"
)

type counts = map[scenarios.Rule]int64

var (
	perUserSale = spec.Rules{Scenario: scenarios.PerUser}
	stockOf1    = spec.Rules{Scenario: scenarios.Stock, Stock: 1}
	stockOf2    = spec.Rules{Scenario: scenarios.Stock, Stock: 2}
	combinedOf1 = spec.Rules{Scenario: scenarios.Combined, Stock: 1}
	combinedOf2 = spec.Rules{Scenario: scenarios.Combined, Stock: 2}
)

type judgement struct {
	Status scenarios.Status
	Reason Reason
}

func inShort(v Verdict) judgement { return judgement{v.Status, v.Reason} }

// findings checks a history written as "user start end outcome; ...".
func findings(t *testing.T, terms check.Terms, history string, audit *scenarios.Audit) check.Findings {
	t.Helper()
	c := check.NewUnder(terms)
	for id, line := range strings.Split(history, ";") {
		r := scenarios.Record{Claim: scenarios.Claim{ID: int64(id)}}
		var outcome string
		if _, err := fmt.Sscan(line, &r.User, &r.Start, &r.End, &outcome); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if err := r.Outcome.UnmarshalText([]byte(outcome)); err != nil {
			t.Fatal(err)
		}
		c.Add(r)
	}
	return c.Finish(audit)
}

func caseOf(t *testing.T, rules spec.Rules, history string) Case {
	t.Helper()
	terms := check.Terms{Rules: rules}
	return Case{Terms: terms, Found: findings(t, terms, history, nil)}
}

func issued(n int64) *scenarios.Audit { return &scenarios.Audit{Issued: n} }

func held(n int64, users ...string) *scenarios.Audit {
	audit := &scenarios.Audit{Issued: n, Holders: map[string]int64{}}
	for _, user := range users {
		audit.Holders[user]++
	}
	return audit
}

func broken(f check.Findings) counts {
	got := counts{}
	for rule, v := range f.Violations {
		if v.Count != 0 {
			got[rule] = v.Count
		}
	}
	return got
}
