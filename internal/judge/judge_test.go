package judge

import (
	"maps"
	"strings"
	"testing"
	"time"

	"seckill/internal/check"
	"seckill/internal/spec"
	"seckill/scenarios"
)

func TestStatus(t *testing.T) {
	const clean, oversold = "a 0 5 granted; b 1 6 sold_out", "a 0 5 granted; b 1 6 granted"
	const twoWinners = "a 0 2 granted; b 4 6 granted; c 4 6 sold_out"
	serial := check.Terms{Rules: stockOf1, Concurrency: 1}
	twoCoupons := check.Terms{Rules: combinedOf2}
	open := check.Terms{Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 4}}
	// One error among 100 claims is not yet over 1%.
	padded := func(history string) string { return history + strings.Repeat("; z 8 9 sold_out", 97) }

	for _, tc := range []struct {
		name    string
		sale    check.Terms
		history string
		audit   *scenarios.Audit
		cond    Circumstances
		want    judgement
	}{
		{"held", check.Terms{Rules: stockOf1}, clean, nil, Circumstances{}, judgement{Status: "held"}},
		{"broken", check.Terms{Rules: stockOf1}, oversold, nil, Circumstances{}, judgement{Status: "broken"}},
		{"allowed", check.Terms{Rules: stockOf1}, oversold, nil, Circumstances{Allow: []scenarios.Rule{"oversells"}}, judgement{Status: "held"}},
		{"another rule allowed", check.Terms{Rules: stockOf1}, oversold, nil, Circumstances{Allow: []scenarios.Rule{"undersells"}}, judgement{Status: "broken"}},
		{"broken wins over interrupted", check.Terms{Rules: stockOf1}, oversold, nil, Circumstances{Interrupted: true}, judgement{Status: "broken"}},
		{"broken wins over unhealthy", check.Terms{Rules: stockOf1}, oversold, nil, Circumstances{Failed: true}, judgement{Status: "broken", Reason: Failed}},
		{"interrupted", check.Terms{Rules: stockOf1}, clean, nil, Circumstances{Interrupted: true}, judgement{Status: "inconclusive", Reason: Interrupted}},
		{"trouble", check.Terms{Rules: stockOf1}, clean, nil, Circumstances{Failed: true}, judgement{Status: "inconclusive", Reason: Failed}},
		{"1% failed", check.Terms{Rules: stockOf1}, padded(clean + "; c 0 1 failed"), nil, Circumstances{}, judgement{Status: "held"}},
		{"over 1% failed", check.Terms{Rules: stockOf1}, padded(clean + "; c 0 1 failed; c 0 1 unknown"), issued(1), Circumstances{}, judgement{Status: "inconclusive", Reason: TooManyErrors}},
		{"unsettled", check.Terms{Rules: stockOf1}, padded(clean + "; c 0 1 unknown"), nil, Circumstances{}, judgement{Status: "inconclusive", Reason: Unsettled}},
		{"settled", check.Terms{Rules: stockOf1}, padded(clean + "; c 0 1 unknown"), issued(1), Circumstances{}, judgement{Status: "held"}},
		{"sold out beforehand", twoCoupons, "a 0 5 sold_out; a 1 6 sold_out", nil, Circumstances{Unprepared: true}, judgement{Status: "inconclusive", Reason: GrantedNothing}},
		{"all shed", check.Terms{Rules: stockOf1}, "a 0 5 shed; b 1 6 shed", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: AllShed}},
		{"nobody asked for one too many", check.Terms{Rules: stockOf2}, oversold, nil, Circumstances{}, judgement{Status: "inconclusive", Reason: StockLeft}},
		{"no overlap", check.Terms{Rules: stockOf1}, "a 0 5 granted; b 5 6 sold_out; c 0 9 shed", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: NoOverlap}},
		{"overlap out of order", check.Terms{Rules: stockOf1}, "b 7 8 sold_out; c 20 21 sold_out; a 0 9 granted", nil, Circumstances{}, judgement{Status: "held"}},
		{"no clicks overlap", check.Terms{Rules: combinedOf1}, clean + "; a 7 8 already_claimed", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: NoClickOverlap}},
		{"clicks overlap", check.Terms{Rules: combinedOf1}, clean + "; a 4 8 already_claimed", nil, Circumstances{}, judgement{Status: "held"}},
		{"open, with a chance overlap", open, "a 0 2 granted; b 1 3 granted; c 4 5 granted; d 6 7 granted; e 8 9 sold_out", nil, Circumstances{Open: true}, judgement{Status: "inconclusive", Reason: NoLastCoupon}},
		{"open and crowded", open, "a 0 5 granted; b 1 3 granted; c 4 5 granted; d 6 7 granted; e 8 9 sold_out", nil, Circumstances{Open: true}, judgement{Status: "held"}},
		{"one user fills the opening", check.Terms{Rules: stockOf1}, "a 0 2 granted; a 0 3 sold_out; b 2 4 sold_out", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: NoRivals}},
		{"a wallet", check.Terms{Rules: stockOf1}, "a 0 2 granted; a 0 3 sold_out", nil, Circumstances{}, judgement{Status: "held"}},
		{"too few users", check.Terms{Rules: combinedOf2}, "a 0 2 granted; a 0 3 already_claimed; b 1 4 granted; b 1 5 sold_out", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: StockLeft}},
		{"too few claims", check.Terms{Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 5}}, clean, nil, Circumstances{Allow: []scenarios.Rule{"undersells", "false_refusals"}}, judgement{Status: "inconclusive", Reason: TooFewClaims}},
		{"repeats only shed", check.Terms{Rules: combinedOf2}, twoWinners + "; a 0 1 shed", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: NoRepeat}},
		{"a repeat once it is gone", check.Terms{Rules: combinedOf2}, twoWinners + "; a 0 1 shed; a 7 8 already_claimed", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: NoRepeat}},
		{"a repeat in time", check.Terms{Rules: combinedOf2}, twoWinners + "; a 0 1 shed; a 2 3 already_claimed", nil, Circumstances{}, judgement{Status: "held"}},
		{"a bare refusal that the stock explains", check.Terms{Rules: combinedOf2}, twoWinners + "; a 1 5 refused", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: NoRepeat}},
		{"a bare refusal that it cannot", check.Terms{Rules: combinedOf2}, twoWinners + "; a 1 3 refused", nil, Circumstances{}, judgement{Status: "held"}},
		{"only a loser's clicks overlap", check.Terms{Rules: combinedOf2}, twoWinners + "; a 2 3 already_claimed; c 5 7 sold_out", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: NoClickOverlap}},
		{"serial", serial, "a 0 1 granted; b 2 3 sold_out", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: Serial}},
		{"serial and too short", serial, "a 0 1 granted", nil, Circumstances{}, judgement{Status: "inconclusive", Reason: StockLeft}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := inShort(Sale(Case{Terms: tc.sale, Found: findings(t, tc.sale, tc.history, tc.audit), Circumstances: tc.cond}))
			if got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestTheAuditDecidesQueuedClaims(t *testing.T) {
	const queued = "a 0 5 queued; a 1 5 queued; b 1 6 queued; b 2 6 queued; c 2 7 queued"
	for name, tc := range map[string]struct {
		audit *scenarios.Audit
		want  judgement
	}{
		"right":        {held(2, "a", "b"), judgement{Status: "held"}},
		"oversold":     {held(3, "a", "b", "c"), judgement{Status: "broken"}},
		"won twice":    {held(2, "a", "a"), judgement{Status: "broken"}},
		"a stranger":   {held(2, "a", "z"), judgement{Status: "broken"}},
		"stock left":   {held(1, "a"), judgement{Status: "inconclusive", Reason: NotShownGone}},
		"only a count": {issued(2), judgement{Status: "inconclusive", Reason: NeedsHolders}},
	} {
		terms := check.Terms{Rules: combinedOf2}
		if got := inShort(Sale(Case{Terms: terms, Found: findings(t, terms, queued, tc.audit)})); got != tc.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func claimOf(id int64, user, item string, units int64, start, end time.Duration, outcome scenarios.Outcome) scenarios.Record {
	return scenarios.Record{Claim: scenarios.Claim{ID: id, User: user, Item: item, Quantity: units}, Start: start, End: end, Outcome: outcome}
}

func ofOneOrder(r scenarios.Record) scenarios.Record {
	r.GrantID = "7"
	return r
}

func TestWhatRichSalesLeaveInDoubt(t *testing.T) {
	granted, soldOut := scenarios.Granted, scenarios.SoldOut
	twoItems := map[string]int64{"A": 1, "B": 1}
	eitherQuantity := []scenarios.Record{
		ofOneOrder(claimOf(0, "a", "", 3, 0, 5, granted)), ofOneOrder(claimOf(1, "a", "", 1, 1, 5, granted)),
		claimOf(2, "b", "", 2, 2, 6, granted), claimOf(3, "c", "", 1, 3, 9, soldOut),
	}
	boughtAgain := []scenarios.Record{
		ofOneOrder(claimOf(0, "a", "", 3, 0, 2, granted)), claimOf(1, "b", "", 1, 1, 3, soldOut),
		ofOneOrder(claimOf(2, "a", "", 3, 6, 7, granted)), claimOf(3, "b", "", 1, 8, 9, soldOut),
	}
	cancel := []check.Cancel{{Of: 0, Start: 4, End: 5, Outcome: granted}}

	for name, tc := range map[string]struct {
		items   map[string]int64
		claims  []scenarios.Record
		cancels []check.Cancel
		audit   *scenarios.Audit
		want    judgement
		broken  counts
	}{
		"an order of either quantity": {claims: eitherQuantity, want: judgement{Status: "inconclusive", Reason: Unsettled}},
		"which an audit settles":      {claims: eitherQuantity, audit: issued(3), want: judgement{Status: "held"}},
		"or shows to be too large":    {claims: eitherQuantity, audit: issued(5), want: judgement{Status: "broken"}, broken: counts{"oversells": 2}},

		"an order named after its cancel": {claims: boughtAgain, cancels: cancel, want: judgement{Status: "inconclusive", Reason: Unsettled}},
		"which was bought again":          {claims: boughtAgain, cancels: cancel, audit: issued(3), want: judgement{Status: "held"}},

		"only another item runs out after the cancel": {
			items: twoItems, cancels: cancel, want: judgement{Status: "inconclusive", Reason: NotGoneAgain},
			claims: []scenarios.Record{claimOf(0, "a", "A", 1, 0, 2, granted), claimOf(1, "b", "B", 1, 6, 8, granted), claimOf(2, "c", "B", 1, 7, 9, soldOut)},
		},
		"a total above all the items' stock": {
			items: twoItems, audit: issued(3), want: judgement{Status: "broken"}, broken: counts{"oversells": 1},
			claims: []scenarios.Record{
				claimOf(0, "a", "A", 1, 0, 2, scenarios.Queued), claimOf(1, "b", "B", 1, 1, 3, scenarios.Queued), claimOf(2, "c", "B", 1, 1, 3, scenarios.Queued),
			},
		},
	} {
		terms := check.Terms{Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 3, Rich: spec.Rich{Items: tc.items}}, MayCancel: true}
		if tc.items != nil {
			terms.Stock = 2
		}
		c := check.NewUnder(terms)
		for _, r := range tc.claims {
			c.Add(r)
		}
		for _, click := range tc.cancels {
			c.AddCancel(click)
		}
		merged := check.NewUnder(terms) // as from a worker
		merged.Merge(c)
		found := merged.Finish(tc.audit)
		if got := inShort(Sale(Case{Terms: terms, Found: found})); got != tc.want || !maps.Equal(broken(found), tc.broken) {
			t.Errorf("%s: %+v with %v", name, got, broken(found))
		}
	}
}

func TestContests(t *testing.T) {
	const overlapping = "a 0 5 granted; a 1 2 already_claimed; b 3 8 granted; b 9 10 already_claimed"
	for _, tc := range []struct {
		sale    spec.Rules
		history string
		want    int64
	}{
		{perUserSale, overlapping, 1},
		{perUserSale, overlapping + "; b 4 5 shed; c 0 1 granted", 2},
		{combinedOf2, overlapping + "; b 4 5 shed; c 7 9 sold_out", 1},
		{combinedOf2, overlapping, 0},
		{stockOf1, "a 0 5 granted; b 4 6 sold_out", 1},
		{stockOf1, "a 0 5 granted; b 5 6 sold_out", 0},
		{stockOf2, "a 0 2 granted; b 1 3 sold_out; c 1 3 granted", 1},
	} {
		if got := Sale(caseOf(t, tc.sale, tc.history)).Contests; got != tc.want {
			t.Errorf("%s: %d contests, want %d", tc.history, got, tc.want)
		}
	}
}

func TestASaleThatNobodySetUp(t *testing.T) {
	terms, unprepared := check.Terms{Rules: combinedOf2}, Circumstances{Unprepared: true}
	over := Sale(Case{Terms: terms, Found: findings(t, terms, "a 0 1 sold_out; b 0 1 already_claimed", issued(2)), Circumstances: unprepared})
	if got := broken(over.Found); len(got) > 0 {
		t.Errorf("over before it began: %v", got)
	}
	short := Sale(Case{Terms: terms, Found: findings(t, terms, "a 0 1 granted; b 0 1 sold_out", nil), Circumstances: unprepared})
	if got := broken(short.Found); !maps.Equal(got, counts{"undersells": 1, "false_refusals": 1}) {
		t.Errorf("not over, and short: %v", got)
	}
}
