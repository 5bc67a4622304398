package fault

import (
	"context"
	"math/rand/v2"
	"time"

	"seckill/scenarios"
)

// gate is the intercept.Gate of one attempt, or of one consumer.
type gate struct {
	in         *Injector
	ctx        context.Context
	random     *rand.Rand
	inConsumer bool

	// forced is a fault that it meets for certain, until it has; onStrike is called then.
	// A lost reply or a crash strikes its first write. A pause comes before a write
	// that follows another command, where what it has learnt can go stale.
	forced   scenarios.Fault
	onStrike func()

	commands int
	next     scenarios.Fault // strikes the command on its way
}

func (g *gate) Before(writes bool) scenarios.Fault {
	g.commands++
	if g.forced == scenarios.Pause && writes && g.commands > 1 {
		g.forcedPause()
	}
	lost, crash := g.byChance(scenarios.LostReply), g.byChance(scenarios.Crash)
	switch g.next = ""; {
	case g.forced != "" && g.forced != scenarios.Pause && writes:
		g.next = g.forced
	case g.forced != "":
	case lost:
		g.next = scenarios.LostReply
	case crash:
		g.next = scenarios.Crash
	}
	return g.next
}

func (g *gate) After(func() (command, reply string)) {
	if g.next != "" {
		if g.in.count(g.next, g.inConsumer); g.next == g.forced {
			g.struck()
		}
	}
	g.pauseByChance()
}

func (g *gate) pauseByChance() {
	if g.byChance(scenarios.Pause) && g.next != scenarios.Crash && !g.in.pausingAlone.Load() {
		g.pause()
	}
}

func (g *gate) byChance(kind scenarios.Fault) bool {
	select {
	case <-g.in.stopped:
		return false
	default:
		return g.random.Float64() < g.in.faults.Of(kind).Share
	}
}

func (g *gate) struck() {
	g.forced = ""
	g.onStrike()
}

func (g *gate) forcedPause() {
	g.in.pausingAlone.Store(g.in.pauseAlone)
	defer g.in.pausingAlone.Store(false)
	g.struck()
	g.pause()
}

func (g *gate) pause() {
	g.in.count(scenarios.Pause, g.inConsumer)
	select {
	case <-time.After(g.in.faults.Of(scenarios.Pause).Length):
	case <-g.ctx.Done():
	case <-g.in.stopped:
	}
}
