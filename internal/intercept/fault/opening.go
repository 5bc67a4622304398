package fault

import (
	"context"
	"sync"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// opening lets a sale's first claims go one at a time, each forced to meet a fault, until
// every fault has struck. Released with the rest, they might find the stock gone.
type opening struct {
	done chan struct{}

	mu      sync.Mutex
	pending []scenarios.Fault
	turn    int64
	turns   map[int64]chan struct{} // each is closed when that turn has come
}

func newOpening(faults spec.Faults) *opening {
	o := &opening{done: make(chan struct{}), turns: map[int64]chan struct{}{}, turn: -1}
	for _, asked := range faults {
		if everyCommand := asked.Kind == scenarios.Pause && asked.Share == 1; !everyCommand && asked.Kind != scenarios.Restart {
			o.pending = append(o.pending, asked.Kind)
		}
	}
	o.advance(false)
	return o
}

// await returns when the claim may go, with the fault that is forced on it.
func (o *opening) await(ctx context.Context, turn int64) scenarios.Fault {
	o.mu.Lock()
	if len(o.pending) == 0 {
		o.mu.Unlock()
		return ""
	}
	ourTurn := o.turnChannel(turn)
	o.mu.Unlock()
	select {
	case <-ourTurn:
		o.mu.Lock()
		defer o.mu.Unlock()
		return o.pending[0]
	case <-o.done:
	case <-ctx.Done():
	}
	return ""
}

// advance ends the turn of the claim that a fault was forced on.
func (o *opening) advance(struck bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if struck {
		o.pending = o.pending[1:]
	}
	delete(o.turns, o.turn)
	if o.turn++; len(o.pending) == 0 {
		close(o.done)
	} else {
		close(o.turnChannel(o.turn))
	}
}

func (o *opening) turnChannel(turn int64) chan struct{} {
	if o.turns[turn] == nil {
		o.turns[turn] = make(chan struct{})
	}
	return o.turns[turn]
}
