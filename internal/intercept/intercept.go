// Package intercept holds, loses and cuts off a claim's commands at the drivers' own
// hooks, so that the strategies run unchanged. The gate travels in the claim's
// context; a command without one goes straight through.
package intercept

import (
	"context"
	"errors"

	"seckill/scenarios"
)

// What a claim ends in when a fault strikes it.
var (
	ErrLostReply = errors.New("the reply was lost (--fault)")
	ErrCrashed   = errors.New("the claim crashed (--fault)")
)

// Gate sees one claim's commands, on that claim's goroutine.
type Gate interface {
	// Before returns when the next command may go, with the fault that is to
	// strike once the server has run it: LostReply, Crash or none.
	Before(writes bool) scenarios.Fault

	// After follows that command. Spell gives it and its reply as a person would write them.
	After(spell func() (command, reply string))
}

// Watcher is a Gate that wants to hear of a statement before it is sent, since its reply may be long in coming.
type Watcher interface{ Coming(Statement) }

// Statement is a command that may wait for another claim's lock.
type Statement struct {
	Text  string
	Shape string // the same without its values
	// IsBlocked asks the server whether it is waiting now. It may be called from any goroutine.
	IsBlocked func(context.Context) (bool, error)
}

// WatcherOf returns nil unless a claim's gate is one.
func WatcherOf(ctx context.Context) Watcher {
	p := PassageOf(ctx)
	if p == nil {
		return nil
	}
	watcher, _ := p.gate.(Watcher)
	return watcher
}

type key struct{}

// Passage is one claim's way through a gate. After a crash it has no gate.
type Passage struct {
	gate      Gate
	lostReply bool
}

// Run does work whose commands pass the gate, and returns ErrCrashed if it crashed.
//
// A crash unwinds the work, so its error handling never runs. What it has
// deferred does: that is an UNWATCH or the abort of a transaction, which a server
// also does by itself for a client that is gone.
func Run(ctx context.Context, gate Gate, work func(context.Context) error) (err error) {
	p := &Passage{gate: gate}
	defer func() {
		if p.gate == nil {
			_, err = recover(), ErrCrashed
		} else if p.lostReply && err != nil { // a driver tells of a time-out that never was
			err = ErrLostReply
		}
	}()
	return work(context.WithValue(ctx, key{}, p))
}

// PassageOf returns nil for a command that goes straight through.
func PassageOf(ctx context.Context) *Passage {
	if p, _ := ctx.Value(key{}).(*Passage); p != nil && p.gate != nil {
		return p
	}
	return nil
}

// Before returns when a command may go, with the fault that is to strike it.
func (p *Passage) Before(writes bool) scenarios.Fault { return p.gate.Before(writes) }

// Struck reports whether the claim has crashed or lost a reply.
func (p *Passage) Struck() bool { return p.lostReply || p.gate == nil }

// After follows the command, and panics for Run if the fault is a crash.
func (p *Passage) After(fault scenarios.Fault, spell func() (command, reply string)) {
	p.lostReply = p.lostReply || fault == scenarios.LostReply
	if p.gate.After(spell); fault == scenarios.Crash {
		p.gate = nil
		panic(ErrCrashed)
	}
}

// Step takes one command through the gate, for a driver that lets its result be changed.
func Step(ctx context.Context, writes bool, send func(context.Context) error, spell func(error) (command, reply string)) error {
	p := PassageOf(ctx)
	if p == nil {
		return send(ctx)
	}
	fault := p.gate.Before(writes)
	err := send(context.WithValue(ctx, key{}, nil)) // a new connection's greeting is not the claim's
	if p.After(fault, func() (string, string) { return spell(err) }); fault == scenarios.LostReply {
		return ErrLostReply
	}
	return err
}

// Request takes a request that may write through the gate, as one command.
func Request(ctx context.Context, send func(context.Context) error) error {
	return Step(ctx, true, send, func(error) (string, string) { return "request", "" })
}
