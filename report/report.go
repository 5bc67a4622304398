// Package report holds the result of a run, and one renderer for each format.
// Every count, status and verdict is decided before it gets here.
package report

import (
	"strconv"
	"strings"
	"time"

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
	Gates    []Gate    `json:"gates"` // everything that the verdict rests on
	Skipped  []Skipped `json:"skipped"`
	Results  []Result  `json:"results"`
	Pairs    []Pair    `json:"pairs,omitempty"` // of a race, which has no results
}

// Subject names a strategy.
type Subject struct {
	Run      string             `json:"run"` // its name in a config, if any
	Scenario scenarios.Scenario `json:"scenario"`
	Backend  scenarios.Backend  `json:"backend"`
	Strategy string             `json:"strategy"`
	Sweep    int                `json:"sweep,omitempty"` // its concurrency, in a sweep
}

// Unswept returns what the points of one strategy's sweep have in common.
func (s Subject) Unswept() Subject {
	s.Sweep = 0
	return s
}

func (s Subject) point() string {
	if s.Sweep == 0 {
		return ""
	}
	return " at c=" + strconv.Itoa(s.Sweep)
}

// FullName returns a name such as "peak: redis stock/atomic".
func (s Subject) FullName() string {
	if s == (Subject{}) {
		return ""
	}
	return strings.TrimPrefix(s.Run+": ", ": ") + string(s.Backend) + " " + string(s.Scenario) + "/" + s.Strategy + s.point()
}

// GateKind says what a gate asks for.
type GateKind string

// The kinds of gate.
const (
	RulesGate     GateKind = "rules"     // a strategy did as expected
	ThresholdGate GateKind = "threshold" // a figure is within its limit
	BaselineGate  GateKind = "baseline"  // a result is no worse than before
	RunGate       GateKind = "run"       // what was asked for could be run
)

// Gate is one thing that a run must do to pass. The gravest verdict of its gates is the run's.
type Gate struct {
	Subject          // zero for a gate on the whole run
	Kind    GateKind `json:"kind"`
	Name    string   `json:"name"` // within its kind and subject; may be empty
	Verdict Verdict  `json:"verdict"`
	Skipped bool     `json:"skipped"` // it passes because it could not be applied
	Summary string   `json:"summary"` // its words in the headline, if any
	Detail  string   `json:"detail"`
	Limit   *Limit   `json:"limit,omitempty"` // of a threshold
}

// Settings is what two results must share to be compared.
type Settings struct {
	Expect        scenarios.Expect `json:"expect"`
	Concurrency   int              `json:"concurrency"`    // 0 if not known
	Connections   string           `json:"connections"`    // shared or dedicated
	Stock         *int64           `json:"stock"`          // of each sale; nil without a limit
	Clicks        int64            `json:"clicks"`         // 0 if not known
	PlannedClaims int64            `json:"planned_claims"` // in each sale
	PlannedRounds int              `json:"planned_rounds"`
	TimeoutMS     float64          `json:"timeout_ms"`
	Schedule      *Schedule        `json:"schedule"` // nil in a closed load

	Workers int `json:"workers"` // 0 if seckill's own process sent the claims

	Faults     []string `json:"faults"` // as in --fault
	Retries    int      `json:"retries"`
	Durability string   `json:"redis_durability,omitempty"` // of a throwaway Redis that saves, or is restarted
	LockTTLMS  float64  `json:"lock_ttl_ms,omitempty"`      // unless it is the default

	// A plain sale has none of these.
	StockByItem  map[string]int64 `json:"stock_by_item,omitempty"` // Stock is their sum
	Limit        int64            `json:"limit,omitempty"`         // if it is above 1
	Quantity     *Quantity        `json:"quantity,omitempty"`
	Cancel       *Cancel          `json:"cancel,omitempty"`
	GrantedUnits bool             `json:"granted_units,omitempty"`
	Unique       bool             `json:"unique,omitempty"`
	Invariants   bool             `json:"invariants,omitempty"`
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

	Settings
	Allowed   []scenarios.Rule `json:"allowed"`
	MustBreak bool             `json:"must_break"` // --expect=racy

	Status    scenarios.Status `json:"status"`
	Reason    string           `json:"reason"` // why it is inconclusive or unhealthy
	Unhealthy bool             `json:"unhealthy"`

	// SerialControl is true if only --c=1 kept the strategy from holding.
	SerialControl bool `json:"serial_control"`

	// Uncontested is true only in a report that an earlier release saved. Such a result is now inconclusive.
	Uncontested bool `json:"uncontested,omitempty"`
	// Anonymous is true if no claim named its user.
	Anonymous bool `json:"anonymous,omitempty"`
	// EitherRefusal is true if no reply said sold out, so that already_claimed was read as either refusal.
	EitherRefusal bool `json:"either_refusal,omitempty"`

	Figures
	Evidence  Evidence                   `json:"evidence"`
	Witnesses map[scenarios.Rule]Witness `json:"witnesses"`
	// SuggestedFlags settles a doubt about what the replies mean, if that is why it is inconclusive.
	SuggestedFlags string       `json:"suggested_flags,omitempty"`
	Explain        string       `json:"explain"` // the command that shows how a built-in strategy breaks
	Errors         []ErrorGroup `json:"errors"`
	Replies        []Reply      `json:"replies"`
	CancelReplies  []Reply      `json:"cancel_replies,omitempty"` // granted if the cancel was done
	Steps          []Step       `json:"steps,omitempty"`          // of a journey
	Items          []Item       `json:"items,omitempty"`          // in alphabetical order
	Notes          []string     `json:"notes"`
	Histogram      Histogram    `json:"histogram"` // of granted and refused claims
	Rounds         []Round      `json:"rounds"`
}

