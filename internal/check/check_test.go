package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

type Sale = spec.Rules

type counts = map[scenarios.Rule]int64

var (
	perUserSale = Sale{Scenario: scenarios.PerUser}
	stockOf1    = Sale{Scenario: scenarios.Stock, Stock: 1}
	stockOf2    = Sale{Scenario: scenarios.Stock, Stock: 2}
	combinedOf1 = Sale{Scenario: scenarios.Combined, Stock: 1}
	combinedOf2 = Sale{Scenario: scenarios.Combined, Stock: 2}
)

// findings checks a history written as "user start end outcome; ...", where a
// grant that names its order is "granted:ID", and a + marks a claim that passed a
// before step. Claims are numbered from 0.
func findings(t *testing.T, sale Sale, history string, audit *scenarios.Audit) Findings {
	t.Helper()
	return findingsUnder(t, Terms{Rules: sale}, history, audit)
}

func findingsUnder(t *testing.T, terms Terms, history string, audit *scenarios.Audit) Findings {
	t.Helper()
	c := NewUnder(terms)
	for id, line := range strings.Split(history, ";") {
		r := scenarios.Record{Claim: scenarios.Claim{ID: int64(id)}}
		var outcome string
		if _, err := fmt.Sscan(line, &r.User, &r.Start, &r.End, &outcome); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		outcome, r.GrantID, _ = strings.Cut(outcome, ":")
		outcome, r.Reserved = strings.CutSuffix(outcome, "+")
		if err := r.Outcome.UnmarshalText([]byte(outcome)); err != nil {
			t.Fatal(err)
		}
		c.Add(r)
	}
	return c.Finish(audit)
}

func issued(n int64) *scenarios.Audit { return &scenarios.Audit{Issued: n} }

func held(n int64, users ...string) *scenarios.Audit {
	audit := &scenarios.Audit{Issued: n, Holders: map[string]int64{}}
	for _, user := range users {
		audit.Holders[user]++
	}
	return audit
}

func broken(f Findings) counts {
	got := counts{}
	for rule, v := range f.Violations {
		if v.Count != 0 {
			got[rule] = v.Count
		}
	}
	return got
}

