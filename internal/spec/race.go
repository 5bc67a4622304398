package spec

import "time"

// Limits of a race.
const (
	MostParticipants   = 12
	LargestObservation = 1 << 20
)

// Race is different requests that are raced against each other, two at a time.
type Race struct {
	Participants []Action
	Pairs        []Pair
	Observers    []Action
	Ignore       []string
	// For is how long to race each pair. It is 0 for the default, which also takes a number of tries.
	For time.Duration
	// Settle is the least time from the last reply to an observation.
	Settle time.Duration
}

// Action is a participant or an observer. It is a request, unless it has a Run or a Wait.
type Action struct {
	Step
	Run  string        // a line for the shell
	Wait time.Duration // a timer in the service fires within this time of the before steps
	As   string        // names another user; empty for the first
}

// IsRequest reports whether it is neither a command nor a wait.
func (a Action) IsRequest() bool { return a.Run == "" && a.Wait == 0 }

// Pair is two participants, or one twice.
type Pair [2]Action

// IsTwice reports whether a participant is raced against itself.
func (p Pair) IsTwice() bool { return p[0].Name == p[1].Name }

// HasWait reports whether one of the two is a timer in the service.
func (p Pair) HasWait() bool { return p[0].Wait > 0 || p[1].Wait > 0 }
