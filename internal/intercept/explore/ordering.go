package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"seckill/internal/judge"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
)

// Try makes the sale afresh, lets claims move in the given order, and then lets each
// run on for as long as it can. Nothing waits for a user in between, so no lock or
// deadline runs out. A wrong order is a spec.BadInput, and comes with what was tried in its place.
func (e *Explorer) Try(ctx context.Context, order []Move) (*Ordering, error) {
	if e.pace == nil {
		e.pace = pace{}
	}
	// One that has begun is finished, so that no lock or transaction is left open.
	interrupt := ctx
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(interrupt, func() { time.AfterFunc(grace, cancel) })()

	p := &attempt{Explorer: e, scheduler: newScheduler(len(e.Users)), order: order}
	p.claims = e.Source(e.Users, p.scheduler)
	log := e.newLog()
	err := e.Owner.Hold(ctx, log, p)
	p.claims.Judged(ctx)
	if err != nil {
		return nil, err
	}
	tried := p.tried
	tried.Audit, tried.Verdict = log.Audit, judge.Sale(log.Case())
	if tried.Verdict.Reason == judge.Disturbed {
		return nil, errors.New(log.Disturbance.Cause)
	}
	if tried.IsBroken() {
		if err := p.claims.Outage(ctx); err != nil {
			return nil, err
		}
	}
	return tried, spec.Bad("order", p.strayed)
}

// newLog keeps the name of a sale that is held again.
func (e *Explorer) newLog() *sale.Log {
	log := sale.NewLog(sale.FactsOf(e.Owner.Run, e.Owner.Job))
	log.Sale = target.NewID()
	if e.Owner.Session != nil {
		log.Sale = e.Owner.Log.Sale
	}
	return log
}

// attempt is the sale.Sender of one ordering.
type attempt struct {
	*Explorer
	scheduler *Scheduler
	claims    Claims
	order     []Move

	steps   []*Step
	tried   *Ordering       // once the claims have ended
	last    Command         // of the latest step
	stirred <-chan struct{} // is closed if a claim has done something since they came to rest
	strayed error           // why the order was left, if it was
}

func (p *attempt) Users() iter.Seq[string] { return p.claims.Users() }

func (p *attempt) Prepare(ctx context.Context) error { return p.claims.Prepare(ctx) }

func (p *attempt) Send(ctx context.Context) error {
	err := p.runClaims(ctx)
	p.tried = &Ordering{Steps: p.steps, Deadlock: p.scheduler.deadlock()}
	p.claims.Ended(ctx, p.tried)
	if err != nil {
		return sale.Grave{Err: err}
	}
	for _, c := range p.scheduler.claimants {
		p.tried.Records = append(p.tried.Records, c.record)
		p.Owner.Log.Add(&load.Ended{Record: c.record}, c.err)
	}
	return nil
}

func (p *attempt) runClaims(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, OrderingLimit)
	defer cancel()
	defer context.AfterFunc(ctx, p.Owner.Session.Cut)()

	var claims sync.WaitGroup
	for _, c := range p.scheduler.claimants {
		claims.Go(func() {
			record, err := p.claims.Claim(ctx, c.number)
			p.scheduler.conclude(c, record, err)
		})
	}
	err := p.takeSteps(ctx)
	p.scheduler.end()
	claims.Wait()
	return cmp.Or(err, p.failure())
}

func (p *attempt) takeSteps(ctx context.Context) error {
	p.settle(ctx)
	for len(p.steps) < 2*MostSteps {
		step := p.awaitStep(ctx)
		switch {
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return fmt.Errorf("the claims had not ended after %v%s", OrderingLimit, p.lastWords())
		case ctx.Err() != nil:
			return ctx.Err()
		case step.Running == nil:
			return nil
		}
		p.take(ctx, step)
	}
	return fmt.Errorf("the claims had not ended after %d commands%s", len(p.steps), p.lastWords())
}

func (p *attempt) lastWords() string {
	if len(p.steps) == 0 {
		return ""
	}
	last := p.steps[len(p.steps)-1]
	return fmt.Sprintf("; the last step was claim %d's %q", last.Claim, last.Text)
}

