package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A claim that waits for a lock says nothing, and neither does one that is only slow.
const (
	patience = 250 * time.Millisecond // for a situation that is new
	glance   = 10 * time.Millisecond  // for one in which nothing happened before

	probeLimit = 5 * time.Second
)

// pace remembers how the waits in each situation ended: true if something happened in any of them.
type pace map[string]bool

// suspense is the claims that may yet do something with no further move.
type suspense struct {
	claims    int
	certain   bool // one of them surely will
	blocked   int  // how many of them are known to be
	probes    []func(context.Context) (bool, error)
	situation string
	changed   <-chan struct{}
}

// settle returns when each claim has ended, has a command at the scheduler, or waits for another claim.
func (p *attempt) settle(ctx context.Context) {
	for atRest := false; !atRest && ctx.Err() == nil; {
		s := p.scheduler.proceed(p.Opaque)
		p.stirred = s.changed
		if s.claims == 0 {
			return
		}
		if p.staysQuiet(ctx, s) {
			atRest = p.scheduler.stopWaiting(s)
		}
	}
}

// proceed lets a minor command go, unless a claim is busy: with one at a time, it is clear whose the next command is.
func (b *Scheduler) proceed(opaque bool) suspense {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.claimants {
		c.busy = c.busy && b.isPending(c)
	}
	if t := b.nextMinor(); t != nil {
		b.release(t, "")
		t.owner.steps[len(t.owner.steps)-1].Folded++
	}

	s := suspense{changed: b.changed, situation: b.situation()}
	for _, c := range b.claimants {
		if !b.isPending(c) {
			continue
		}
		s.claims++
		if b.has(c, blocked) {
			s.blocked++
		}
		i := slices.IndexFunc(b.tickets, func(t *Ticket) bool { return t.owner == c && (t.stage == sent || t.stage == blocked) })
		switch {
		case i < 0:
			s.certain = s.certain || !opaque || c.steps == nil
		case !b.tickets[i].MayBlock:
			s.certain = true
		case b.tickets[i].IsBlocked != nil:
			s.probes = append(s.probes, b.tickets[i].IsBlocked)
		}
	}
	return s
}

// isPending reports whether it is up to a claim or its server, and not to the scheduler, what it does next.
func (b *Scheduler) isPending(c *claimant) bool {
	return !c.ended && (b.has(c, sent, blocked) || !b.has(c, held, woken))
}

func (b *Scheduler) nextMinor() *Ticket {
	if slices.ContainsFunc(b.claimants, func(c *claimant) bool { return c.busy }) {
		return nil
	}
	i := slices.IndexFunc(b.tickets, func(t *Ticket) bool { return t.Role == Minor && b.canGo(t) })
	if i < 0 {
		return nil
	}
	return b.tickets[i]
}

// situation is how far each claim has got, whichever claim that is.
func (b *Scheduler) situation() string {
	var all []string
	for _, c := range b.claimants {
		all = append(all, fmt.Sprint(c.trail.Sum64(), c.ended, b.has(c, held), b.has(c, sent), b.has(c, blocked), b.has(c, woken)))
	}
	slices.Sort(all)
	return strings.Join(all, "\x00")
}

// staysQuiet waits, and reports whether the claims in suspense seem to wait for another.
func (p *attempt) staysQuiet(ctx context.Context, s suspense) bool {
	if s.certain {
		return isQuietFor(ctx, s.changed, OrderingLimit)
	}
	if len(s.probes) == s.claims {
		if !isQuietFor(ctx, s.changed, time.Millisecond) {
			return false
		}
		all, err := areBlocked(ctx, s.probes)
		// Of two that are blocked, the server may be about to end one as a deadlock.
		if err == nil && (!all || s.claims == 1) {
			return all
		}
	}

	if s.blocked == s.claims && p.last.KeepsLocks {
		return isQuietFor(ctx, s.changed, glance)
	}
	limit := patience + p.Leeway
	if lively, known := p.pace[s.situation]; known && !lively {
		limit = glance
	}
	quiet := isQuietFor(ctx, s.changed, limit)
	p.pace[s.situation] = p.pace[s.situation] || !quiet
	return quiet
}

func isQuietFor(ctx context.Context, changed <-chan struct{}, limit time.Duration) bool {
	select {
	case <-time.After(limit):
		return true
	case <-changed:
	case <-ctx.Done():
	}
	return false
}

func areBlocked(ctx context.Context, probes []func(context.Context) (bool, error)) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	for _, isBlocked := range probes {
		blocked, err := isBlocked(ctx)
		if !blocked || err != nil {
			return false, err
		}
	}
	return true, nil
}

// stopWaiting takes the commands at the server for blocked. It reports false if there is more to do first.
func (b *Scheduler) stopWaiting(s suspense) (atRest bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed != s.changed {
		return false
	}
	for _, t := range b.tickets {
		if t.stage == sent {
			t.stage = blocked
		}
	}
	for _, c := range b.claimants {
		c.busy = false
	}
	return b.nextMinor() == nil
}
