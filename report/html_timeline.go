package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"seckill/scenarios"
)

// timeline is a witness's claims, each a bar from its start to its end.
type timeline struct {
	Rule, Detail string
	Lanes        []lane
	Span         string
}

type lane struct {
	scenarios.Record
	Named       bool    // by the witness; the others are grants from the same moment
	Left, Width float64 // in percent
	Times       string
}

func timelineOf(rule scenarios.Rule, witness Witness) timeline {
	t := timeline{Rule: ruleNouns[rule], Detail: witness.Detail}
	claims := slices.Concat(witness.Claims, witness.Nearby)
	if len(claims) == 0 {
		return t
	}
	byEnd := func(a, b scenarios.Record) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.ID, b.ID)) }
	slices.SortFunc(claims, byEnd)
	first := slices.MinFunc(claims, func(a, b scenarios.Record) int { return cmp.Compare(a.Start, b.Start) }).Start
	since := func(at time.Duration) float64 { return float64(at-first) / 1e6 }
	x := axis{0, since(claims[len(claims)-1].End), 0, 100}
	t.Span = timeLabel(x.high)
	for _, r := range claims {
		left := x.at(since(r.Start))
		t.Lanes = append(t.Lanes, lane{
			Record: r, Named: slices.Contains(witness.Claims, r), Left: left, Width: x.at(since(r.End)) - left,
			Times: fmt.Sprintf("from %s to %s", timeLabel(since(r.Start)), timeLabel(since(r.End))),
		})
	}
	return t
}
