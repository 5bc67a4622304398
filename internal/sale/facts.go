package sale

import (
	"cmp"
	"time"

	"seckill/internal/check"
	"seckill/internal/guess"
	"seckill/internal/intercept/fault"
	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// Facts is what is known of a sale besides its claims. It is also the "seckill" field
// of a history's header, so its JSON may only grow.
type Facts struct {
	report.Subject
	report.Settings
	Server         string           `json:"server"`
	Embedded       bool             `json:"embedded"`
	Own            bool             `json:"own,omitempty"` // the user's code, even if it has a built-in strategy's name
	Allowed        []scenarios.Rule `json:"allowed"`
	MustBreak      bool             `json:"must_break"`
	Demanded       scenarios.Expect `json:"demanded,omitempty"` // by the user, of every strategy
	Journey        bool             `json:"journey,omitempty"`
	Unprepared     bool             `json:"unprepared"`
	Planned        bool             `json:"planned,omitempty"` // its claims went in waves that test each rule
	StockIsGuessed bool             `json:"stock_is_guessed,omitempty"`
	Default409     bool             `json:"default_409,omitempty"` // the user did not say which reply means already claimed
	Confirming     bool             `json:"confirming,omitempty"`  // it followed the rounds, with a small closed load of its own
	Seed           int64            `json:"seed"`
	Sale           string           `json:"sale"`
	Started        time.Time        `json:"started,omitzero"` // zero if the burst never began

	// The rest is filled in when the sale has ended.

	// Origin is when the load began on the records' clock, and Paused how long it then stood between waves.
	Origin time.Duration `json:"origin_ns,omitempty"`
	Paused time.Duration `json:"paused_ns,omitempty"`

	PeakInFlight int    `json:"peak_in_flight"`
	CPULimited   bool   `json:"cpu_limited,omitempty"` // by seckill itself
	Counter      *int64 `json:"counter"`
	Unaudited    string `json:"unaudited"` // why there is no audit, if that is by design
	Failure      string `json:"trouble"`   // why the set-up, the burst or the audit failed, if one did
	Interrupted  bool   `json:"interrupted"`

	Pacing   *load.Pacing   `json:"pacing,omitempty"`   // nil in a closed load
	Injected *fault.Tally   `json:"injected,omitempty"` // nil without faults and retries
	Outage   *load.Outage   `json:"outage,omitempty"`   // nil without a restart
	Drain    *time.Duration `json:"drain_ns,omitempty"` // nil without a consumer
	Timing   *Timing        `json:"timing,omitempty"`   // nil without workers, or if one was lost

	// Incomplete is true if claims may have been sent that no record tells of.
	Incomplete  bool               `json:"incomplete,omitempty"`
	Disturbance target.Disturbance `json:"doubt,omitzero"`

	Inspected *target.Inspection `json:"inspected,omitempty"` // nil unless the invariants were all run, or one was broken

	QueueLagged bool           `json:"queue_lagged,omitempty"` // the audit showed nothing of the queued claims between the waves
	Guess       *guess.Reading `json:"guess,omitempty"`        // nil unless another reading of the replies is kinder
	Confirmed   *Confirmation  `json:"confirmed,omitempty"`    // nil unless confirming sales followed it

	// Lookalikes is two users of a user's history who may be one.
	Lookalikes Lookalikes `json:"-"`
	// MayCancel is true of a user's history whose format has cancels.
	MayCancel bool `json:"-"`
}

// Confirmation is what the confirming sales that did not break came to.
type Confirmation struct {
	Sales    int64            `json:"sales"`
	Contests int64            `json:"contests"`
	Held     []scenarios.Rule `json:"held"`
}

// Lookalikes is two spellings that may name one user. The zero value is none.
type Lookalikes struct {
	First, Second string
	BothWon       bool
}

// Timing is how well the workers of a sale kept together.
type Timing struct {
	StartSkew  time.Duration `json:"start_skew_ns"`  // from the first one's release to the last one's
	ClockBound time.Duration `json:"clock_bound_ns"` // the most that two of their clocks can have differed
}

// FactsOf returns what is known of a job's sales before the first.
func FactsOf(run *spec.Run, job spec.Job) Facts {
	f := Facts{
		Subject:  report.Subject{Run: run.Name, Scenario: job.Scenario, Backend: job.Backend, Strategy: job.Strategy},
		Settings: settingsOf(run, job), Own: job.Own, Journey: job.Journey, Unprepared: job.Unprepared,
		Planned: !run.Faults.Has(scenarios.Pause), StockIsGuessed: job.StockIsGuessed,
		Default409: run.Service != nil && len(run.Service.Outcomes[scenarios.AlreadyClaimed]) == 0,
		Allowed:    run.Allow, MustBreak: run.Expect == scenarios.Racy, Demanded: run.Expect,
	}
	if run.Swept {
		f.Sweep = run.Concurrency
	}
	return f
}

// Terms is what the checker needs of the facts.
func (f Facts) Terms() check.Terms {
	return check.Terms{
		Rules:       spec.Rules{Scenario: f.Scenario, Stock: *cmp.Or(f.Stock, new(int64)), Rich: richOf(f.Settings)},
		Concurrency: f.Concurrency, Clicks: f.Clicks, MayCancel: f.MayCancel, ConflictMayBeSoldOut: f.Default409,
	}
}
