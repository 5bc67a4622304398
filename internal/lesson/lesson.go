// Package lesson is the result of `seckill explain`, and its renderers.
package lesson

import (
	"encoding/json"
	"io"
	"strings"

	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/explore/proxied"
	"seckill/internal/judge"
	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
	"seckill/scenarios/mongosale"
	"seckill/scenarios/redissale"
	"seckill/scenarios/sqlsale"
)

// Lesson is what the orderings of one tiny sale showed.
type Lesson struct {
	Schema int `json:"schema"`
	catalogue.Entry
	Server    string   `json:"server"`
	Embedded  bool     `json:"embedded"`
	Claimants []string `json:"claimants"`
	Stock     *int64   `json:"stock"`

	Faults  []scenarios.Fault `json:"faults"` // each ordering of a search has one of these, or none
	Retries int               `json:"retries"`

	Status scenarios.Status `json:"status"`
	Reason string           `json:"reason,omitempty"` // why it is inconclusive

	Headline   string                 `json:"headline"`
	Orderings  int                    `json:"orderings"`
	Broken     int                    `json:"broken"`
	Exhaustive bool                   `json:"exhaustive"`
	Partial    bool                   `json:"partial"`             // it was interrupted
	Rules      map[scenarios.Rule]int `json:"rules"`               // how many orderings broke each
	Deadlocks  int                    `json:"deadlocks,omitempty"` // how many orderings had one
	Notes      []string               `json:"notes"`

	Shown   Ordering `json:"shown"`
	Command string   `json:"command"` // replays it

	Burst *Burst `json:"burst"` // nil unless one was run, for a race that no ordering can show

	File   string           `json:"file"`
	Source string           `json:"source"`
	Fix    *catalogue.Entry `json:"fix"` // nil for a safe strategy, or if there is none

	FixFile   string `json:"fix_file,omitempty"`
	FixSource string `json:"fix_source,omitempty"`

	subject    Subject
	facts      judge.Explanation
	hiddenStep string
}

// Subject is the tiny sale that a lesson is about.
type Subject struct {
	catalogue.Entry
	Rules spec.Rules
	Users []string

	Faults  []scenarios.Fault
	Retries int

	// Own is true of a user's service. That BreaksAlone if it needs no overlap to.
	Own, BreaksAlone bool
	OwnCommand       string // the command that explains that service
	Unreached        proxied.Unreached

	// Chosen is true if the user gave the one ordering.
	Chosen bool
	// ServerFlag ends each command that the lesson suggests.
	ServerFlag string
	// Tidy makes a command or a reply read the same in every run.
	Tidy func(string) string
}

// WithoutSaleID is the Tidy of a built-in strategy.
func WithoutSaleID(sale scenarios.Sale) func(string) string {
	return strings.NewReplacer(redissale.Prefix(sale), "", mongosale.Prefix(sale), "", sqlsale.Prefix(sale), "", sale.ID, "S").Replace
}

// Ordering is one order of the claims' commands.
type Ordering struct {
	Title      string                    `json:"title"`
	Order      []int                     `json:"order"`
	Steps      []Step                    `json:"steps"`
	Issued     *int64                    `json:"issued"` // by the audit; nil without one
	Counter    *int64                    `json:"counter"`
	Violations map[scenarios.Rule]string `json:"violations"` // each with its witness
	Crossings  []Crossing                `json:"crossings,omitempty"`
	Deadlock   *Deadlock                 `json:"deadlock,omitempty"`
}

// Step is one command of one claim, counted from 1.
type Step struct {
	Claim   int                `json:"claim"`
	Command string             `json:"command"`
	Reply   string             `json:"reply"`
	Fault   scenarios.Fault    `json:"fault"`   // strikes once the server has run it, or is empty
	Outcome *scenarios.Outcome `json:"outcome"` // nil until the claim ends
	Wrong   string             `json:"wrong"`   // the rule that is broken here, and how

	Blocked bool `json:"blocked,omitempty"` // no reply comes, until a later step
	Woke    bool `json:"woke,omitempty"`    // this is that step
	Stalled bool `json:"stalled,omitempty"` // after it, the claim waits inside the service
	Folded  int  `json:"folded,omitempty"`  // how many commands follow it whose place makes no difference

	FoldedCommands []FoldedCommand `json:"folded_commands,omitempty"`

	gist  string // of a service's reply
	isOwn bool
}

