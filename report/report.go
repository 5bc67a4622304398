// Package report holds the result of a run, and one renderer for each format.
// Every count, status and verdict is decided before it gets here.
package report

import (
	"seckill/scenarios"
)

// Schema is the version of the JSON format.
const Schema = 1

// Verdict is what a whole run comes to.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"         // everything was as expected
	Fail         Verdict = "fail"         // something was not
	Inconclusive Verdict = "inconclusive" // the run cannot tell
)

// Report is one run.
type Report struct {
	Schema   int       `json:"schema"`
	Version  string    `json:"version"` // of seckill
	Verdict  Verdict   `json:"verdict"`
	Headline string    `json:"headline"` // what happened, in a sentence
	Seed     int64     `json:"seed"`
	Partial  bool      `json:"partial"` // claims that were planned were not sent
	Command  string    `json:"command"` // repeats the run
	Notes    []string  `json:"notes"`
	Skipped  []Skipped `json:"skipped"`
	Results  []Result  `json:"results"`
}

// Subject names a strategy.
type Subject struct {
	Scenario scenarios.Scenario `json:"scenario"`
	Backend  scenarios.Backend  `json:"backend"`
	Strategy string             `json:"strategy"`
}

// Skipped is a strategy that was chosen and not run.
type Skipped struct {
	Subject
	Reason string `json:"reason"`

	// Required is true if the run cannot pass without it.
	Required bool `json:"required"`
}

// Result is one strategy over all its rounds.
type Result struct {
	Subject
	Server   string `json:"server"`
	Embedded bool   `json:"embedded"` // an imitation, whose latencies are its own

	Expect    scenarios.Expect `json:"expect"`
	Status    scenarios.Status `json:"status"`
	Reason    string           `json:"reason"` // why it is inconclusive or unhealthy
	Unhealthy bool             `json:"unhealthy"`

	// SerialControl is true if only --c=1 kept the strategy from holding.
	SerialControl bool `json:"serial_control"`

	Concurrency int              `json:"concurrency"`
	Connections string           `json:"connections"` // shared or dedicated
	Stock       *int64           `json:"stock"`       // of each sale; nil without a limit
	Clicks      int64            `json:"clicks"`
	Allowed     []scenarios.Rule `json:"allowed"`

	Figures
	Witnesses map[scenarios.Rule]Witness `json:"witnesses"`
	Errors    []ErrorGroup               `json:"errors"`
	Replies   []Reply                    `json:"replies"`
	Notes     []string                   `json:"notes"`
	Histogram Histogram                  `json:"histogram"` // of granted and refused claims
	Rounds    []Round                    `json:"rounds"`
}

// Round is one sale.
type Round struct {
	Sale   string           `json:"sale"`
	Status scenarios.Status `json:"status"`
	Figures
}

// Figures is what was counted and timed, in one sale or in several together.
type Figures struct {
	Claims       int64                       `json:"claims"`
	PeakInFlight int                         `json:"peak_in_flight"`
	Outcomes     map[scenarios.Outcome]int64 `json:"outcomes"`

	// Violations has nil for a rule that does not apply or could not be checked.
	Violations map[scenarios.Rule]*int64 `json:"violations"`

	Counter *int64  `json:"counter"` // the store's own, if it has one
	Seconds float64 `json:"seconds"`

	// These two cover granted and refused claims. Latency is nil if there were none.
	ClaimsPerSecond float64  `json:"claims_per_second"`
	Latency         *Latency `json:"latency_ms"`

	// Undecided has the latency of shed, failed and unknown claims, if any.
	Undecided map[scenarios.Outcome]Latency `json:"undecided_latency_ms"`
}

// Latency is percentiles in milliseconds.
type Latency struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}

// Witness is one case of a violation.
type Witness struct {
	Round  int                `json:"round"`  // counted from 1
	User   string             `json:"user"`   // empty if no one user is concerned
	Claims []scenarios.Record `json:"claims"` // those that Detail names
	Detail string             `json:"detail"`
}

// Reply is the claims to which a user's service or script gave one answer.
type Reply struct {
	Outcome scenarios.Outcome `json:"outcome"`
	Status  int               `json:"status"` // 0 from a script
	Text    string            `json:"text"`   // with * for what varies
	Count   int64             `json:"count"`
}

// ErrorGroup is the claims that ended with one outcome for one cause.
type ErrorGroup struct {
	Outcome scenarios.Outcome `json:"outcome"`
	Cause   string            `json:"cause"` // as the first of them put it
	Count   int64             `json:"count"`
}
