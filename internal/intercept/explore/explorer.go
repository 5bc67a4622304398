// Package explore runs a tiny sale on a real backend, one command at a time, in
// one ordering after another.
//
// A Source hands the claims' commands to a Scheduler, from a driver's hooks or from a proxy.
// The Explorer lets one go, waits until the claims have come to rest, and chooses the next.
package explore

import (
	"context"
	"iter"
	"slices"
	"time"

	"seckill/internal/judge"
	"seckill/internal/sale"
	"seckill/scenarios"
)

const (
	// MostSteps bounds one ordering, which a user could spend spinning on a lock.
	MostSteps = 500

	// OrderingLimit is how long the claims of one ordering may take.
	OrderingLimit = 30 * time.Second

	// grace is what is left of that after an interruption.
	grace = 2 * time.Second
)

// Explorer holds one tiny sale again and again, in one ordering after another.
type Explorer struct {
	Owner  *sale.Owner
	Source Source
	Users  []string          // of claims 1, 2 and so on
	Faults []scenarios.Fault // a search places one of these, or none, in each ordering

	// Opaque is true if claims can wait unseen, and need not send the same commands each time.
	Opaque bool
	// Leeway is how much longer than usual a claim may be silent without waiting for another.
	Leeway time.Duration

	pace pace
}

// Source returns the claims of one ordering, for those users. Their commands go to the scheduler.
type Source func(users []string, to *Scheduler) Claims

// Claims is the code under test, in one ordering. Users and Prepare are as in a sale.Sender.
type Claims struct {
	Users   func() iter.Seq[string]
	Prepare func(context.Context) error
	// Claim makes the claim of that number. Its error ends the search, unless a fault caused it.
	Claim func(ctx context.Context, number int) (scenarios.Record, error)
	// Ended follows the last claim, and Judged the audit.
	Ended  func(context.Context, *Ordering)
	Judged func(context.Context)
	// Outage is asked of a broken ordering. It returns an error if a server is down, which could explain that.
	Outage func(context.Context) error
}

// Step is one command, or the late reply to one.
type Step struct {
	Move
	Command
	Reply   string
	Outcome *scenarios.Outcome // set if this is the claim's last step

	Blocked bool // no reply came
	Woke    bool // this is the reply to a command that was blocked
	Stalled bool // the claim got its reply, and then neither ended nor sent another command
	Folded  int  // how many minor commands followed
	Forced  bool // left to itself, the explorer would have made another move

	// Study fills these in.
	Gist   string  // the part of the reply that is of interest
	Asides []Aside // the minor commands

	// Running is the claims that could take this step. Ready is those
	// of them that had no reason to wait for another.
	Running, Ready []int

	index int
}

// Aside is a minor command.
type Aside struct{ Text, Reply string }

// Crossing is a read whose replies to two claims agreed, since neither saw the other's write. It has the indexes of steps.
type Crossing struct {
	Reads [2]int
	Write int
	// Same is the part of the reply that mattered. Otherwise is what a claim gets there that comes after the other.
	Same, Otherwise string
}

// Ordering is the steps of one sale, and what came of them.
type Ordering struct {
	Steps    []*Step
	Records  []scenarios.Record
	Verdict  judge.Verdict
	Audit    *scenarios.Audit // nil if there is none
	Deadlock *Deadlock        // nil if there was none

	// Study fills in the Crossings, for which it may try more orderings, and the steps' details. It is nil if the source has none.
	Study     func(context.Context)
	Crossings []Crossing
}

// Order returns the move of each step.
func (p *Ordering) Order() []Move {
	order := make([]Move, len(p.Steps))
	for i, step := range p.Steps {
		order[i] = step.Move
	}
	return order
}

// Broken returns the rules that the ordering broke.
func (p *Ordering) Broken() []scenarios.Rule { return p.Verdict.Broken() }

// IsBroken reports whether it broke a rule, or a customer got an error for a deadlock.
func (p *Ordering) IsBroken() bool { return len(p.Broken()) > 0 || p.Deadlock.Breaks() }

// LastStepOf returns the index of the step with which a claim ended.
func (p *Ordering) LastStepOf(r scenarios.Record) int {
	for i, step := range slices.Backward(p.Steps) {
		if int64(step.Claim) == r.ID {
			return i
		}
	}
	return len(p.Steps) - 1
}
