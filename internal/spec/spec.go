// Package spec is a run as plain data. Flags, configs and seckilltest all produce it,
// and a worker gets it as it is. It has been checked, and nothing in it is open.
package spec

import (
	"slices"
	"time"

	"seckill/scenarios"
)

// Suite is runs that end in one report.
type Suite struct {
	Runs    []*Run
	Seed    int64
	History string // a folder, or empty
}

// Run is strategies that share their settings.
type Run struct {
	Name  string // empty unless a config gives one
	Swept bool   // it is one concurrency of a sweep
	Jobs  []Job

	Load
	Rounds int
	Hunt   time.Duration // how long to hold small sales, in place of the rounds; or 0
	// VariesClicks is true of a hunt whose Clicks only say how many users its largest sale has.
	VariesClicks bool
	Settle       time.Duration // between the burst and the audit
	Confirm      Confirm
	Demands

	// Servers has the address of each store that the user gave.
	Servers    map[scenarios.Backend]string
	Keep       bool
	Durability Durability

	// At most one of these is set. With neither, the jobs are built-in strategies.
	Service *Service
	Script  *Script

	Fleet *Fleet // nil if this process sends the claims
	Names Names
}

// Confirm says when a few small sales follow the rounds, if nothing has broken.
type Confirm int

// The choices.
const (
	ConfirmNever      Confirm = iota // the sale cannot be reset
	ConfirmIfUntested                // only to test a rule that the rounds did not
	ConfirmAlways
)

// Job is one strategy to run, for all its rounds.
type Job struct {
	Scenario scenarios.Scenario
	Backend  scenarios.Backend
	Strategy string
	Expect   scenarios.Expect
	Note     string // for its result

	Own        bool // it is the user's own code
	InProcess  bool // which runs in seckill's own process
	Journey    bool // its claims come with steps, and each user has a session
	Unprepared bool // nobody sets its sales up, so they may be over before the first claim
	// StockIsGuessed is true if the stock is the default, and the set-up may well stock another number.
	StockIsGuessed bool

	Uses    []scenarios.Backend // its stores, the one that decides first
	Shared  bool                // its claims share connections
	Durable bool                // Run.Durability is about its store
	Locks   bool                // it takes a lock that lasts for Load.LockTTL

	// Named is false for a strategy that came in with all the others. Required is true
	// if the user asked for its backend, rather than for whichever are available.
	Named, Required bool
}

// AnyUses reports whether one of the jobs needs that store.
func AnyUses(jobs []Job, store scenarios.Backend) bool {
	return slices.ContainsFunc(jobs, func(job Job) bool { return slices.Contains(job.Uses, store) })
}

// Demands is what a run asks of its results.
type Demands struct {
	Expect     scenarios.Expect // empty leaves it to each job
	Allow      []scenarios.Rule
	Thresholds []Threshold
}

// Threshold is a limit on one figure of a result.
type Threshold struct {
	Text   string // as in "p99<50ms"
	Figure string // as it is named there
	Limit  float64
	Equal  bool // the limit itself passes
}

// Durability is how much a throwaway server saves.
type Durability string

// The durabilities.
const (
	NoDurability Durability = "none"
	EverySecond  Durability = "everysec"
	Always       Durability = "always"
)

// Rules returns what a job's sales must keep to.
func (r *Run) Rules(job Job) Rules {
	return Rules{Scenario: job.Scenario, Stock: r.Stock, Rich: r.Rich}
}

// Sale returns a job's sale with that id.
func (r *Run) Sale(job Job, id string) scenarios.Sale {
	return scenarios.Sale{ID: id, Scenario: job.Scenario, Stock: r.Stock, LockTTL: r.LockTTL}
}
