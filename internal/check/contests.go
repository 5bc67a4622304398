package check

import (
	"slices"

	"seckill/scenarios"
)

// contestWindow is how many clicks are compared at a time. A user's overlapping
// clicks end close together, so few are missed where one window meets the next.
const contestWindow = 1 << 15

// contestedWinners counts the winners whose grant overlapped another of their clicks.
type contestedWinners struct {
	Count  int64
	Recent []span
}

func (w *contestedWinners) add(s span) {
	w.Recent = append(w.Recent, s)
	if len(w.Recent) == contestWindow {
		w.tally()
	}
}

func (w *contestedWinners) tally() {
	firstGrant := make(map[string]int, len(w.Recent)/4)
	for i, s := range w.Recent {
		if s.Outcome != scenarios.Granted && s.Outcome != scenarios.Queued {
			continue
		}
		if earlier, ok := firstGrant[s.User]; !ok || bySpan(s, w.Recent[earlier]) < 0 {
			firstGrant[s.User] = i
		}
	}

	for i, s := range w.Recent {
		grant, ok := firstGrant[s.User]
		if ok && grant != i && s.Start < w.Recent[grant].End && w.Recent[grant].Start < s.End {
			w.Count++
			delete(firstGrant, s.User)
		}
	}
	w.Recent = w.Recent[:0]
}

// lastUnitWasContested reports whether another user's claim ran beside the last grant.
func (s *shelf) lastUnitWasContested(grants []scenarios.Record) bool {
	if len(grants) == 0 {
		return false
	}
	last := slices.MaxFunc(grants, byEnd)
	isRival := func(r scenarios.Record) bool {
		return r.ID != last.ID && (r.User != last.User || !s.demand.severalUsers()) && sent(r) < last.End && sent(last) < r.End
	}
	// A refusal that was sent in time met it too, unless that was false.
	return slices.ContainsFunc(grants, isRival) || slices.ContainsFunc(s.demand.Rivals, func(r scenarios.Record) bool {
		r.End = never
		return isRival(r)
	})
}
