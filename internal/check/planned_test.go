package check

import (
	"testing"

	"seckill/internal/spec"
	"seckill/scenarios"
)

func TestARivalThatALimiterMayHaveShedDidNotRace(t *testing.T) {
	for _, tc := range []struct {
		role  scenarios.Role
		rival scenarios.Outcome
		want  bool
	}{
		{scenarios.InCrowd, scenarios.SoldOut, true},
		{scenarios.InCrowd, scenarios.Shed, false},
		{scenarios.InRestedCrowd, scenarios.Shed, true},
		{scenarios.InRestedCrowd, scenarios.Failed, false},
	} {
		c := NewUnder(Terms{Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 1}})
		c.Add(scenarios.Record{Claim: scenarios.Claim{ID: 0, User: "a"}, End: 5, Outcome: scenarios.Granted, Role: tc.role})
		c.Add(scenarios.Record{Claim: scenarios.Claim{ID: 1, User: "b"}, Start: 1, End: 2, Outcome: tc.rival, Role: tc.role})
		if got := c.Finish(nil).Tested.LastCouponRaced; got != tc.want {
			t.Errorf("%+v: %t", tc, got)
		}
	}
}
