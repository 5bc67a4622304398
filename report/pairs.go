package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/internal/redact"
	"seckill/scenarios"
)

// Pair is two participants that were raced against each other.
type Pair struct {
	Participants [2]string        `json:"participants"`
	Status       scenarios.Status `json:"status"`
	Reason       string           `json:"reason"` // why it is inconclusive

	Tries    int64    `json:"tries"`
	Evidence Evidence `json:"evidence"`
	Seconds  float64  `json:"seconds"`
	// FirstSeen is the seconds until the first try that no serial run allows. It is nil unless one was confirmed.
	FirstSeen *float64 `json:"first_seen_seconds"`

	Violations map[scenarios.Rule]int64 `json:"violations"`
	Allowed    []scenarios.Rule         `json:"allowed"`
	Witness    *PairWitness             `json:"witness"` // nil unless a try stood out
	Command    string                   `json:"command"` // races only this pair

	Noise    []string `json:"noise"`     // fields that were not compared, or only by their words
	Drifting []string `json:"drifting"`  // fields that were compared by their change
	SettleMS float64  `json:"settle_ms"` // from the last reply to an observation
}

// PairWitness is one try, after the serial runs that it was held against.
type PairWitness struct {
	Try      int64        `json:"try"`
	OffsetMS float64      `json:"offset_ms"` // from the first participant's start to the second's
	Detail   string       `json:"detail"`
	Fields   []string     `json:"fields"` // those of the state that differ between the runs
	Runs     []WitnessRun `json:"runs"`
}

// WitnessRun is a serial run, or the try.
type WitnessRun struct {
	Name    string    `json:"name"`
	Replies [2]string `json:"replies"` // empty for a participant that was left out
	State   []string  `json:"state"`   // a value for each of the fields
}

// Name returns a phrase such as "pay and cancel", or "pay twice".
func (p Pair) Name() string {
	if p.Participants[0] == p.Participants[1] {
		return p.Participants[0] + " twice"
	}
	return p.Participants[0] + " and " + p.Participants[1]
}

// DescribeContests is Describe for the tries of a race.
func (e Evidence) DescribeContests() string { return e.withBound(counted(e.Contests, "contest")) }

func pairRows(pairs []Pair) [][]string {
	rows := [][]string{{"", "status", "tries", "contests", "bound"}}
	for _, p := range pairs {
		bound := "-"
		if p.Evidence.Bound != nil {
			bound = significant(*p.Evidence.Bound*100, 2) + "%"
		}
		rows = append(rows, []string{redact.Printable(p.Name()), redact.Printable(string(p.Status)), humanize.Comma(p.Tries), humanize.Comma(p.Evidence.Contests), bound})
	}
	return rows
}

// witnessRows is nil without a witness.
func witnessRows(p Pair) [][]string {
	if p.Witness == nil {
		return nil
	}
	rows := [][]string{slices.Concat([]string{""}, p.Participants[:], p.Witness.Fields)}
	for _, run := range p.Witness.Runs {
		cells := make([]string, len(rows[0])) // a saved report may have been edited
		copy(cells, slices.Concat([]string{run.Name}, run.Replies[:], run.State))
		rows = append(rows, cells)
	}
	return rows
}

// pairSentences is what there is to say of a pair beyond its tables.
func pairSentences(p Pair) (said []string) {
	if p.Witness != nil {
		said = append(said, p.Witness.Detail)
	}
	if p.Reason != "" {
		said = append(said, fmt.Sprintf("Inconclusive: %s.", strings.TrimSuffix(p.Reason, ".")))
	}
	return said
}
