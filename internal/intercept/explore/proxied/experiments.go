package proxied

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"seckill/internal/intercept/explore"
)

const mostExperiments = 8

// experiments is the orderings that are tried after a broken one, to find out which of its reads mattered.
type experiments struct {
	*Service
	broken *trial

	tried      map[string]*trial // by their order
	isCutShort bool              // one was needed, and could not be made
}

// weigh lets the rival in just before a read, and then just after it. It returns the evidence against the read, which has no
// changes if the rules break even with a fresh reply, or if a later check makes up for the stale one.
func (e *experiments) weigh(ctx context.Context, s suspect) contrast {
	evidence := s.evidence
	ahead := e.overtake(ctx, s, s.fixed)
	if ahead == nil {
		return contrast{}
	}
	seen, wasOvertaken := e.contrastIn(ahead, s)
	reader := e.broken.Steps[s.stale].Claim
	stillBreaks := len(ahead.Broken()) > 0 && ahead.claimLogs[reader-1].outcome == e.broken.claimLogs[reader-1].outcome
	switch {
	case len(seen.changes) == 0:
	case stillBreaks && wasOvertaken:
		return contrast{}
	case !stillBreaks && len(evidence.changes) == 0:
		evidence = seen
		evidence.changes = withoutTimes(seen.changes)
	}
	if len(evidence.changes) == 0 || e.broken.Steps[s.fixed+1].Claim != reader {
		return evidence
	}

	behind := e.overtake(ctx, s, s.fixed+1)
	if behind == nil || !behind.IsBroken() && e.staysStale(behind, s, evidence) {
		return contrast{}
	}
	return evidence
}

// overtake follows the broken ordering for that many steps, and then lets the rival run on. It returns nil if it cannot.
func (e *experiments) overtake(ctx context.Context, s suspect, steps int) *trial {
	order := e.broken.Order()[:steps]
	order = append(order, explore.Move{Claim: e.broken.Steps[s.rival].Claim})
	key := fmt.Sprint(order)
	if e.tried[key] == nil && len(e.tried) < mostExperiments && ctx.Err() == nil {
		if tried, _ := e.explorer.Try(ctx, order); tried != nil { // the break stands without it
			e.tried[key] = e.latest
		}
	}
	e.isCutShort = e.tried[key] == nil
	return e.tried[key]
}

// readsIn finds a suspect's two reads in another ordering.
func (e *experiments) readsIn(t *trial, s suspect) (stale, rival int, found bool) {
	at := e.broken.exchangeOf(s.stale).place
	stale, rival = t.stepOf(e.broken.Steps[s.stale].Claim, at), t.stepOf(e.broken.Steps[s.rival].Claim, at)
	return stale, rival, stale >= 0 && rival >= 0
}

// contrastIn is how the two replies differ in another ordering, where they agree in the broken one. A lock may have kept the rival from overtaking.
func (e *experiments) contrastIn(t *trial, s suspect) (_ contrast, wasOvertaken bool) {
	stale, rival, found := e.readsIn(t, s)
	if !found {
		return contrast{}, false
	}
	earlier, later := min(stale, rival), max(stale, rival)
	seen := t.matcher.contrastOf(t.claimLogs[t.Steps[earlier].Claim-1], t.claimLogs[t.Steps[later].Claim-1], t.exchangeOf(earlier))
	return seen.missedBy(e.broken.exchangeOf(s.stale), e.broken.exchangeOf(s.rival)), rival < stale
}

// staysStale reports whether the two replies agree in another ordering too.
func (e *experiments) staysStale(t *trial, s suspect, evidence contrast) bool {
	stale, rival, found := e.readsIn(t, s)
	return found && len(evidence.missedBy(t.exchangeOf(stale), t.exchangeOf(rival)).changes) > 0
}

var moment = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d`)

// withoutTimes leaves out a column such as updated_at, unless nothing else has changed.
func withoutTimes(changes []change) []change {
	others := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return moment.MatchString(c.after.Text) })
	if len(others) == 0 {
		return changes
	}
	return others
}
