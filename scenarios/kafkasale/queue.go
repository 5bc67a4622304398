package kafkasale

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"seckill/scenarios"
)

// Queue is safe in every scenario: one consumer decides the claims in the order
// of their partition, so there is nothing to race. Its state is the topic of
// grants, which it writes before it answers and reads back after a crash.
type Queue struct{ *Base }

// Claim sends the claim, and waits until Listen has its decision.
func (s Queue) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	decided := make(chan scenarios.Outcome, 1)
	s.waiting.Store(c.ID, decided)
	defer s.waiting.Delete(c.ID)
	if err := s.Producer.ProduceSync(ctx, s.record(s.claims, decision{Claim: c})).FirstErr(); err != nil {
		return scenarios.Unknown, err
	}
	select {
	case outcome := <-decided:
		return outcome, nil
	case <-ctx.Done():
		return scenarios.Unknown, fmt.Errorf("no decision came back: %w", ctx.Err())
	}
}

// Listen hands decisions to this process's claims, until ctx ends.
func (s Queue) Listen(ctx context.Context) error {
	return s.read(ctx, s.decisions, 0, endless, func(decisions []decision) error {
		for _, d := range decisions {
			if decided, ok := s.waiting.LoadAndDelete(d.ID); ok {
				decided.(chan scenarios.Outcome) <- d.Outcome
			}
		}
		return nil
	})
}

// Consume decides the claims. Only one may run at a time.
func (s Queue) Consume(ctx context.Context) error {
	sold, err := s.restore(ctx)
	if err != nil {
		return err
	}
	next, err := s.resume(ctx)
	if err != nil {
		return err
	}
	s.answered.Store(next)
	return s.read(ctx, s.claims, next, endless, func(claims []decision) error {
		var grants, decisions []*kgo.Record
		for _, d := range claims {
			if d.Outcome = sold.decide(d.Claim); d.Outcome == scenarios.Granted && sold.add(d.Claim) {
				grants = append(grants, s.record(s.grants, d))
			}
			decisions = append(decisions, s.record(s.decisions, d))
		}
		for _, records := range [][]*kgo.Record{grants, decisions} {
			if len(records) == 0 {
				continue
			}
			if err := s.Producer.ProduceSync(ctx, records...).FirstErr(); err != nil {
				return err
			}
		}
		s.answered.Add(int64(len(claims)))
		return nil
	})
}

// Backlog is the claims that this process's consumer has yet to answer.
func (s Queue) Backlog(ctx context.Context) (int64, error) {
	queued, err := s.length(ctx, s.claims)
	return max(queued-s.answered.Load(), 0), err
}

// ledger is what has been granted.
type ledger struct {
	scenarios.Sale
	claims  map[int64]bool
	holders map[string]int64
}

// decide gives a claim that comes again its first answer.
func (l ledger) decide(c scenarios.Claim) scenarios.Outcome {
	switch {
	case l.claims[c.ID]:
		return scenarios.Granted
	case l.Scenario.LimitsUsers() && l.holders[c.User] > 0:
		return scenarios.AlreadyClaimed
	case l.Scenario.LimitsStock() && int64(len(l.claims)) >= l.Stock:
		return scenarios.SoldOut
	}
	return scenarios.Granted
}

// add reports whether the grant is new.
func (l ledger) add(c scenarios.Claim) bool {
	if l.claims[c.ID] {
		return false
	}
	l.claims[c.ID] = true
	l.holders[c.User]++
	return true
}
