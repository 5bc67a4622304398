package check

import (
	"strings"
	"testing"

	"seckill/internal/spec"
	"seckill/scenarios"
)

func TestASharedValueIsMasked(t *testing.T) {
	c := New(spec.Rules{Scenario: scenarios.Stock, Stock: 9, Rich: spec.Rich{Unique: true}})
	for id := range int64(2) {
		c.Add(scenarios.Record{Claim: scenarios.Claim{ID: id}, Outcome: scenarios.Granted, Unique: "code hunter2"})
	}
	c.Mask(strings.NewReplacer("hunter2", "***").Replace)
	if got := c.Finish(nil).Violations[scenarios.SharedGrants]; got.Detail != `claim 0 and claim 1 both hold "code ***"` {
		t.Error(got.Detail)
	}
}

func TestWhichUnknownClaimsCouldHideAViolation(t *testing.T) {
	for _, tc := range []struct {
		sale    Sale
		history string
		audit   *scenarios.Audit
		want    bool
	}{
		{perUserSale, "a 0 1 granted; b 0 1 unknown", nil, false},
		{perUserSale, "a 0 1 granted; a 0 1 unknown", nil, true},
		{perUserSale, "a 0 1 unknown; a 2 3 already_claimed", nil, true},
		{perUserSale, "a 0 1 granted; a 0 1 unknown", issued(1), false},
		{perUserSale, "a 0 1 granted; a 0 1 unknown; b 0 1 unknown", issued(2), true},
		{perUserSale, "a 0 1 granted; a 0 1 unknown; b 0 1 unknown", held(2, "a", "b"), false},
		{stockOf2, "a 0 1 granted; b 0 1 unknown; c 2 3 sold_out", nil, true},
		{stockOf2, "a 0 1 granted; b 0 1 unknown; c 2 3 sold_out", issued(2), false},
	} {
		if got := findings(t, tc.sale, tc.history, tc.audit).Unsettled > 0; got != tc.want {
			t.Errorf("%s with audit %+v: could hide = %v, want %v", tc.history, tc.audit, got, tc.want)
		}
	}
}
