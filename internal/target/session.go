package target

import (
	"context"
	"errors"

	"seckill/internal/intercept"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Session is this process's part in one sale. NewSession makes one whose other
// functions do nothing, and a target replaces those that it needs.
type Session struct {
	// Claim is called concurrently.
	Claim load.Func
	Audit func(context.Context) (scenarios.Audit, error)
	// AuditIsCommand is true if the audit is what a user's command prints.
	AuditIsCommand bool
	// Inspect runs the user's invariants.
	Inspect func(context.Context) (Inspection, error)
	// MayWriteLate is true if the store can still change after the last reply.
	MayWriteLate bool

	// Setup makes the sale, and Reset makes it as it was before its first claim.
	Setup, Reset func(context.Context) error
	// Watch begins to watch a sale that is set up. What it returns is called after the audit.
	Watch func(context.Context) func(context.Context) Disturbance
	// Warm opens the claims' connections.
	Warm func(context.Context) error
	// Ping returns an error if claims can no longer be answered.
	Ping func(context.Context) error
	// Restart kills the server that decides, and returns when the sale takes claims again.
	Restart func(context.Context) error
	// Cut ends the claims in flight, whether or not they heed their context.
	Cut func()
	// Close ends what the session began in this process.
	Close func()
	// Remove deletes the sale's data, and says so if it cannot.
	Remove func(context.Context)

	// Mask hides the sale's secrets in a reply.
	Mask func(text string) string
	// Trace has each request and its reply shown as they pass.
	Trace func(show func(Exchange))

	// Enter takes a user of a race through the before steps. It is nil unless the run is one.
	Enter func(context.Context, scenarios.Claim) (*Actor, error)

	Journey    load.Journey
	Background scenarios.Background // the work that the sale leaves to a consumer, or nil
	Users      *Users               // nil if the plan numbers them
	Server     *Server              // nil if the audit is the user's own
	Proxy      *Proxy               // nil unless a service's commands pass one
}

// NewSession returns a session that can only claim and audit.
func NewSession(claim load.Func, audit func(context.Context) (scenarios.Audit, error)) *Session {
	nothing := func(context.Context) error { return nil }
	s := &Session{
		Claim: claim, Audit: audit, Setup: nothing, Warm: nothing, Ping: nothing,
		Cut: func() {}, Close: func() {}, Remove: func(context.Context) {}, Trace: func(func(Exchange)) {},
	}
	s.Inspect = func(context.Context) (Inspection, error) { return Inspection{}, nil }
	s.Reset = func(ctx context.Context) error { return s.Setup(ctx) }
	s.Restart = func(context.Context) error { return errors.New("this target has no server that seckill can restart") }
	s.Mask = func(text string) string { return text }
	s.Watch = func(context.Context) func(context.Context) Disturbance {
		return func(context.Context) Disturbance { return Disturbance{} }
	}
	return s
}

// Users is a target's own, once the sale is set up. A worker imports what the run exports.
type Users struct {
	Name   func(i int64) string
	Export func() ([]byte, error)
	Import func([]byte) error
}

// Server takes the claims, and is where the audit is read. Once it is found to be gone, the target holds no more sales there.
type Server struct {
	Answers func(context.Context) error
	GiveUp  func(cause error)
}

// Proxy stands between a service and its databases.
type Proxy struct {
	// Strike has each command go through a gate. The end of that says what the user must change, if anything.
	Strike func(intercept.Gates) (end func() error)
	// MaskCommand is Mask for a command, which may hold only a part of a secret.
	MaskCommand func(text string) string
}

// Inspection is how many lines the invariants printed, and the first of them.
type Inspection struct {
	Lines int64  `json:"lines"`
	First string `json:"first"` // as in "invariant 2 printed '7'"
}

// Disturbance is why correct code could have broken some rules in a sale. The zero value is none.
type Disturbance struct {
	Cause string           `json:"cause"`
	Rules []scenarios.Rule `json:"rules"`
}

// Or returns the first of the two that is not none.
func (d Disturbance) Or(other Disturbance) Disturbance {
	if d.Cause == "" {
		return other
	}
	return d
}

// Exchange is one request and its reply, with secrets masked.
type Exchange struct {
	Name    string // of its step, or "claim" or "poll"
	Request string
	Reply   string // empty if there was none

	Met bool // the reply met a condition that the user gave
}
