package check

import (
	"testing"

	"seckill/scenarios"
)

func TestOneOrderSeenByTwoWorkers(t *testing.T) {
	a, b := New(combinedOf1), New(combinedOf1)
	click := scenarios.Claim{User: "a"}
	a.Add(scenarios.Record{Claim: scenarios.Claim{User: "b"}, Start: 1, End: 2, Outcome: scenarios.SoldOut})
	a.Add(scenarios.Record{Claim: click, Start: 3, End: 4, Outcome: scenarios.Granted, GrantID: "7"})
	b.Add(scenarios.Record{Claim: click, Start: 5, End: 6, Outcome: scenarios.Granted, GrantID: "7"})
	b.Add(scenarios.Record{Claim: click, Start: 0, End: 9, Outcome: scenarios.Granted, GrantID: "7"})
	a.Merge(sentOver(t, b))
	f := a.Finish(nil)
	if want := (Outcomes{scenarios.Granted: 1, scenarios.AlreadyClaimed: 2, scenarios.SoldOut: 1}); f.Outcomes != want || len(broken(f)) > 0 {
		t.Errorf("outcomes %v, want %v; violations %v", f.Outcomes, want, broken(f))
	}
}
