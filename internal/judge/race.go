package judge

import (
	"slices"

	"seckill/report"
	"seckill/scenarios"
)

// Race is all that the judge knows of two participants that were raced.
type Race struct {
	Allow []scenarios.Rule

	Failed      bool // a set-up, a step or an observation did
	Interrupted bool

	// These are of the serial runs.
	Unsteady  bool // they did not repeat
	Unchanged bool // no stable part of the state ever changed
	OneIsIdle bool // a participant changed nothing, and replied the same in either order

	Tries    int64
	Contests int64 // tries in which the two overlapped, and were not both turned away
	// NeedsFlip is true against a wait or a slow command, where only a try close to the offset at which the result flips is a contest.
	NeedsFlip, FlipIsPinned bool

	Unanswered int64 // tries in which a participant gave no response
	Errors     int64 // allowed tries with a 5xx other than 503 that no serial run gave
	// ErrorsUnconfirmed is true, in place of that count, if they were too few to tell from errors that come by chance.
	ErrorsUnconfirmed bool

	// Disallowed is a try that no serial run allows, once the store was quiet and the serial runs had been repeated.
	Disallowed bool
	// Unconfirmed is one for which those checks were not finished, or that may be chance or the work of another sale.
	Unconfirmed bool
	// DiffersInIDs is one that is allowed but for numbers that may be ids.
	DiffersInIDs bool
}

// RaceGap is why a pair that broke no rule did not hold.
type RaceGap int

// The gaps, gravest first.
const (
	NoRaceGap RaceGap = iota
	RaceInterrupted
	RaceFailed
	SerialRunsDiffer
	StateUnchanged
	TryUnconfirmed
	ErrorsUnconfirmed
	OnlyIDsDiffer
	TriesUnanswered
	ParticipantIdle
	FlipNotFound
	NoTryOverlapped
)

// RaceVerdict is the judgement of one pair.
type RaceVerdict struct {
	Status     scenarios.Status
	Gap        RaceGap
	Violations map[scenarios.Rule]int64
}

// Pair judges a race. A violation wins over everything else, unless the serial runs that it rests on did not repeat.
func Pair(r Race) RaceVerdict {
	v := RaceVerdict{Status: scenarios.Held, Violations: map[scenarios.Rule]int64{scenarios.Unserializable: 0, scenarios.ErrorsUnderContention: 0}}
	if r.Disallowed && !r.Unsteady {
		v.Violations[scenarios.Unserializable] = 1
	}
	if !r.Unsteady {
		v.Violations[scenarios.ErrorsUnderContention] = r.Errors
	}
	for rule, n := range v.Violations {
		if n > 0 && !slices.Contains(r.Allow, rule) {
			v.Status = scenarios.Broken
			return v
		}
	}

	for gap, isTrue := range []bool{
		RaceInterrupted:   r.Interrupted,
		RaceFailed:        r.Failed,
		SerialRunsDiffer:  r.Unsteady,
		StateUnchanged:    r.Unchanged,
		TryUnconfirmed:    r.Unconfirmed,
		ErrorsUnconfirmed: r.ErrorsUnconfirmed,
		OnlyIDsDiffer:     r.DiffersInIDs,
		TriesUnanswered:   r.Unanswered*100 > r.Tries,
		ParticipantIdle:   r.OneIsIdle,
		FlipNotFound:      r.NeedsFlip && !r.FlipIsPinned,
		NoTryOverlapped:   r.Contests == 0,
	} {
		if isTrue {
			v.Status, v.Gap = scenarios.Inconclusive, RaceGap(gap)
			break
		}
	}
	return v
}

// OfStatus is the verdict on something that must hold.
func OfStatus(status scenarios.Status) report.Verdict {
	switch status {
	case scenarios.Held:
		return report.Pass
	case scenarios.Broken:
		return report.Fail
	default:
		return report.Inconclusive
	}
}
