package load

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"seckill/internal/check"
	"seckill/internal/spec"
	"seckill/internal/traffic/plan"
	"seckill/internal/traffic/pool"
	"seckill/scenarios"
)

// CancelFunc sends one click that asks to give a grant back. The outcome is Granted if that was done.
type CancelFunc func(context.Context) (Answer, error)

// canceller gives back a share of the grants that the plan allows it to.
type canceller struct {
	spec.Cancelling
	firstID int64 // past those of the claims
	offered atomic.Int64
}

// picks keeps to the share at all times, and takes the first grant, so that even a small sale has a cancel.
func (c *canceller) picks(planned plan.Cancel) bool {
	if planned == plan.MustCancel {
		return true
	}
	n := float64(c.offered.Add(1))
	return math.Ceil(n*c.Share) > math.Ceil((n-1)*c.Share)
}

// cancel sends a grant's cancel clicks together. They take its own place in the pool.
func (s *sender) cancel(grant *Ended) {
	clicks := make([]check.Cancel, s.canceller.Clicks)
	for i := range clicks {
		clicks[i] = check.Cancel{ID: s.canceller.firstID + grant.ID*s.canceller.Clicks + int64(i), Of: grant.ID, User: grant.User}
	}
	type answered struct {
		check.Cancel
		reply *Reply
	}
	click := func(_ context.Context, c check.Cancel) (answered, error) {
		c.Start = time.Since(s.zero)
		answer, err := grant.cancel(s.deadlines.at(time.Now()))
		c.Outcome, c.End = answer.Outcome, time.Since(s.zero)
		return answered{c, answer.Reply}, err
	}

	began := time.Since(s.zero)
	for result := range pool.Run(context.Background(), len(clicks), slices.Values(clicks), click) {
		if errors.Is(result.Err, pool.ErrAborted) {
			result.Value.Cancel = result.Task
			result.Value.Start, result.Value.End = began, time.Since(s.zero)
		}
		grant.Cancels = append(grant.Cancels, result.Value.Cancel)
		if click := result.Value; click.reply != nil {
			grant.CancelAnswers = append(grant.CancelAnswers, Answer{Outcome: click.Outcome, Reply: click.reply})
		}
		if result.Err != nil {
			grant.CancelFailure = StepError{CancelStep, result.Err}
		}
	}

	done := grant.wasCancelled() // a service may well turn the other clicks down
	if done {
		grant.CancelFailure = nil
	}
	for _, c := range grant.Cancels {
		grant.Steps = append(grant.Steps, Step{Name: CancelStep, Took: c.End - c.Start, Failed: !done})
	}
}

func (e *Ended) wasCancelled() bool {
	return slices.ContainsFunc(e.Cancels, func(c check.Cancel) bool { return c.Outcome == scenarios.Granted })
}
