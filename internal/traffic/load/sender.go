package load

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/intercept/fault"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

var errNotSent = errors.New("not sent")

// sender is what the clients of one burst share.
type sender struct {
	Burst
	zero time.Time // of the claims' clock
	// A wave's first claims pass the gate. Those with steps meet again after them, so that the claims themselves collide.
	gate, gateAfterSteps *gate
	rivals               *rivals // nil unless they are

	canceller      canceller
	deadlines      deadlines
	inFlight, peak atomic.Int64
}

// Hundreds of claims take turns on a few cores, so whatever a claim copies to its stack has
// left the cache when its reply comes. Its two large values are passed by pointer, and used again.
var (
	spareArrivals = sync.Pool{New: func() any { return new(arrival) }}
	spareEndeds   = sync.Pool{New: func() any { return new(Ended) }}
)

// send makes one claim, with its steps and its cancels.
func (s *sender) send(sending context.Context, a *arrival) (*Ended, error) {
	if a.isFirst && !s.gate.pass(sending) {
		return nil, errNotSent
	}
	approach, began := Approach{Claim: s.Claim}, time.Duration(0)
	if s.Before != nil {
		s.Faults.AwaitServer()
		began = time.Since(s.zero)
		approach = s.Before(s.deadlines.at(s.zero.Add(began)), a.Claim.Claim)
	}
	if a.isFirst {
		s.lineUp(sending)
	}

	ended, err := s.sendOwn(a, approach.Claim)
	if s.Before != nil {
		ended.addApproach(approach, began)
	}
	mayCancel := a.Cancel != plan.Keep && ended.cancel != nil && ended.Outcome == scenarios.Granted
	if mayCancel && sending.Err() == nil && s.canceller.picks(a.Cancel) {
		s.Faults.AwaitServer()
		s.cancel(ended)
	}
	return ended, err
}

// lineUp comes just before the own request of one of a wave's first claims.
func (s *sender) lineUp(sending context.Context) {
	if s.Before != nil {
		s.gateAfterSteps.pass(sending) // even after an interruption it goes on, since its steps may hold stock
	}
	if s.Spread > 0 {
		pause(rand.N(s.Spread))
	}
}

// sendOwn sends and times a claim's own request.
func (s *sender) sendOwn(a *arrival, send Func) (*Ended, error) {
	s.countIn()
	defer s.inFlight.Add(-1)
	var admitted *fault.Claim
	if s.Faults != nil { // a claim that the faults hold back is not yet sent, and overlaps no other
		admitted = s.Faults.Admit(s.deadlines.parent, a.turn, a.Claim.Claim)
	}
	sent := time.Since(s.zero)
	if a.isFirst {
		// On one CPU a local server can answer before the others that were released have woken.
		runtime.Gosched()
	}

	var answer Answer
	var err error
	if s.Faults == nil {
		ctx := s.deadlines.at(s.zero.Add(sent))
		if a.isFirst && s.rivals != nil {
			rival := &Rival{all: s.rivals}
			defer rival.join(func() {})
			ctx = context.WithValue(ctx, rivalsKey{}, rival)
		}
		answer, err = send(ctx, a.Claim.Claim)
		answer.Outcome = unknownUnlessFailed(answer.Outcome, err)
	} else {
		answer, err = s.sendAmidFaults(admitted, a, send)
	}

	ended := spareEndeds.Get().(*Ended)
	*ended = answer.Ended(a.Claim.Claim)
	ended.Start, ended.Role = sent, a.Role
	if answer.Arrived.IsZero() {
		ended.End = time.Since(s.zero)
	} else {
		ended.End = max(answer.Arrived.Sub(s.zero), sent) // the reply that ended it may be that of an earlier step
	}
	return ended, err
}

// addApproach makes a claim begin with its first step.
func (e *Ended) addApproach(approach Approach, began time.Duration) {
	sent := e.Start
	if approach.Ended { // its last step stands for its own request
		took := approach.Steps[len(approach.Steps)-1].Took
		e.End = max(e.End, began+took)
		sent = e.End - took
	}
	e.Start, e.Lead, e.Reserved, e.Steps = began, sent-began, approach.Reserved, approach.Steps
}

// pause spins for a time that is too short for a timer.
func pause(length time.Duration) {
	if length >= time.Millisecond {
		time.Sleep(length)
		return
	}
	for began := time.Now(); time.Since(began) < length; {
		runtime.Gosched()
	}
}

func (s *sender) countIn() {
	flying := s.inFlight.Add(1)
	for peak := s.peak.Load(); flying > peak; peak = s.peak.Load() {
		s.peak.CompareAndSwap(peak, flying)
	}
}

// sendAmidFaults gives each attempt a whole time-out.
func (s *sender) sendAmidFaults(claim *fault.Claim, a *arrival, send Func) (answer Answer, err error) {
	defer func() { claim.End(answer.Outcome) }()
	return Resend(s.Retries, func() (attempt Answer, err error) {
		err = claim.Attempt(func() context.Context { return s.deadlines.at(time.Now()) }, func(ctx context.Context) (err error) {
			attempt, err = send(ctx, a.Claim.Claim)
			return err
		})
		return attempt, err
	})
}
