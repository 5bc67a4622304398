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

	forced scenarios.Fault // until a command has met it
	since  int             // how many commands have come since it was forced
	lost   lostCommits
}

// attemptBehindProxy forces a fault on a claim's first attempt.
func (c *Claim) attemptBehindProxy(ctx context.Context, send func(context.Context) error) error {
	if c.attempts > 1 || c.forced == "" {
		return send(ctx)
	}
	p := c.in.proxyCommands
	p.force(c.forced, c.user)
	err := send(ctx)
	if unmet := p.lift(c.forced); unmet && c.forced == scenarios.Pause {
		c.in.opening.advance(false)
	}
	return err
}

// endBehindProxy ends the turn of a claim with a forced lost reply. A pause has ended its turn as it began.
func (c *Claim) endBehindProxy(outcome scenarios.Outcome) {
	if c.forced != scenarios.LostReply {
		return
	}
	p := c.in.proxyCommands
	p.mu.Lock()
	isOver := p.lost.endClaim(outcome)
	p.mu.Unlock()
	c.in.opening.advance(isOver)
}

func (p *proxyCommands) force(fault scenarios.Fault, user string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forced, p.since = fault, 0
	if fault == scenarios.LostReply {
		p.lost.beginClaim(user)
	}
}

// lift reports whether the fault was still waiting for its command.
func (p *proxyCommands) lift(fault scenarios.Fault) (unmet bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.forced != fault {
		return false
	}
	p.forced = ""
	return true
}

// Gates returns nil unless there are faults for a proxy.
func (in *Injector) Gates() intercept.Gates {
	if in == nil || in.proxyCommands == nil || len(in.faults) == 0 {
		return nil
	}
	return in.newProxyGate
}

// proxyGate is the intercept.ProxyGate of one command.
type proxyGate struct{ *gate }

// newProxyGate gives a forced pause to the first command that stores and follows another.
func (in *Injector) newProxyGate(stores bool) intercept.ProxyGate {
	p := in.proxyCommands
	p.mu.Lock()
	defer p.mu.Unlock()
	p.commands++
	g := in.gate(context.Background(), p.commands, 0)
	if p.forced == scenarios.Pause && stores && p.since > 0 {
		p.forced = ""
		g.forced, g.onStrike = scenarios.Pause, func() { in.opening.advance(true) }
	}
	p.since++
	return proxyGate{g}
}

func (g proxyGate) Before() {
	if g.forced == scenarios.Pause {
		g.forcedPause()
	}
}

func (g proxyGate) After(commit intercept.Commit) (lost bool) {
	lost = g.losesReply(commit)
	if lost {
		g.in.count(scenarios.LostReply, false)
	}
	g.pauseByChance()
	return lost
}

// losesReply leaves nothing to chance while a lost reply is forced, so that the claim gets as far as its commit.
func (g proxyGate) losesReply(commit intercept.Commit) bool {
	p := g.in.proxyCommands
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.forced == scenarios.LostReply {
		return p.lost.strikes(commit)
	}
	return g.byChance(scenarios.LostReply)
}
