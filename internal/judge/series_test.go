package judge

import (
	"testing"

	"seckill/scenarios"
)

func TestTestsAreNotBorrowedBetweenSales(t *testing.T) {
	const (
		soldOutInTurn  = "a 0 1 granted; b 2 3 granted; c 4 6 sold_out; d 5 7 sold_out"
		crowdedNotGone = "a 0 5 granted; b 1 6 granted"
		whole          = "a 0 5 granted; b 1 6 granted; c 2 7 sold_out"
		hiding         = "a 0 5 granted; b 1 6 granted; c 2 7 sold_out; d 2 7 unknown"
	)
	for _, tc := range []struct {
		sales []string
		want  judgement
	}{
		{[]string{soldOutInTurn, crowdedNotGone}, judgement{Status: "inconclusive", Reason: NoRivals}},
		{[]string{soldOutInTurn, whole, crowdedNotGone}, judgement{Status: "held"}},
		{[]string{whole, hiding}, judgement{Status: "inconclusive", Reason: Unsettled}},
	} {
		var series Series
		for _, history := range tc.sales {
			c := caseOf(t, stockOf2, history)
			c.Faulty = true
			series.Add(c)
		}
		if got := inShort(series.Verdict()); got != tc.want {
			t.Errorf("%q: got %+v, want %+v", tc.sales, got, tc.want)
		}
	}
}

func TestASeriesKeepsTheFirstWitnessAndAddsUpTheCounts(t *testing.T) {
	var series Series
	for _, history := range []string{"a 0 5 granted; b 1 6 sold_out", "a 0 5 granted; b 1 6 granted", "c 0 5 granted; d 1 6 granted"} {
		series.Add(caseOf(t, stockOf1, history))
	}
	got := series.Verdict().Rules[scenarios.Oversells]
	if got.State != Broken || got.Count != 2 || got.Round != 1 || got.User != "b" {
		t.Errorf("got %+v", got)
	}
}

func TestWhatKeepsACountFromBeingProof(t *testing.T) {
	const undersold, oversold = "a 0 5 granted; b 1 6 sold_out", "a 0 5 granted; b 1 6 granted; c 1 6 granted"
	for name, tc := range map[string]struct {
		history string
		given   Circumstances
		want    judgement
	}{
		"nothing":                       {undersold, Circumstances{}, judgement{Status: "broken"}},
		"missing claims":                {undersold, Circumstances{Incomplete: true}, judgement{Status: "inconclusive", Reason: Incomplete}},
		"which excuse no oversell":      {oversold, Circumstances{Incomplete: true}, judgement{Status: "broken"}},
		"a server that lost data":       {oversold, Circumstances{Disturbed: scenarios.Rules()}, judgement{Status: "inconclusive", Reason: Disturbed}},
		"but none of this sale's":       {"a 0 5 granted; b 1 6 granted; c 1 6 sold_out", Circumstances{Disturbed: scenarios.Rules()}, judgement{Status: "held"}},
		"a claim from an earlier sale":  {undersold, Circumstances{LateClaim: true}, judgement{Status: "inconclusive", Reason: TooFewClaims}},
		"which cannot add to the stock": {oversold, Circumstances{LateClaim: true}, judgement{Status: "broken"}},
	} {
		c := caseOf(t, stockOf2, tc.history)
		c.Circumstances = tc.given
		if got := inShort(Sale(c)); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tc.want)
		}
	}
}
