package history_test

import (
	"strings"
	"testing"

	"seckill/report"
	"seckill/scenarios"
)

// richSale sells both units of A, takes them back, and sells them again.
const richSale = `{"schema": 2, "scenario": "combined", "stock": {"A": 2}, "limit": 2, "unique": true}
{"claim": 0, "user": "u", "item": "A", "quantity": 2, "unique": [1, 2], "start_ns": 10, "end_ns": 50, "outcome": "granted"}
{"claim": 1, "user": "u", "cancels": 0, "start_ns": 60, "end_ns": 90, "outcome": "granted"}
{"claim": 2, "user": "v", "item": "A", "quantity": 2, "unique": [2, 1], "start_ns": 100, "end_ns": 150, "outcome": "granted"}
{"claim": 3, "user": "v", "item": "A", "start_ns": 110, "end_ns": 160, "outcome": "already_claimed"}
{"claim": 4, "user": "w", "item": "A", "start_ns": 120, "end_ns": 170, "outcome": "sold_out"}
`

func TestRichHistories(t *testing.T) {
	if r := reportOn(t, richSale); r.Verdict != report.Pass || *r.Results[0].Units != (report.Units{Granted: 4, Cancelled: 2}) {
		t.Errorf("%s: %+v", r.Headline, r.Results[0].Units)
	}

	const header, cancel = `"unique": true`, `"start_ns": 60, "end_ns": 90`
	for _, tc := range []struct {
		old, now string
		rule     scenarios.Rule
		count    int64
	}{
		{cancel, `"start_ns": 200, "end_ns": 210`, scenarios.Oversells, 2},
		{cancel, `"start_ns": 200, "end_ns": 210`, scenarios.SharedGrants, 2},
		{cancel, `"start_ns": 60, "end_ns": 210`, scenarios.Oversells, 0},
		{`"limit": 2`, `"limit": 1`, scenarios.DoubleGrants, 2},
		{`"limit": 2`, `"limit": 3`, scenarios.FalseRefusals, 1},
		{`{"A": 2}`, `{"A": 3}`, scenarios.Undersells, 1},
		{header, header + `, "audit": {"issued": {"A": 2}}`, scenarios.PhantomGrants, 0},
		{header, header + `, "audit": {"issued": {"A": 4}}`, scenarios.PhantomGrants, 2},
		{header, header + `, "audit": {"holders": {"A": ["v"]}}`, scenarios.LostGrants, 1},
	} {
		res := reportOn(t, strings.Replace(richSale, tc.old, tc.now, 1)).Results[0]
		if got := res.Violations[tc.rule]; got == nil || *got != tc.count {
			t.Errorf("with %s: %v; want %d %s", tc.now, res.Witnesses, tc.count, tc.rule)
		}
	}
}

func TestAGrantAndItsCancelAloneProveNothing(t *testing.T) {
	r := reportOn(t, `{"schema": 2, "scenario": "combined", "stock": {"A": 2}, "limit": 2}
{"claim": 0, "user": "u", "item": "A", "quantity": 2, "start_ns": 10, "end_ns": 50, "outcome": "granted"}
{"claim": 1, "user": "u", "cancels": 0, "start_ns": 60, "end_ns": 90, "outcome": "granted"}`)
	if r.Verdict != report.Inconclusive || *r.Results[0].Units != (report.Units{Granted: 2, Cancelled: 2}) {
		t.Errorf("%s: %+v", r.Headline, r.Results[0].Units)
	}
}

func TestBadRichHistories(t *testing.T) {
	for _, tc := range []struct{ old, now, want string }{
		{`"schema": 2`, `"schema": 1`, `line 1: a stock by item needs "schema": 2`},
		{`{"A": 2}`, `{}`, "line 1: stock has no items"},
		{`{"A": 2}`, `{"A": 2, "A": 3}`, "twice"},
		{`{"A": 2}`, `{"A": -2}`, "line 1: the stock of A"},
		{`{"A": 2}`, `{"B": 2}`, `line 2: the header's stock has no item "A"`},
		{`{"A": 2}`, `2`, "line 2: it has an item, so the header needs a stock by item"},
		{`"combined"`, `"stock"`, "line 1: limit needs a scenario"},
		{`, "unique": true`, ``, `line 2: it has unique, so the header needs "unique": true`},
		{`"item": "A", `, ``, "line 2: it has no item"},
		{`"quantity": 2`, `"quantity": 0`, "line 2: quantity is 0"},
		{`"cancels": 0`, `"cancels": "first"`, "line 3: cancels"},
		{`"cancels": 0`, `"cancels": 9`, "line 3: it cancels claim 9"},
		{`"cancels": 0`, `"cancels": 1`, "line 3: it cancels claim 1"},
		{`"claim": 1`, `"claim": 0`, "line 3: claim 0 is there twice"},
	} {
		_, err := readTrial(t, strings.Replace(richSale, tc.old, tc.now, 1))
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %s for %s: %v; want %s", tc.now, tc.old, err, tc.want)
		}
	}
}
