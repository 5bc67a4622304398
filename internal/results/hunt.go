package results

import (
	"slices"
	"time"

	"seckill/internal/check"
	"seckill/internal/judge"
	"seckill/internal/metrics"
	"seckill/internal/sale"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// hunt is what a series knows of a hunt, whose sales are too many to keep.
type hunt struct {
	lateClaims, lateCancels unanswered

	claims, errors int64
	over           bool // the reset does not work, or the replies may be misread
}

// unanswered is when requests ended that got no answer, and so may yet land in a later sale. Each explains one sale.
type unanswered []time.Time

// mayLandIn forgets those that were too long before a sale, and reports whether any is left.
func (u *unanswered) mayLandIn(log *sale.Log) bool {
	*u = slices.DeleteFunc(*u, func(ended time.Time) bool { return log.Started.Sub(ended) > sale.QuietFor })
	return len(*u) > 0 && !log.Unprepared // then each sale has a name of its own
}

// Sent is a claim that has ended, and its error.
type Sent struct {
	load.Ended
	Err error
}

// NewHuntedLog returns a log of no claims that times them straight into the series.
// A meter of its own would take longer to make than a small sale takes to hold.
func (s *Series) NewHuntedLog(facts sale.Facts) *sale.Log {
	return &sale.Log{Facts: facts, Tally: sale.Tally{Checker: check.NewUnder(facts.Terms()), Meter: s.sum.Meter}}
}

// AddHunted has a sale of a hunt judged, and reports whether it broke. Only then does it become a round.
func (s *Series) AddHunted(log *sale.Log, claims []Sent) (broke bool) {
	s.judged.Hunt = true
	c, h := log.Case(), &s.hunt
	c.LateClaim, c.LateCancel = h.lateClaims.mayLandIn(log), h.lateCancels.mayLandIn(log)
	verdict := s.judge(log, c)
	if log.Unbegun {
		return false
	}
	h.note(c, verdict, claims)
	s.addFigures(log)

	if verdict.Status != scenarios.Broken {
		return false
	}
	log.Meter, log.Timeline = metrics.NewMeter(), metrics.NewTimeline()
	for _, claim := range claims {
		log.Time(&claim.Ended, claim.Err)
	}
	s.rounds = append(s.rounds, roundOf(log, verdict))
	return true
}

func (h *hunt) note(c judge.Case, verdict judge.Verdict, claims []Sent) {
	h.over = verdict.Reason == judge.GrantedNothing || verdict.Reason.IsGuess()
	h.claims += c.Found.Outcomes.Total()
	h.errors += c.Found.Outcomes.Errors()
	switch {
	case !verdict.ExcusedByLateRequest():
	case c.LateCancel:
		h.lateCancels = h.lateCancels[1:]
	default:
		h.lateClaims = h.lateClaims[1:]
	}

	for _, claim := range claims {
		stepFailed := claim.Outcome == scenarios.Failed && claim.Reserved
		if claim.Outcome == scenarios.Unknown || claim.Outcome == scenarios.Queued || claim.MaybeApplied || stepFailed {
			h.lateClaims = append(h.lateClaims, time.Now())
		}
		if slices.ContainsFunc(claim.Cancels, func(click check.Cancel) bool { return click.Outcome == scenarios.Unknown }) {
			h.lateCancels = append(h.lateCancels, time.Now())
		}
	}
}

// Hopeless reports whether a hunt need not go on: its sales are not fresh or not understood, or most claims end in errors.
func (s *Series) Hopeless() bool {
	const enoughSales = 10
	return s.hunt.over || s.sales >= enoughSales && 2*s.hunt.errors > s.hunt.claims
}