func TestCounts(t *testing.T) {
	for _, tc := range []struct {
		name    string
		sale    Sale
		history string
		audit   *scenarios.Audit
		want    counts
	}{
		{"a clean sale", combinedOf1, "a 0 5 granted; a 1 4 already_claimed; b 2 6 sold_out", held(1, "a"), nil},
		{"oversells", stockOf1, "a 0 5 granted; b 1 6 granted; c 2 7 granted", nil, counts{"oversells": 2}},
		{"no stock at all", Sale{Scenario: scenarios.Stock}, "a 0 1 sold_out; b 2 3 granted", nil, counts{"oversells": 1}},
		{"double-grants", perUserSale, "a 0 5 granted; a 1 6 granted; a 2 7 granted; b 0 1 granted", nil, counts{"double_grants": 2}},
		{"stock alone lets a user have two", stockOf2, "a 0 5 granted; a 1 6 granted", nil, nil},
		{"undersells", stockOf2, "a 0 5 granted; b 6 7 sold_out; c 6 8 sold_out", nil, counts{"undersells": 1, "false_refusals": 2}},
		{"stock left but nobody refused", stockOf2, "a 0 5 granted", nil, nil},
		{"sold out too early", stockOf1, "a 0 1 sold_out; b 2 3 granted; c 4 5 sold_out", nil, counts{"false_refusals": 1}},
		{"sold out as the last grant begins", stockOf1, "a 0 2 sold_out; b 2 3 granted", nil, nil},
		{"sold out with no stock rule", perUserSale, "a 0 1 granted; b 2 3 sold_out", nil, counts{"false_refusals": 1}},
		{"already claimed too early", perUserSale, "a 0 1 already_claimed; a 2 3 granted; b 0 9 already_claimed", nil, counts{"false_refusals": 2}},
		{"either true refusal is right", combinedOf1, "a 0 1 granted; a 2 3 sold_out; a 2 3 already_claimed", nil, nil},
		{"shed and failed claims take nothing", stockOf1, "a 0 1 shed; b 0 1 failed; c 2 3 sold_out", nil, counts{"undersells": 1, "false_refusals": 1}},

		{"lost from the count", stockOf2, "a 0 5 granted; b 1 6 granted", issued(1), counts{"lost_grants": 1}},
		{"lost from the holders", perUserSale, "a 0 5 granted; b 1 6 granted", held(1, "a"), counts{"lost_grants": 1}},
		{"held by the wrong user", perUserSale, "a 0 5 granted", held(1, "z"), counts{"lost_grants": 1, "phantom_grants": 1}},
		{"phantoms in the count", stockOf2, "a 0 5 granted", issued(2), counts{"phantom_grants": 1}},
		{"issued beyond the holders", combinedOf2, "a 0 5 granted; b 0 5 unknown", held(2, "a"), counts{"phantom_grants": 1}},
		{"a failed claim that was applied", perUserSale, "a 0 5 failed", held(1, "a"), counts{"phantom_grants": 1}},

		{"one order, named twice", combinedOf1, "a 0 5 granted:7; a 1 6 granted:7", held(1, "a"), nil},
		{"two orders", perUserSale, "a 0 5 granted:7; a 1 6 granted:8; a 1 6 granted:8", nil, counts{"double_grants": 1}},
		{"one number for two users", stockOf1, "a 0 5 granted:7; b 1 6 granted:7", nil, counts{"oversells": 1}},
		{"an order dates from its first claim", combinedOf1, "b 1 2 sold_out; a 3 4 granted:7; a 0 9 granted:7", nil, nil},
		{"even if that one is unknown", combinedOf1, "b 1 2 sold_out; a 3 4 granted:7; a 0 9 unknown", held(1, "a"), nil},
		{"but from no earlier", combinedOf1, "b 1 2 sold_out; a 4 5 granted:7; a 3 9 granted:7", nil, counts{"false_refusals": 1}},

		{"an unknown claim explains sold out", stockOf1, "a 0 1 unknown; b 2 3 sold_out", nil, nil},
		{"but not before it began", stockOf1, "b 0 1 sold_out; a 2 3 unknown", nil, counts{"false_refusals": 1}},
		{"an unknown claim is no oversell", stockOf1, "a 0 1 unknown; b 2 3 granted", nil, nil},
		{"a user's unknown claims fill one place", combinedOf2, "a 0 1 unknown; a 0 1 unknown; b 2 3 sold_out", nil, counts{"undersells": 1, "false_refusals": 1}},
		{"a needed unknown claim takes stock", combinedOf1, "a 0 1 unknown; a 2 3 already_claimed; b 4 5 granted", nil, counts{"oversells": 1}},
		{"needed comes before earliest", combinedOf1, "a 0 1 unknown; b 2 3 unknown; b 4 5 already_claimed", nil, nil},
		{"holders say it was granted", perUserSale, "a 0 1 unknown; a 2 3 granted", held(2, "a", "a"), counts{"double_grants": 1}},
		{"holders say it was not", combinedOf1, "a 0 1 unknown; b 2 3 sold_out", held(0), counts{"undersells": 1, "false_refusals": 1}},
		{"the count says it was granted", stockOf1, "a 0 1 unknown; b 2 3 granted", issued(2), counts{"oversells": 1}},
		{"the count says it was not", stockOf1, "a 0 1 unknown; b 2 3 sold_out", issued(0), counts{"undersells": 1, "false_refusals": 1}},
		{"a count that lost grants settles nothing", stockOf2, "a 0 1 granted; b 0 1 unknown; c 2 3 sold_out", issued(0), counts{"lost_grants": 1}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := broken(findings(t, tc.sale, tc.history, tc.audit)); !maps.Equal(got, tc.want) {
				t.Errorf("violations = %v, want %v", got, tc.want)
			}
		})
	}
}

func TestOnlyRulesThatApplyAreReported(t *testing.T) {
	for _, tc := range []struct {
		sale  Sale
		audit *scenarios.Audit
		want  string
	}{
		{perUserSale, nil, "[double_grants false_refusals]"},
		{stockOf1, nil, "[false_refusals oversells undersells]"},
		{combinedOf1, issued(1), "[double_grants false_refusals lost_grants oversells phantom_grants undersells]"},
	} {
		f := findings(t, tc.sale, "a 0 1 granted", tc.audit)
		if got := fmt.Sprint(slices.Sorted(maps.Keys(f.Violations))); got != tc.want {
			t.Errorf("%s: rules = %s, want %s", tc.sale.Scenario, got, tc.want)
		}
	}
}