// failure is the first error of a claim that no fault explains.
func (p *attempt) failure() error {
	for _, c := range p.scheduler.claimants {
		switch {
		case c.err == nil || c.struck:
		case c.steps == nil:
			return fmt.Errorf("claim %d failed: %w", c.number, c.err)
		default:
			return fmt.Errorf("claim %d failed at %q: %w", c.number, c.steps[len(c.steps)-1].Text, c.err)
		}
	}
	return nil
}

// awaitStep returns the next step once a claim can take it. It has no claims if all have ended.
func (p *attempt) awaitStep(ctx context.Context) *Step {
	for {
		step, unended := p.choose()
		wanted, isOrdered := p.wanted()
		if ctx.Err() != nil || !isOrdered && (step.Running != nil || unended == nil) {
			return step
		}
		if slices.Contains(step.Running, wanted.Claim) {
			step.Forced = step.Move != wanted
			step.Move = wanted
			return step
		}
		if isOrdered && !slices.Contains(unended, wanted.Claim) {
			p.strayed = fmt.Errorf("claim %d has no command left for step %d", wanted.Claim, len(p.steps)+1)
			continue
		}

		// With nobody able to move, it is for the server to end a deadlock, or for a time-out.
		limit := OrderingLimit
		if step.Running != nil {
			limit = 2 * (patience + p.Leeway)
		}
		if !isQuietFor(ctx, p.stirred, limit) {
			p.settle(ctx)
		} else if isOrdered {
			p.strayed = fmt.Errorf("claim %d cannot take step %d, since it waits for another", wanted.Claim, len(p.steps)+1)
		}
	}
}

// wanted returns the order's next move, if there is one to follow.
func (p *attempt) wanted() (_ Move, isOrdered bool) {
	if len(p.steps) >= len(p.order) || p.strayed != nil {
		return Move{}, false
	}
	return p.order[len(p.steps)], true
}

// choose stays with the claim that moved last, or else takes the first that is ready.
func (p *attempt) choose() (next *Step, unended []int) {
	b := p.scheduler
	b.mu.Lock()
	defer b.mu.Unlock()
	next = &Step{index: len(p.steps)}
	var longestWaiting *claimant
	for _, c := range b.claimants {
		if !c.ended {
			unended = append(unended, c.number)
		}
		if b.next(c) == nil {
			continue
		}
		next.Running = append(next.Running, c.number)
		if !c.waiting {
			next.Ready = append(next.Ready, c.number)
		}
		if longestWaiting == nil || c.released < longestWaiting.released {
			longestWaiting = c
		}
	}

	switch {
	case next.Running == nil:
	case next.Ready == nil:
		next.Ready, next.Claim = next.Running, longestWaiting.number
	case next.index > 0 && slices.Contains(next.Ready, p.steps[next.index-1].Claim):
		next.Claim = p.steps[next.index-1].Claim
	default:
		next.Claim = next.Ready[0]
	}
	return next, unended
}

// take makes a step's move, and fills in what came of it.
func (p *attempt) take(ctx context.Context, step *Step) {
	ticket := p.begin(step)
	p.settle(ctx)
	if ticket == nil {
		return
	}

	b, c := p.scheduler, ticket.owner
	b.mu.Lock()
	defer b.mu.Unlock()
	step.Command, step.Blocked = ticket.Command, ticket.stage == blocked || ticket.stage == woken
	step.Stalled = !c.ended && !b.has(c, held, sent, blocked, woken)
	if !step.Blocked {
		step.Reply = ticket.reply
	}
}

// begin returns nil if the claim has ended since it was chosen.
func (p *attempt) begin(step *Step) *Ticket {
	b := p.scheduler
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.claimants[step.Claim-1]
	ticket := b.next(c)
	if ticket == nil {
		return nil
	}

	step.Woke = ticket.stage == woken
	if step.Woke { // the command has run, so it is too late for a fault
		step.Fault = ""
	}
	c.steps, p.steps = append(c.steps, step), append(p.steps, step)
	c.waiting, c.struck = false, c.struck || step.Fault != ""
	p.last = ticket.Command
	b.release(ticket, step.Fault)
	return ticket
}
