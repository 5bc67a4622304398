package fault

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/intercept"
	"seckill/internal/spec"
	"seckill/scenarios"
)

// Config is what an injector needs to know.
type Config struct {
	spec.Rules
	Seed           int64
	Claims, Clicks int64

	// PauseAlone holds off other pauses during the forced one, so that the rest of
	// the sale can pass the claim that is paused.
	PauseAlone bool

	// Proxied is true if the faults strike at a proxy, and not at the claims' own commands.
	Proxied bool

	// Restart kills the server, and returns when it takes claims again.
	Restart func(context.Context) error
	// RestartAtRest has the claims in flight end first, since nothing could tell what became of them.
	RestartAtRest bool
}

// Injector strikes the commands of one sale. Whether it strikes one is a function
// of the seed, the claim, the attempt and the command's number. So that no fault
// is left to chance, the sale's first claims are each forced to meet one.
// A nil Injector admits no claims, and otherwise does nothing.
type Injector struct {
	faults spec.Faults
	seed   uint64

	opening       *opening
	outage        *outage        // nil without a restart
	proxyCommands *proxyCommands // nil without a proxy

	pauseAlone   bool
	pausingAlone atomic.Bool // while that is happening

	consumers       atomic.Uint64 // how many have been started
	consumerCrashed atomic.Bool
	stopped         chan struct{}

	mu    sync.Mutex
	tally *Tally
}

// New returns the injector of one sale. Without faults it only counts resends.
func New(faults spec.Faults, config Config) *Injector {
	in := &Injector{faults: faults, seed: uint64(config.Seed), opening: newOpening(faults), pauseAlone: config.PauseAlone, stopped: make(chan struct{}), tally: NewTally()}
	for _, asked := range faults {
		in.tally.Fired[asked.Kind] = 0
	}
	if config.Proxied {
		in.proxyCommands = &proxyCommands{lost: newLostCommits(config)}
	}
	if faults.Has(scenarios.Restart) {
		in.outage = newOutage(config, func() { in.count(scenarios.Restart, false) })
	}
	return in
}

// Claim is one claim on its way through the faults.
type Claim struct {
	in       *Injector
	id, turn int64
	user     string
	attempts uint64
	forced   scenarios.Fault // what its first attempt meets for certain, if anything
}

// Admit returns when a claim may go. Turn counts the claims of this process from 0,
// without gaps. The claim's End must be called.
func (in *Injector) Admit(ctx context.Context, turn int64, claim scenarios.Claim) *Claim {
	c := &Claim{in: in, id: claim.ID, turn: turn, user: claim.User, forced: in.opening.await(ctx, turn)}
	in.outage.pass(ctx, turn)
	return c
}

// Attempt sends the claim once, and returns intercept.ErrCrashed if it crashed. Begin starts its time-out.
func (c *Claim) Attempt(begin func() context.Context, send func(context.Context) error) error {
	if c.attempts++; c.attempts > 1 { // an application backs off until the server is back
		c.in.outage.awaitServer()
	}
	ctx, send := begin(), c.in.outage.explaining(send)
	if c.in.proxyCommands != nil {
		return c.attemptBehindProxy(ctx, send)
	}
	g := c.in.gate(ctx, uint64(c.id), c.attempts)
	if c.attempts == 1 && c.forced != "" {
		g.forced, g.onStrike = c.forced, func() { c.in.opening.advance(true) }
	}
	err := intercept.Run(ctx, g, send)
	switch g.forced {
	case "":
	case scenarios.Pause: // it had no second command that writes
		g.forcedPause()
	default: // it had none that writes, so the fault is forced on the next claim
		c.in.opening.advance(false)
	}
	return err
}

// End takes the claim's last outcome.
func (c *Claim) End(outcome scenarios.Outcome) {
	c.in.outage.ended(c.turn, outcome)
	if c.in.proxyCommands != nil {
		c.endBehindProxy(outcome)
	}
	if c.attempts > 1 {
		c.in.mu.Lock()
		defer c.in.mu.Unlock()
		c.in.tally.Resent++
	}
}

// Consume runs a strategy's consumer until it ends or crashes. With crashes asked
// for, the first to write anything dies there, before it can acknowledge.
func (in *Injector) Consume(ctx context.Context, consume func(context.Context) error) error {
	if in == nil {
		return consume(ctx)
	}
	g := in.gate(ctx, in.consumers.Add(1), 0)
	if g.inConsumer = true; in.faults.Has(scenarios.Crash) && !in.consumerCrashed.Load() {
		g.forced, g.onStrike = scenarios.Crash, func() { in.consumerCrashed.Store(true) }
	}
	return intercept.Run(ctx, g, consume)
}

// AwaitServer waits out a restart. It is for a request that comes before or after a claim's own.
func (in *Injector) AwaitServer() {
	if in != nil {
		in.outage.awaitServer()
	}
}

// Ping waits out a restart, which is no sign of a server that is gone.
func (in *Injector) Ping(ctx context.Context, ping func(context.Context) error) error {
	if in == nil {
		return ping(ctx)
	}
	return in.outage.whileUp(func() error { return ping(ctx) })
}

// Stop ends the pauses, and the faults that are left to chance, so that a consumer can catch up.
// It returns the error of a restart that failed.
func (in *Injector) Stop() error {
	if in == nil {
		return nil
	}
	close(in.stopped)
	return in.outage.failure()
}

// Restarted may be called once the claims have ended. Up is zero unless there was a restart.
func (in *Injector) Restarted() (down, up time.Time) {
	if in == nil || in.outage == nil {
		return down, up
	}
	return in.outage.wentDown, in.outage.cameUp
}

// Tally may be read once the claims and the consumer have ended.
func (in *Injector) Tally() *Tally {
	if in == nil {
		return nil
	}
	return in.tally
}

func (in *Injector) gate(ctx context.Context, who, attempt uint64) *gate {
	stream := rand.NewPCG(in.seed, who).Uint64()
	return &gate{in: in, ctx: ctx, random: rand.New(rand.NewPCG(stream, attempt))}
}

func (in *Injector) count(kind scenarios.Fault, inConsumer bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.tally.Fired[kind]++; inConsumer {
		in.tally.InConsumer[kind]++
	}
}
