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
	claim          Func
	before         func(context.Context, scenarios.Claim) Approach // nil without such steps
	staged         map[int64]Approach
	faults         *fault.Injector
	retries        int
	gate           *gate
	firstWave      int64 // how many claims it releases together
	spread         time.Duration
	leaders        *leaders
	canceller      canceller
	partner        chan struct{} // where paired claims meet; nil with a single client
	deadlines      deadlines
	inFlight, peak atomic.Int64
}

// Hundreds of claims take turns on a few cores, so whatever a claim copies to its stack has
// left the cache when its reply comes. Its two large values are passed by pointer, and used again.
var (
	spareArrivals = sync.Pool{New: func() any { return new(arrival) }}
	spareEndeds   = sync.Pool{New: func() any { return new(Ended) }}
)

// send makes one claim, and sends its cancels if it has any.
func (s *sender) send(sending context.Context, a *arrival) (*Ended, error) {
	if s.before == nil && !a.Cancellable && s.mayGoAtOnce(a) {
		return s.sendOwn(a, s.claim)
	}
	return s.sendInTurn(sending, a)
}

func (s *sender) mayGoAtOnce(a *arrival) bool {
	isFree := a.Role == plan.Free || a.Role == plan.Follows && s.leaders.released.Load()
	return isFree && a.stage == nil && !a.Paired && a.turn >= s.firstWave
}

// sendInTurn is send for a claim that has something to wait for, or steps around it.
func (s *sender) sendInTurn(sending context.Context, a *arrival) (ended *Ended, err error) {
	passed := s.gate.pass(sending)
	a.heldBack = s.leaders.await(&a.Claim)
	a.stage.await(&a.Claim)
	defer func() {
		s.leaders.ended(&a.Claim, ended)
		a.stage.ended(ended)
	}()
	mayHaveWaited := a.Role != plan.Free || a.Stage != plan.Opening
	if !passed || mayHaveWaited && sending.Err() != nil {
		return nil, errNotSent
	}

	approach, began := s.approach(a.Claim.Claim)
	if a.Paired && s.partner != nil {
		select {
		case s.partner <- struct{}{}:
		case <-s.partner:
		case <-sending.Done():
		}
	}
	if s.spread > 0 && a.turn < s.firstWave {
		pause(rand.N(s.spread))
	}

	ended, err = s.sendOwn(a, approach.Claim)
	if s.before != nil {
		ended.addApproach(approach, began)
	}
	mayCancel := a.Cancellable && ended.cancel != nil && ended.Outcome == scenarios.Granted
	if mayCancel && sending.Err() == nil {
		s.cancelSome(ended)
	}
	return ended, err
}

// sendOwn sends and times a claim's own request.
func (s *sender) sendOwn(a *arrival, send Func) (*Ended, error) {
	s.countIn()
	defer s.inFlight.Add(-1)
	var admitted *fault.Claim
	if s.faults != nil { // a claim that the faults hold back is not yet sent, and overlaps no other
		admitted = s.faults.Admit(s.deadlines.parent, a.turn, a.Claim.Claim)
	}
	sent := time.Since(s.gate.opened)
	if a.Paired || a.turn < s.firstWave {
		// On one CPU a local server can answer before the others that were released have woken.
		runtime.Gosched()
	}

	var answer Answer
	var err error
	if s.faults == nil {
		answer, err = send(s.deadlines.at(s.gate.opened.Add(sent)), a.Claim.Claim)
		answer.Outcome = unknownUnlessFailed(answer.Outcome, err)
	} else {
		answer, err = s.sendAmidFaults(admitted, a, send)
	}

	ended := spareEndeds.Get().(*Ended)
	ended.Claim, ended.Start, ended.End = a.Claim.Claim, sent, time.Since(s.gate.opened)
	ended.Outcome, ended.GrantID, ended.Unique = answer.Outcome, answer.GrantID, answer.Unique
	ended.Reply, ended.cancel = answer.Reply, answer.Cancel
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

// approach sends a claim's steps, if it has any, and returns when they began. For those
// that were sent before the release that is 0, which excuses no less than the truth would.
func (s *sender) approach(c scenarios.Claim) (_ Approach, began time.Duration) {
	if s.before == nil {
		return Approach{Claim: s.claim}, 0
	}
	if staged, ok := s.staged[c.ID]; ok {
		return staged, 0
	}
	now := time.Now()
	return s.before(s.deadlines.at(now), c), now.Sub(s.gate.opened)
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
	return Resend(s.retries, func() (attempt Answer, err error) {
		err = claim.Attempt(func() context.Context { return s.deadlines.at(time.Now()) }, func(ctx context.Context) (err error) {
			attempt, err = send(ctx, a.Claim.Claim)
			return err
		})
		return attempt, err
	})
}
