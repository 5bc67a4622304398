package explore

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"seckill/scenarios"
)

// Command is one that a claim is about to send.
type Command struct {
	Text  string
	Shape string // the same without its values
	Role  Role

	// Line is a connection that sends its commands in the order in which they came, or 0 for one of its own.
	Line int64
	// Again is true if the claim lost an attempt, and begins another with this.
	Again bool

	// MayBlock is true if it can wait for another claim's lock. IsBlocked asks the server
	// whether it does. Without that, a command is taken for blocked when no reply comes.
	MayBlock  bool
	IsBlocked func(context.Context) (bool, error)
	// KeepsLocks is true of a command in mid-transaction, which wakes no other.
	KeepsLocks bool

	Writes bool
	// Tells is true if its reply is known to depend on the other claims, so that a race is likely to follow it.
	Tells bool
	// Index is its place among all the commands of its claim, if the source counts them.
	Index int
}

// Role is a command's part in an ordering.
type Role int

// The roles.
const (
	Major   Role = iota // it is a step
	Minor               // its place makes no difference, so it follows its claim's last step
	Request             // it is the step that hands the claim to a service
)

// Scheduler holds the commands of one ordering until their turn. It does not care where they come from.
type Scheduler struct {
	mu        sync.Mutex
	claimants []*claimant
	tickets   []*Ticket // those that are not done, in the order in which they came
	releases  int
	deadlocks []*Deadlock
	over      bool          // from now on, everything passes
	changed   chan struct{} // is closed, and replaced, when a claim has done something
}

func newScheduler(claims int) *Scheduler {
	b := &Scheduler{changed: make(chan struct{})}
	for i := range claims {
		c := &claimant{number: i + 1, busy: true}
		c.trail.SetSeed(trailSeed)
		b.claimants = append(b.claimants, c)
	}
	return b
}

func (b *Scheduler) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// Hold takes the next command of a claim, counted from 1.
func (b *Scheduler) Hold(claim int, command Command) *Ticket {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.claimants[claim-1]
	t := &Ticket{Command: command, scheduler: b, owner: c, sendable: make(chan struct{}), deliverable: make(chan struct{})}
	if b.over || c.ended {
		t.finish()
		return t
	}

	b.tickets = append(b.tickets, t)
	_, _ = c.trail.WriteString(command.Shape + "\n")
	c.waiting = c.waiting || command.Again
	b.announce()
	return t
}

// Sender is a claim that is under way.
type Sender struct {
	Claim  int
	Silent bool // none of its commands is at the scheduler
}

// Senders returns the claims that a command can have come from. The one that has waited longest is first.
func (b *Scheduler) Senders() (senders []Sender) {
	b.mu.Lock()
	defer b.mu.Unlock()
	byWait := func(x, y *claimant) int { return cmp.Compare(x.released, y.released) }
	for _, c := range slices.SortedFunc(slices.Values(b.claimants), byWait) {
		if c.steps != nil && !c.ended {
			senders = append(senders, Sender{Claim: c.number, Silent: !b.has(c, held, sent, blocked, woken)})
		}
	}
	return senders
}

// has reports whether one of a claim's commands is at one of those stages.
func (b *Scheduler) has(c *claimant, stages ...stage) bool {
	return slices.ContainsFunc(b.tickets, func(t *Ticket) bool { return t.owner == c && slices.Contains(stages, t.stage) })
}

// next returns the command with which a claim can move, or nil. A reply that is late comes first.
func (b *Scheduler) next(c *claimant) (next *Ticket) {
	for _, t := range b.tickets {
		switch {
		case t.owner != c || t.Role == Minor:
		case t.stage == woken:
			return t
		case next == nil && b.canGo(t):
			next = t
		}
	}
	return next
}

func (b *Scheduler) canGo(t *Ticket) bool {
	first := slices.IndexFunc(b.tickets, func(other *Ticket) bool { return other.Line == t.Line })
	return t.stage == held && (t.Line == 0 || b.tickets[first] == t)
}

// release sends a command, or delivers its late reply.
func (b *Scheduler) release(t *Ticket, fault scenarios.Fault) {
	b.releases++
	t.owner.busy, t.owner.released = true, b.releases
	if t.stage == woken {
		t.finish()
		return
	}
	t.stage, t.fault = sent, fault
	t.owner.lastSent = t
	close(t.sendable)
}

// end lets every command pass.
func (b *Scheduler) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.over = true
	for len(b.tickets) > 0 {
		b.tickets[0].finish()
	}
}