func TestWitnesses(t *testing.T) {
	for _, tc := range []struct {
		rule    scenarios.Rule
		sale    Sale
		history string
		audit   *scenarios.Audit
		want    string // user, claims, detail
	}{
		{"oversells", stockOf1, "a 0 9 granted; b 1 5 granted", nil,
			"a [0] 2 granted from a stock of 1; the first extra one went to claim 0 (user a)"},
		{"double_grants", perUserSale, "b 0 1 granted; a 0 5 granted; a 1 6 granted", nil,
			"a [1 2] user a was granted both claim 1 and claim 2"},
		{"undersells", stockOf2, "a 0 1 granted; b 2 9 sold_out; c 2 3 sold_out", nil,
			"c [2] only 1 of 2 were granted, yet claim 2 (user c) was told sold out"},
		{"false_refusals", stockOf2, "a 0 1 granted; b 2 3 sold_out; c 4 5 granted", nil,
			"b [1 2] claim 1 (user b) was told sold out when at most 1 of 2 had been granted, and claim 2 came later and got one"},
		{"false_refusals", perUserSale, "a 0 1 already_claimed; a 2 3 granted", nil,
			"a [0 1] claim 0 (user a) was told already claimed before that user's granted claim 1 began"},
		{"lost_grants", perUserSale, "a 0 1 granted; b 0 1 granted", held(1, "a"),
			"b [1] user b had been granted 1 by claim 1, but the store shows 0"},
		{"lost_grants", stockOf2, "a 0 1 granted; b 1 2 granted", issued(1),
			"b [1] the store counts only 1 of the 2 granted; the first beyond that went to claim 1 (user b)"},
		{"phantom_grants", perUserSale, "a 0 1 failed", held(1, "a"),
			"a [] the store holds 1 for user a, who was granted 0"},
		{"phantom_grants", combinedOf2, "a 0 1 granted", held(2, "a"),
			"a [0] the store counts 2 issued, but its holders have 1; the last grant was claim 0 (user a)"},
	} {
		v := findings(t, tc.sale, tc.history, tc.audit).Violations[tc.rule]
		var ids []int64
		for _, r := range v.Claims {
			ids = append(ids, r.ID)
		}
		if got := fmt.Sprintf("%s %v %s", v.User, ids, v.Detail); got != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", tc.rule, got, tc.want)
		}
	}
}

func TestRoundsAddUp(t *testing.T) {
	clean := findings(t, stockOf1, "a 0 5 granted; b 1 6 sold_out", issued(1))
	oversold := findings(t, stockOf1, "a 0 5 granted; b 1 6 granted", issued(1))
	unaudited := findings(t, stockOf1, "x 0 5 granted; y 1 6 granted; z 1 7 granted", nil)

	sum := Sum(clean, oversold, unaudited)
	if v := sum.Violations[scenarios.Oversells]; v.Count != 3 || v.User != "b" {
		t.Errorf("oversells = %+v, want 3 with the second round's witness", v)
	}
	if sum.Violations[scenarios.LostGrants].Count != 1 || sum.Outcomes.Total() != 7 {
		t.Errorf("sum = %+v, want 1 lost grant among 7 claims", sum)
	}
	if _, ok := sum.Violations[scenarios.PhantomGrants]; ok {
		t.Error("phantom grants are reported as none, though one round had no audit")
	}
}

func TestJustifiedRefusalsAreNotKept(t *testing.T) {
	c := New(Sale{Scenario: scenarios.Combined, Stock: 10})
	for i := range 100_000 {
		outcome := scenarios.SoldOut
		if i < 40 { // the grant is the last of a user's four replies to arrive
			outcome = []scenarios.Outcome{scenarios.AlreadyClaimed, scenarios.Granted}[i%4/3]
		}
		start := time.Duration(i)
		c.Add(scenarios.Record{Claim: scenarios.Claim{ID: int64(i), User: fmt.Sprint(i / 4)}, Start: start, End: start + 9, Outcome: outcome})
	}
	s := c.shelfOf("")
	if kept := len(s.grants) + len(s.unexplained) + len(s.soldOut.Packed) + len(c.overlap.spans); kept != 10 {
		t.Errorf("the checker keeps %d records, want only the 10 grants", kept)
	}
}
