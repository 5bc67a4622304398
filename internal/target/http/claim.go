package http

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seckill/internal/intercept"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Polls begin quickly, since the wait is part of the latency, and then ease off.
const (
	firstPoll   = 10 * time.Millisecond
	slowestPoll = 250 * time.Millisecond
)

var errStillQueued = load.Diagnosis("the claim stayed queued until --timeout; raise that, or check that the queue is being worked on")

// claim is one sending of a claim's own request, on its way to an outcome.
type claim struct {
	conversation // a copy, which keeps both off the heap
	answer       load.Answer
	err          error
	queued       bool
	request      *request.Template
}

// Claim is for a claim without before steps.
func (s *session) Claim(ctx context.Context, planned scenarios.Claim) (load.Answer, error) {
	t := s.conversationOf(planned)
	return t.claim(ctx, planned)
}

func (t *conversation) claim(ctx context.Context, planned scenarios.Claim) (load.Answer, error) {
	// Clicks that overlap have ids in a row, so they reach different instances.
	instance := t.requests[planned.ID%int64(len(t.requests))]
	if intercept.PassageOf(ctx) == nil {
		return t.ask(ctx, instance)
	}
	return t.askAmidFaults(ctx, instance)
}

// askAmidFaults makes the claim one command to intercept, polls and all. It takes
// a copy of the conversation, so that those of other claims need not be on the heap.
func (t conversation) askAmidFaults(ctx context.Context, instance *request.Template) (answer load.Answer, err error) {
	err = intercept.Request(ctx, func(ctx context.Context) (err error) {
		answer, err = t.ask(ctx, instance)
		return err
	})
	if errors.Is(err, intercept.ErrLostReply) {
		return load.Answer{}, err
	}
	return answer, err
}

func (t *conversation) ask(ctx context.Context, instance *request.Template) (load.Answer, error) {
	c := claim{conversation: *t, request: instance}
	if err := c.send(ctx, "claim", instance, c.readFirst); err != nil {
		if _, ok := errors.AsType[unsent](err); ok {
			return load.Answer{Outcome: scenarios.Failed}, err
		}
		return load.Answer{}, err
	}
	if c.queued {
		if err := c.follow(ctx); err != nil {
			return load.Answer{Reply: c.answer.Reply}, err
		}
	}
	return c.answer, c.err
}

func (c *claim) readFirst(r reply.Reply) {
	c.captureAll(r)
	reading := c.read(r)
	if reading.Outcome != scenarios.Queued {
		c.decide(reading, r)
		return
	}

	c.answer.Reply, c.answer.Arrived = c.rules.Answer(r, reading, c.excerpt).Reply, r.Arrived
	switch {
	case c.poll == nil:
		c.answer.Outcome = scenarios.Queued
	case c.lacking(c.poll) != nil:
		c.err = fmt.Errorf("the queued reply has no %s for --poll-url", c.lacking(c.poll).Source)
	default:
		c.queued = true
	}
}

// follow polls until the claim is decided. A poll only reads, so one that fails
// is simply followed by the next.
func (c *claim) follow(ctx context.Context) (err error) {
	for wait := firstPoll; c.queued; wait = min(wait*3/2, slowestPoll) {
		select {
		case <-time.After(wait):
			err = c.send(ctx, "poll", c.poll, c.readPoll)
		case <-ctx.Done():
			if err != nil && !errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("%w; the last poll failed: %w", errStillQueued, err)
			}
			return errStillQueued
		}
	}
	return nil
}

// readPoll keeps in mind that a poll which is turned away says nothing about its
// claim: that is in the queue, and may yet be granted.
func (c *claim) readPoll(r reply.Reply) {
	reading := c.read(r)
	outcome := reading.Outcome
	if outcome == scenarios.Queued || outcome == scenarios.Shed || r.Status >= 500 && !outcome.Decided() {
		c.answer.Reply = c.rules.Answer(r, reading, c.excerpt).Reply
		return
	}
	if outcome == scenarios.Failed && r.Status >= 400 {
		reading.Outcome = scenarios.Unknown
	}
	c.captureAll(r)
	c.decide(reading, r)
	c.queued = c.answer.Outcome == scenarios.Shed
}

// captureAll takes what it finds. An order's number may come only with the last poll.
func (c *claim) captureAll(r reply.Reply) {
	for i := range c.captures {
		c.capture(c.captures[i:i+1], r)
	}
}

// lacking returns one of the claim's captures that a request needs and that found nothing, or nil.
func (c *claim) lacking(next *request.Template) *reply.Capture {
	for i, capture := range c.captures {
		if _, found := c.captured[capture.Name]; !found && slices.Contains(next.Names(), capture.Name) {
			return &c.captures[i]
		}
	}
	return nil
}

// read returns what a reply means. One that cannot be read is unknown, and its cause is kept.
func (c *claim) read(r reply.Reply) (reading reply.Reading) {
	if c.rules.Queued(r) {
		reading, c.err = reply.Reading{Outcome: scenarios.Queued, Given: true}, nil
	} else {
		reading, c.err = c.rules.Read(r)
	}
	c.met = reading.Given
	return reading
}

func (c *claim) decide(reading reply.Reading, r reply.Reply) {
	var withheld int64
	if c.grantedUnits != nil && reading.Outcome == scenarios.Granted {
		reading, withheld = c.countUnits(reading, r)
	}
	c.answer = c.rules.Answer(r, reading, c.excerpt)
	if reading.Outcome != scenarios.Granted {
		return
	}
	c.answer.Withheld = withheld
	if c.grantedUnits == nil && c.quantity > 1 {
		c.answer.Amounts = reply.Amounts(r, c.quantity)
	}

	switch {
	case c.grantID != nil:
		var ok bool
		if c.answer.GrantID, ok = c.grantID.ID(r); !ok {
			c.answer.Outcome, c.err = scenarios.Unknown, fmt.Errorf("the granted reply has no %s for --grant-id", c.grantID)
			return
		}
	case c.winners.Picks(c.user):
		c.answer.Names = reply.Names(r, c.carried)
	}
	c.answer.Unique = c.unique.In(r)
	if c.cancel != nil {
		c.answer.Cancel = c.canceller(c.lacking(c.cancel.request))
	}
}

// countUnits reads --granted-units in a grant. One that gave nothing is no grant.
func (c *claim) countUnits(grant reply.Reading, r reply.Reply) (_ reply.Reading, withheld int64) {
	units, err := c.grantedUnits.Units(r, c.quantity)
	switch {
	case err != nil:
		c.err = err
		return reply.Reading{}, 0
	case units > 0:
		return grant, c.quantity - units
	}

	c.met = true
	if c.hasLimit {
		return r.OfNothing(scenarios.Refused), 0
	}
	return r.OfNothing(scenarios.SoldOut), 0
}

// carried reports whether the claim's request had a value in one of its placeholders.
func (c *claim) carried(value string) bool {
	return slices.ContainsFunc(c.request.Names(), func(name string) bool {
		sent := c.value(name)
		isLong := len(sent) >= 6 // a short one is part of many a number by chance
		return value == sent || isLong && name != "sale" && strings.Contains(value, sent)
	})
}