// Round is one sale.
type Round struct {
	Sale    string           `json:"sale"`
	Status  scenarios.Status `json:"status"`
	Started time.Time        `json:"started,omitzero"`
	Figures
	Grants Curve `json:"grants"`

	// Histogram stays encoded, since a thousand open ones would fill memory.
	Histogram string `json:"histogram"`

	Timeline  []Slot     `json:"timeline,omitempty"`  // reports of earlier releases have none
	Intervals []Interval `json:"intervals,omitempty"` // of a sale of 2 s or more
	Restart   *Span      `json:"restart,omitempty"`   // while --fault=restart had the server down
}

// Curve is how many units had been granted, and not cancelled, at some times after a sale's start.
type Curve struct {
	Millis  []float64 `json:"ms"`
	Granted []int64   `json:"count"`
}

// Figures is what was counted and timed, in one sale or in several together.
type Figures struct {
	Claims       int64                       `json:"claims"`
	PeakInFlight int                         `json:"peak_in_flight"`
	Outcomes     map[scenarios.Outcome]int64 `json:"outcomes"`

	// Violations has nil for a rule that does not apply or could not be checked.
	Violations map[scenarios.Rule]*int64 `json:"violations"`

	Units *Units `json:"units,omitempty"` // nil without quantities and cancels

	Counter *int64  `json:"counter"` // the store's own, if it has one
	Seconds float64 `json:"seconds"`

	// These two cover granted and refused claims. Latency is nil if there were none.
	ClaimsPerSecond float64  `json:"claims_per_second"`
	Latency         *Latency `json:"latency_ms"`

	// In an open load, Latency runs from a claim's arrival and Service from its
	// sending. A closed load has neither of these.
	Service *Latency `json:"service_ms"`
	// CPULimited is true if seckill's own CPU held the load back, so that the latencies and the rate are partly its own.
	CPULimited bool `json:"cpu_limited,omitempty"`

	Pacing *Pacing `json:"pacing"`

	Injected *Injected `json:"injected"` // nil without faults and retries

	// DrainMS is how long a strategy's consumer went on after the last claim, and of
	// several sales the longest. It is nil without a consumer.
	DrainMS *float64 `json:"drain_ms"`

	// With workers, StartSkewMS is from the first one's release to the last one's, and
	// ClockBoundMS the most that two of their clocks can have differed. Of several
	// sales, each is the largest.
	StartSkewMS  *float64 `json:"start_skew_ms"`
	ClockBoundMS *float64 `json:"clock_bound_ms"`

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
	Round  int                `json:"round"` // counted from 1
	Item   string             `json:"item,omitempty"`
	User   string             `json:"user"`   // empty if no one user is concerned
	Claims []scenarios.Record `json:"claims"` // those that Detail names
	Nearby []scenarios.Record `json:"nearby"` // grants from the same moment
	Detail string             `json:"detail"`
}

// Reply is the claims to which a user's service or script gave one answer.
type Reply struct {
	Outcome scenarios.Outcome `json:"outcome"`
	Status  int               `json:"status"` // 0 from a script
	Text    string            `json:"text"`   // with * for what varies
	Count   int64             `json:"count"`
}

// Step is the requests that one step of a journey sent.
type Step struct {
	Name    string  `json:"name"` // as in "login 1" or "before 2"
	Sent    int64   `json:"sent"`
	Failed  int64   `json:"failed"`
	Latency Latency `json:"latency_ms"`
}

// ErrorGroup is the claims that ended with one outcome for one cause.
type ErrorGroup struct {
	Outcome scenarios.Outcome `json:"outcome"`
	Cause   string            `json:"cause"` // as the first of them put it
	Count   int64             `json:"count"`
}
