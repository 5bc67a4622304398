package fault

import (
	"context"
	"sync"

	"seckill/internal/intercept"
	"seckill/scenarios"
)

// proxyCommands is a proxy's commands, which do not say whose they are. A claim with a forced
// fault is the only one in flight, so the fault is forced on the commands of that time.
type proxyCommands struct {
	mu       sync.Mutex
	commands uint64

	forced scenarios.Fault // until a command has taken it
	since  int             // how many commands have come since then
	done   func()          // ends the turn of the claim that it is forced on
}

func (c *Claim) attemptBehindProxy(ctx context.Context, send func(context.Context) error) error {
	if c.attempts > 1 || c.forced == "" {
		return send(ctx)
	}
	var once sync.Once
	endTurn := func(struck bool) { once.Do(func() { c.in.opening.advance(struck) }) }

	c.in.proxyCommands.force(c.forced, func() { endTurn(true) })
	defer endTurn(false)
	defer c.in.proxyCommands.force("", nil)
	return send(ctx)
}

func (w *proxyCommands) force(fault scenarios.Fault, done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.forced, w.since, w.done = fault, 0, done
}

// Gates returns nil unless there are faults for a proxy.
func (in *Injector) Gates() intercept.Gates {
	if in == nil || in.proxyCommands == nil || len(in.faults) == 0 {
		return nil
	}
	return in.proxyGate
}

// proxyGate gives a lost reply to the first command that commits, and a pause to the first write that follows another command.
func (in *Injector) proxyGate(writes, commits bool) intercept.Gate {
	w := in.proxyCommands
	w.mu.Lock()
	defer w.mu.Unlock()
	w.commands++
	g := in.gate(context.Background(), w.commands, 0)

	g.commands = w.since
	w.since++
	if w.forced == scenarios.LostReply && commits || w.forced == scenarios.Pause && writes && g.commands > 0 {
		g.forced, g.onStrike, w.forced = w.forced, w.done, ""
	}
	return g
}