// FoldedCommand is one that is no step.
type FoldedCommand struct {
	Command string `json:"command"`
	Reply   string `json:"reply"`
}

func (s Subject) orderingOf(p *explore.Ordering) Ordering {
	o := Ordering{Violations: map[scenarios.Rule]string{}, Deadlock: s.deadlockOf(p.Deadlock)}
	if p.Audit != nil {
		o.Issued, o.Counter = &p.Audit.Issued, p.Audit.Counter
	}
	for _, step := range p.Steps {
		o.Order = append(o.Order, step.Claim)
		o.Steps = append(o.Steps, s.stepOf(step))
	}

	for i, rule := range p.Broken() {
		v := p.Verdict.Rules[rule]
		o.Violations[rule] = v.Detail
		if i > 0 {
			continue
		}
		at := len(o.Steps) - 1 // only the audit shows it
		if len(v.Claims) > 0 {
			at = p.LastStepOf(v.Claims[0])
		}
		if rule == scenarios.DoubleGrants || rule == scenarios.SharedGrants {
			for _, claim := range v.Claims {
				at = max(at, p.LastStepOf(claim))
			}
		}
		o.Steps[at].Wrong = ruleWords(rule) + ": " + v.Detail
	}
	for _, found := range p.Crossings {
		o.Crossings = append(o.Crossings, crossingOf(found))
	}
	return o
}

func (s Subject) stepOf(step *explore.Step) Step {
	shown := Step{
		Claim: step.Claim, Fault: step.Fault, Outcome: step.Outcome,
		Command: redact.Printable(s.Tidy(step.Text)), Reply: redact.Printable(s.Tidy(step.Reply)),
		Blocked: step.Blocked, Woke: step.Woke, Stalled: step.Stalled, Folded: step.Folded,
		gist: redact.Printable(step.Gist), isOwn: s.Own,
	}
	for _, aside := range step.Asides {
		shown.FoldedCommands = append(shown.FoldedCommands, FoldedCommand{redact.Printable(aside.Text), redact.Printable(aside.Reply)})
	}
	return shown
}

// New makes the lesson of a survey.
func New(s Subject, survey explore.Summary) *Lesson {
	l := &Lesson{
		Schema: 1, Entry: s.Entry, Claimants: s.Users, Stock: s.Rules.StockOrNil(),
		Orderings: survey.Orderings, Broken: survey.Broken, Rules: survey.Rules, Deadlocks: survey.Deadlocks,
		Exhaustive: !s.Chosen && survey.Exhaustive() && s.Unreached == proxied.Unreached{}, Partial: survey.Interrupted,
		Faults: append([]scenarios.Fault{}, s.Faults...), Retries: s.Retries,
		Shown: s.orderingOf(survey.Shown), subject: s,
	}
	l.facts.Broken = survey.Broken
	if s.Own {
		l.facts.Unsettled, l.facts.Shallow = survey.Unsettled, survey.Shallow
		l.facts.Unordered, l.facts.StepHidden = s.Unreached.Writes, s.Unreached.Step != ""
		l.hiddenStep = s.Unreached.Step
	} else {
		l.File, l.Source = source(s.Lesson.GoType)
	}
	if s.Expect == scenarios.Racy {
		l.Fix = s.fix()
	}
	if l.Fix != nil {
		l.FixFile, l.FixSource = source(l.Fix.Lesson.GoType)
	}
	l.word(survey)
	l.judge()
	return l
}

// fix returns the strategy to use in place of a racy one, or nil if its server has none that survives the faults.
func (s Subject) fix() *catalogue.Entry {
	name := "atomic"
	if s.Needs.Mongo {
		name = "write-behind"
	} else if s.Retries > 0 && s.Faults != nil {
		name = "idempotent"
	}
	fix, found := catalogue.Find(s.Scenario, s.Backend, name)
	if !found {
		return nil
	}
	return &fix
}

// JSON writes the whole lesson.
func JSON(w io.Writer, l *Lesson) error {
	encoder := json.NewEncoder(redact.Escaping(w))
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(l)
}
