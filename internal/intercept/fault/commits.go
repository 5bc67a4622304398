package fault

import (
	"seckill/internal/intercept"
	"seckill/scenarios"
)

// mostCommits bounds how many kinds of commit lose their reply for certain.
const mostCommits = 8

// lostCommits chooses the commits of a service that lose their reply for certain. A proxy cannot tell which of a
// claim's commits hands out the coupon. So each claim loses the reply to one of a new shape, until a claim has none.
type lostCommits struct {
	// room is how many coupons these claims may take, once a commit that surely wrote has been struck.
	// The rest of the sale needs the others for its contest.
	room     int64
	hasLimit bool

	shapes  map[string]bool // of the commits that were struck
	certain bool            // one of those surely wrote
	users   map[string]bool // who have claimed
	taken   int64           // coupons, at most

	// These are of the claim in flight.
	isRepeat bool // its user may be at the limit, and then a script or a function would write nothing
	isStruck bool
}

func newLostCommits(config Config) lostCommits {
	coupons := config.Claims
	if config.HasLimit() {
		coupons /= max(config.Clicks, 1)
	}
	if config.HasStock() {
		coupons = min(coupons, config.SampleGrants())
	}
	return lostCommits{room: coupons / 2, hasLimit: config.HasLimit(), shapes: map[string]bool{}, users: map[string]bool{}}
}

func (l *lostCommits) beginClaim(user string) {
	l.isRepeat, l.isStruck = l.hasLimit && l.users[user], false
	l.users[user] = true
}

// strikes reports whether the commit is to lose its reply, and takes note if so.
func (l *lostCommits) strikes(commit intercept.Commit) bool {
	if l.isRepeat || l.isStruck || commit.Shape == "" || l.shapes[commit.Shape] {
		return false
	}
	l.isStruck, l.shapes[commit.Shape] = true, true
	l.certain = l.certain || commit.Certain
	return true
}

// endClaim reports whether the rest of the sale may go.
func (l *lostCommits) endClaim(outcome scenarios.Outcome) (isOver bool) {
	isAccepted := outcome == scenarios.Granted || outcome == scenarios.Queued
	if l.isStruck || isAccepted {
		l.taken++
	}
	switch {
	case len(l.shapes) == 0:
		return false
	case len(l.shapes) == mostCommits, l.certain && l.taken >= l.room:
		return true
	case l.isStruck, l.isRepeat:
		return false
	}
	return l.certain || isAccepted || outcome == scenarios.SoldOut
}
