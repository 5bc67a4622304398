package proxied

import (
	"context"
	"slices"

	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
)

const mostCrossings = 3

// suspect is a command that got one reply in two claims of a broken ordering. It has the indexes of steps.
type suspect struct {
	stale    int // the read of the claim that was overtaken
	rival    int // the other claim's
	fixed    int // where the stale reply was fixed: at that read, or when its transaction took a snapshot
	evidence contrast
}

// crossings returns the reads that are known to have mattered to a broken ordering, the best
// first. That is the last one before a claim was overtaken, unless other orderings clear it.
func (s *Service) crossings(ctx context.Context, broken *trial) (found []explore.Crossing) {
	experiments := &experiments{Service: s, broken: broken, tried: map[string]*trial{}}
	named := set{}
	for _, each := range s.suspects(broken) {
		if found == nil {
			each.evidence = experiments.weigh(ctx, each)
		}
		if experiments.isCutShort {
			return nil
		}
		if len(each.evidence.changes) == 0 || each.evidence.isHarmless(s.serialRuns) {
			continue
		}
		crossing, hasWrite := broken.crossingOf(each)
		switch {
		case !hasWrite && found == nil: // an earlier read is no answer in its place
			return nil
		case hasWrite && !named[each.evidence.shape] && len(found) < mostCrossings:
			named[each.evidence.shape] = true
			found = append(found, crossing)
		}
	}
	return found
}

// suspects returns, the latest first, the commands whose replies agree where they differ with one claim
// at a time, and those with one reply that a refused claim never gets as far as sending.
func (s *Service) suspects(broken *trial) (found []suspect) {
	for first, step := range slices.Backward(broken.Steps) {
		one := broken.exchangeOf(first)
		if step.Blocked || one.reply.Fields == nil || one.Kind == proxy.End && !one.Stores {
			continue
		}
		for claim, log := range broken.claimLogs {
			second := broken.stepOf(claim+1, one.place)
			if second <= first {
				continue
			}
			each, overlap := broken.suspectOf(first, second)
			other := broken.exchangeOf(second)
			sameUser := log.user == broken.claimLogs[step.Claim-1].user
			each.evidence = s.profile.evidenceFor(one, other, broken.matcher.rename(one.Text), sameUser)
			isUntested := !s.profile.compared[one.place] && !one.Stores && one.Text == other.Text && one.reply.Text == other.reply.Text
			if overlap && (len(each.evidence.changes) > 0 || isUntested) {
				found = append(found, each)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b suspect) int { return b.fixed - a.fixed })
	return found
}

// suspectOf takes two claims' reads, in their order. They do not overlap if the first claim had ended before the second's transaction began.
func (t *trial) suspectOf(first, second int) (_ suspect, overlap bool) {
	goesOnAfter := func(step int) bool {
		return slices.ContainsFunc(t.Steps[step:], func(later *explore.Step) bool { return later.Claim == t.Steps[first].Claim })
	}
	if goesOnAfter(second) {
		return suspect{stale: first, rival: second, fixed: first}, true
	}
	transaction := t.exchangeOf(second).Transaction
	for opening := range second {
		if transaction != 0 && t.exchangeOf(opening).Transaction == transaction {
			return suspect{stale: second, rival: first, fixed: opening}, goesOnAfter(opening)
		}
	}
	return suspect{}, false
}

func (p *profile) evidenceFor(one, other exchange, question string, sameUser bool) contrast {
	for _, c := range p.contrasts {
		if c.mayBeAnEffect || c.sameUser != sameUser || c.place != one.place && c.question != question {
			continue
		}
		if missed := c.missedBy(one, other); len(missed.changes) > 0 {
			return missed
		}
	}
	return contrast{}
}

func (t *trial) crossingOf(s suspect) (_ explore.Crossing, hasWrite bool) {
	read := t.exchangeOf(s.stale)
	write := t.missedWrite(s)
	return explore.Crossing{
		Reads: [2]int{min(s.stale, s.rival), max(s.stale, s.rival)}, Write: write,
		Same: t.reply(read, s.evidence.fieldsIn(read)), Otherwise: t.reply(read, s.evidence.laterReply()),
	}, write >= 0
}
