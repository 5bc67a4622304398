package load

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"seckill/scenarios"
)

var errNotSent = errors.New("not sent")

// sender is what the clients of one burst share.
type sender struct {
	claim          Func
	gate           *gate
	deadlines      deadlines
	inFlight, peak atomic.Int64
}

func (s *sender) send(sending context.Context, a arrival) (Ended, error) {
	if !s.gate.pass(sending) {
		return Ended{}, errNotSent
	}
	flying := s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	for peak := s.peak.Load(); flying > peak && !s.peak.CompareAndSwap(peak, flying); {
		peak = s.peak.Load()
	}

	start := time.Since(s.gate.opened)
	answer, err := s.claim(s.deadlines.at(s.gate.opened.Add(start)), a.Claim)
	end := time.Since(s.gate.opened)
	if err != nil && answer.Outcome != scenarios.Failed {
		answer.Outcome = scenarios.Unknown
	}
	record := scenarios.Record{Claim: a.Claim, Start: start, End: end, Outcome: answer.Outcome, GrantID: answer.GrantID}
	return Ended{record, answer.Reply}, err
}
