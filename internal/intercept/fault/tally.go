package fault

import (
	"seckill/scenarios"
)

// Tally is what the faults of a sale came to.
type Tally struct {
	// Fired has a count for each kind that was asked for, and InConsumer says how
	// many of those struck a strategy's consumer.
	Fired      map[scenarios.Fault]int64 `json:"fired"`
	InConsumer map[scenarios.Fault]int64 `json:"in_consumer"`

	Resent int64 `json:"resent"` // claims, however often each
}

// NewTally returns a tally of nothing.
func NewTally() *Tally {
	return &Tally{Fired: map[scenarios.Fault]int64{}, InConsumer: map[scenarios.Fault]int64{}}
}

// Add takes in another tally.
func (t *Tally) Add(other Tally) {
	for kind, n := range other.Fired {
		t.Fired[kind] += n
	}
	for kind, n := range other.InConsumer {
		t.InConsumer[kind] += n
	}
	t.Resent += other.Resent
}
