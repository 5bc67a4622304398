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

	// dealt is a fault that it meets for certain, until it has; strike is called then.
	// A lost reply or a crash strikes its first write. A pause comes before a write
	// that follows another command, where what it has learnt can go stale.
	dealt  scenarios.Fault
	strike func()

	commands int
	coming   scenarios.Fault // strikes the command on its way
}

func (g *gate) Before(writes bool) scenarios.Fault {
	g.commands++
	if g.dealt == scenarios.Pause && writes && g.commands > 1 {
		g.pauseForCertain()
	}
	lost, crash := g.draw(scenarios.LostReply), g.draw(scenarios.Crash)
	switch g.coming = ""; {
	case g.dealt != "" && g.dealt != scenarios.Pause && writes:
		g.coming = g.dealt
	case g.dealt != "":
	case lost:
		g.coming = scenarios.LostReply
	case crash:
		g.coming = scenarios.Crash
	}
	return g.coming
}

func (g *gate) After(func() (command, reply string)) {
	if g.coming != "" {
		if g.in.count(g.coming, g.inConsumer); g.coming == g.dealt {
			g.struck()
		}
	}
	if g.draw(scenarios.Pause) && g.coming != scenarios.Crash && !g.in.calm.Load() {
		g.pause()
	}
}

func (g *gate) draw(kind scenarios.Fault) bool {
	select {
	case <-g.in.stopped:
		return false
	default:
		return g.random.Float64() < g.in.faults.Of(kind).Share
	}
}

func (g *gate) struck() {
	g.dealt = ""
	g.strike()
}

func (g *gate) pauseForCertain() {
	g.in.calm.Store(g.in.pauseAlone)
	defer g.in.calm.Store(false)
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
