package plan

import (
	"slices"
	"testing"
)

func TestClicksAreAdjacentAndClaimsExact(t *testing.T) {
	var runs []int
	seen := map[string]bool{}
	for i, claim := range claimsOf(Plan{Seed: 7, Claims: 10, Clicks: 4}) {
		if claim.ID != int64(i) {
			t.Errorf("claim %d has id %d", i, claim.ID)
		}
		if !seen[claim.User] {
			seen[claim.User], runs = true, append(runs, 0)
		}
		runs[len(runs)-1]++
	}
	if want := []int{4, 4, 2}; !slices.Equal(runs, want) {
		t.Errorf("claims from each new user on = %v, want %v", runs, want)
	}
}

func TestTheSeedDecidesTheUsers(t *testing.T) {
	a, b := Plan{Seed: 1, Claims: 5, Clicks: 2}, Plan{Seed: 2, Claims: 5, Clicks: 2}
	first := claimsOf(a)
	if !slices.Equal(first, claimsOf(a)) {
		t.Error("one seed gave two plans")
	}
	if slices.Equal(first, claimsOf(b)) {
		t.Error("two seeds gave one plan")
	}
}
