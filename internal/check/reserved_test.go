package check

import (
	"maps"
	"testing"

	"seckill/scenarios"
)

func TestReservationsExcuseOtherClaimsRefusals(t *testing.T) {
	for _, tc := range []struct {
		name, history string
		want          counts
		excused       bool
	}{
		{"a cart holds the other coupon", "a 0 2 granted+; b 1 3 failed+; c 4 5 sold_out", counts{}, true},
		{"there was no cart", "a 0 2 granted+; b 1 3 failed; c 4 5 sold_out", counts{"undersells": 1}, false},
		{"the cart came later", "a 0 2 granted+; c 4 5 sold_out; b 6 7 failed+; d 8 9 granted+", counts{"false_refusals": 1}, false},
		{"only its own cart", "a 0 2 granted+; c 4 5 sold_out+", counts{"undersells": 1}, false},
		{"the user's other cart", "a 0 9 failed+; a 1 2 already_claimed", counts{}, false},
		{"no cart excuses a grant", "a 0 2 granted+; b 0 2 granted+; c 0 2 granted+; d 0 2 failed+", counts{"oversells": 1}, false},
	} {
		f := findings(t, combinedOf2, tc.history, nil)
		got := broken(f)
		if tc.want["undersells"] > 0 {
			delete(got, scenarios.FalseRefusals)
		}
		if !maps.Equal(got, tc.want) || f.Reserved != tc.excused {
			t.Errorf("%s: %v, excused %t", tc.name, got, f.Reserved)
		}
	}
}
