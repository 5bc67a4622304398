package plan

import (
	"slices"
	"time"
)

// correctService follows a plan's claims, one at a time, and tells it the standing.
type correctService struct {
	Plan
	taken, held map[string]int64
}

// wavesOf returns the share's waves, as they are at a service that is correct.
func wavesOf(p Plan) []Wave {
	whole := p
	whole.Share = Share{}
	s := correctService{Plan: p, taken: map[string]int64{}, held: map[string]int64{}}
	var waves []Wave
	for wave := range p.Waves(func() (Standing, bool) { return Standing{Taken: s.taken}, true }) {
		waves = append(waves, wave)
		wave.plan = &whole
		for claim := range wave.Claims() {
			s.decide(claim)
		}
	}
	return waves
}

func (s correctService) decide(c Claim) {
	isWithinLimit := !s.HasLimit() || s.held[c.User]+c.Units() <= s.Allowance()
	isWithinStock := !s.HasStock() || s.taken[c.Item]+c.Units() <= s.Of(c.Item).Stock
	if isWithinLimit && isWithinStock {
		s.held[c.User] += c.Units()
		s.taken[c.Item] += c.Units()
	}
}

func claimsOf(p Plan) (claims []Claim) {
	for _, wave := range wavesOf(p) {
		claims = slices.AppendSeq(claims, wave.Claims())
	}
	return claims
}

type arrival struct {
	due time.Duration
	Claim
}

func arrivalsOf(p Plan) (arrivals []arrival) {
	waves := wavesOf(p)
	for due, claim := range waves[len(waves)-1].Arrivals() {
		arrivals = append(arrivals, arrival{due, claim})
	}
	return arrivals
}

func inCrowd(a arrival) bool { return a.Role.IsCrowd() }
