package plan

import (
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"seckill/internal/spec"
)

// reach is when that many claims have arrived. It solves From*t + slope*t*t/2 = claims
// in the form that also holds for a slope of 0.
func reach(s spec.Stage, claims float64) time.Duration {
	if claims <= 0 || claims >= s.Claims() {
		return s.Length * time.Duration(min(math.Ceil(claims), 1))
	}
	slope := (s.To - s.From) / s.Length.Seconds()
	seconds := 2 * claims / (s.From + math.Sqrt(max(s.From*s.From+2*slope*claims, 0)))
	return time.Duration(math.Round(seconds * 1e9))
}

// Arrivals yields the claims of a scheduled wave, each with the time
// that it is due. Claims that should overlap are all due with the last of them.
func (w Wave) Arrivals() iter.Seq2[time.Duration, Claim] {
	return func(yield func(time.Duration, Claim) bool) {
		p, group := w.plan, int64(1)
		if p.HasLimit() { // spread out, a user's clicks would overlap only where the server is already queueing
			group = p.Clicks
		}
		next, timeOf, total := p.timesOf(sizeOf(w.blocks), group), clock(p.Schedule), p.Schedule.Claims()

		var due time.Duration
		var timed int64 // how many claims are due by then
		for lastOfGroup, claim := range w.grouped() {
			for ; timed <= lastOfGroup; timed += group {
				due = timeOf(next(timed) * total)
			}
			if !yield(due, claim) {
				return
			}
		}
	}
}

// timesOf returns what gives each group, by its first claim and in turn, the part
// of the load that has arrived with it.
//
// Given their number, Poisson arrivals are independent and uniform. Drawing the
// least of those left, again and again, gives them in order and in no memory.
func (p *Plan) timesOf(claims, group int64) func(first int64) float64 {
	if !p.Schedule.Poisson {
		return func(first int64) float64 { return float64(min(first+group, claims)) / float64(claims) }
	}
	random, logRest := rand.New(rand.NewPCG(uint64(p.Seed), 1)), 0.0
	return func(first int64) float64 {
		groupsLeft := (claims - first + group - 1) / group
		logRest -= random.ExpFloat64() / float64(groupsLeft)
		return -math.Expm1(logRest)
	}
}

// clock returns what tells when a number of claims have arrived. The numbers must not fall.
func clock(s *spec.Schedule) func(claims float64) time.Duration {
	stages, began, before := s.Stages, time.Duration(0), 0.0
	return func(claims float64) time.Duration {
		for len(stages) > 1 && claims > before+stages[0].Claims() {
			stages, began, before = stages[1:], began+stages[0].Length, before+stages[0].Claims()
		}
		return began + reach(stages[0], claims-before)
	}
}
