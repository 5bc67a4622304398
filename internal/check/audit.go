package check

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

// The two rules that compare the replies with the audit.

// matches reports whether an audit lists just these grants, of which no two have the same user.
func matches(grants []scenarios.Record, audit scenarios.Audit) bool {
	return audit.Issued == units(grants) && len(audit.Holders) == len(grants) &&
		!slices.ContainsFunc(grants, func(r scenarios.Record) bool { return audit.Holders[r.User] != r.Units() })
}

// lostGrants takes only the grants that were replied and not cancelled: an unknown claim promised
// its user nothing. A grant must show among the holders and in the count.
func lostGrants(replied []scenarios.Record, audit scenarios.Audit) Violation {
	if firstLost(replied, audit).Count == 0 { // then the order is not worth a sort
		return Violation{}
	}
	return firstLost(slices.SortedFunc(slices.Values(replied), byEnd), audit)
}

func firstLost(replied []scenarios.Record, audit scenarios.Audit) (v Violation) {
	if audit.Holders != nil {
		seen := map[string]int64{}
		for _, r := range replied {
			seen[r.User] += r.Units()
			lost := min(seen[r.User]-audit.Holders[r.User], r.Units())
			if lost > 0 && v.Count == 0 {
				v = witness(0, fmt.Sprintf("user %s had been granted %d by claim %d, but the store shows %d",
					r.User, seen[r.User], r.ID, audit.Holders[r.User]), r)
			}
			v.Count += max(lost, 0)
		}
	}
	issued, granted := max(audit.Issued, 0), units(replied)
	if granted-issued <= v.Count {
		return v
	}

	// A count cannot say which grants it lacks, only where the replies outrun it.
	var counted int64
	first := replied[slices.IndexFunc(replied, func(r scenarios.Record) bool {
		counted += r.Units()
		return counted > issued
	})]
	return witness(granted-issued, fmt.Sprintf("the store counts only %s of the %s granted; the first beyond that went to %s",
		humanize.Comma(audit.Issued), humanize.Comma(granted), name(first)), first)
}

// phantomGrants takes all the claims that possibly hold units at the end.
func phantomGrants(grants []scenarios.Record, audit scenarios.Audit) (v Violation) {
	explained, by := units(grants), "replies explain"
	if audit.Holders != nil {
		v, explained = unexplainedHolders(grants, audit.Holders)
		by = "its holders have"
	}
	surplus := audit.Issued - explained
	switch {
	case surplus <= 0:
		return v
	case v.Count > 0:
		v.Count += surplus
		return v
	}
	detail := fmt.Sprintf("the store counts %s issued, but %s %s",
		humanize.Comma(audit.Issued), by, humanize.Comma(explained))
	if len(grants) == 0 {
		return Violation{Count: surplus, Detail: detail}
	}
	last := grants[len(grants)-1]
	return witness(surplus, detail+"; the last grant was "+name(last), last)
}

// unexplainedHolders counts the coupons that users hold beyond their grants,
// and all the coupons that are held.
func unexplainedHolders(grants []scenarios.Record, holders map[string]int64) (v Violation, held int64) {
	granted := unitsPerUser(grants)
	for user, holds := range holders {
		held += holds
		if extra := holds - granted[user]; extra > 0 {
			if v.Count == 0 || user < v.User {
				v.User = user
			}
			v.Count += extra
		}
	}
	if v.Count > 0 {
		v.Detail = fmt.Sprintf("the store holds %d for user %s, who was granted %d", holders[v.User], v.User, granted[v.User])
	}
	return v, held
}
