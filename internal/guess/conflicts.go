package guess

import (
	"cmp"
	"net/http"
	"slices"

	"seckill/internal/check"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// mayBeTryAgain doubts that a 409 to a user who has no grant is a refusal. An optimistic lock answers so too.
func mayBeTryAgain(s Sale, found check.Findings) *Doubt {
	wronged := slices.Concat(found.Violations[scenarios.FalseRefusals].Claims, found.Violations[scenarios.Undersells].Claims)
	if !s.Terms.ConflictMayBeSoldOut || len(wronged) == 0 {
		return nil
	}

	var conflicts kinds
	for _, reply := range s.Kinds {
		if reply.Status == http.StatusConflict {
			conflicts = append(conflicts, kind{Reply: reply})
		}
	}
	slices.SortFunc(conflicts, func(a, b kind) int { return cmp.Compare(a.Kind, b.Kind) })
	busy, others := conflicts.withoutData().split(func(k kind) bool { return k.Has(load.Busy) || k.Kind == wronged[0].Kind })
	if len(busy) == 0 {
		return nil
	}

	doubt := &Doubt{About: TryAgain, IfSo: busy.flags("shed", others, load.Busy), IfNot: busy.byStatus("already-claimed")}
	if doubt.IfSo == nil {
		doubt.IfSo = busy.byStatus("shed")
	}
	if found.ConflictWasEither {
		doubt.IfNot = busy.byStatus("refused")
	}
	doubt.apply = func(r *scenarios.Record) {
		if r.Outcome == scenarios.AlreadyClaimed {
			r.Outcome = scenarios.Shed
		}
	}
	return doubt
}
