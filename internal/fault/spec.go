// Package fault decides which commands of a sale meet a fault, and counts those that did.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"seckill/scenarios"
)

// Spec is one --fault.
type Spec struct {
	Kind   scenarios.Fault
	Share  float64       // of the commands; not for a restart
	Length time.Duration // of a pause
}

func (s Spec) String() string {
	share := strconv.FormatFloat(s.Share, 'f', -1, 64)
	switch {
	case s.Kind == scenarios.Restart:
		return string(s.Kind)
	case s.Kind != scenarios.Pause:
		return string(s.Kind) + ":" + share
	case s.Share < 1:
		return fmt.Sprintf("%s:%v:%s", s.Kind, s.Length, share)
	}
	return fmt.Sprintf("%s:%v", s.Kind, s.Length)
}

// Parse reads what follows a fault's name, split at its colons.
func Parse(kind scenarios.Fault, values []string) (s Spec, err error) {
	s = Spec{Kind: kind, Share: 1}
	switch {
	case kind == scenarios.Restart && len(values) > 0:
		return s, errors.New("a restart takes no value, and happens once in each sale")
	case kind == scenarios.Restart:
		return s, nil
	case kind == scenarios.Pause && (len(values) < 1 || len(values) > 2):
		return s, errors.New("give its time, and perhaps its share of the commands, as in pause:50ms or pause:2s:0.01")
	case kind == scenarios.Pause:
		if s.Length, err = time.ParseDuration(strings.ToLower(values[0])); err != nil || s.Length <= 0 || s.Length > time.Hour {
			return s, errors.New("a pause is a time with its unit, over 0 and up to 1h, as in pause:50ms")
		}
		values = values[1:]
	case len(values) != 1:
		return s, fmt.Errorf("give its share of the commands, as in %s:0.05", kind)
	}
	if len(values) == 0 {
		return s, nil
	}
	number, percent := strings.CutSuffix(values[0], "%")
	if s.Share, err = strconv.ParseFloat(strings.TrimSpace(number), 64); percent {
		s.Share /= 100
	}
	if valid := err == nil && s.Share > 0 && s.Share <= 1; !valid {
		return s, errors.New("a share is over 0 and at most 1, as in 0.05 or 5%")
	}
	return s, nil
}

// Specs is the faults of a run, each kind at most once, in the order of scenarios.Faults.
type Specs []Spec

// Of returns the spec of a kind, or the zero one, whose share is 0.
func (specs Specs) Of(kind scenarios.Fault) Spec {
	if i := slices.IndexFunc(specs, func(s Spec) bool { return s.Kind == kind }); i >= 0 {
		return specs[i]
	}
	return Spec{}
}

// Has reports whether a kind was asked for.
func (specs Specs) Has(kind scenarios.Fault) bool { return specs.Of(kind).Kind == kind }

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
