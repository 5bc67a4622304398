package load

import (
	"context"
	"slices"
	"strings"
	"time"

	"seckill/internal/check"
	"seckill/scenarios"
)

// Func makes one claim.
type Func func(context.Context, scenarios.Claim) (Answer, error)

// Answer is what a claim came to. Some of its fields are those of a scenarios.Record.
type Answer struct {
	Outcome      scenarios.Outcome
	MaybeApplied bool
	Kind         uint32
	GrantID      string
	Unique       string
	Withheld     int64 // the units that a grant did not give, of those asked for

	Arrived time.Time  // when its last reply did, before it was read; zero means when the claim returned
	Reply   *Reply     // nil unless the user's own code answered
	Names   []Name     // of a few grants
	Amounts []Amount   // of a grant that may have given fewer units than it was asked for
	Cancel  CancelFunc // nil unless it is a grant that can be given back
}

// Ended returns the claim that got the answer, without its times.
func (a *Answer) Ended(c scenarios.Claim) Ended {
	record := scenarios.Record{Claim: c, Outcome: a.Outcome, MaybeApplied: a.MaybeApplied, Kind: a.Kind, GrantID: a.GrantID, Unique: a.Unique}
	if a.Outcome == scenarios.Granted {
		record.Quantity, record.Withheld = c.Quantity-a.Withheld, a.Withheld
	}
	return Ended{Record: record, Reply: a.Reply, Names: a.Names, Amounts: a.Amounts, cancel: a.Cancel}
}

// Reply is what a user's service or script said. Replies of one kind may share it, so it must not be changed.
type Reply struct {
	Status int    // 0 from a script
	Text   string // its start, with secrets masked
	// Sampled is false once enough replies of its kind have been shown. Its Text is then the first one's.
	Sampled bool

	// Kind is the same for replies that differ only in data. Marks is what they all meet.
	Kind  uint32
	Marks []Mark
	// AlsoMet is a refusal whose condition the reply met too, or else Unknown.
	AlsoMet scenarios.Outcome
}

// Has reports whether one of its marks has that sense.
func (r *Reply) Has(sense Sense) bool {
	return slices.ContainsFunc(r.Marks, func(m Mark) bool { return m.Sense == sense })
}

// SaysNo reports whether it plainly turns a claim down. A field such as "success": true outweighs any words.
func (r *Reply) SaysNo() bool {
	isPlainYes := func(m Mark) bool { return m.Sense == Yes && strings.HasSuffix(m.Condition, "=true") }
	return (r.Has(No) || r.Has(Busy)) && !slices.ContainsFunc(r.Marks, isPlainYes)
}

// Mark is a condition that a reply meets, and that others may not.
type Mark struct {
	Field     string // tells it from the reply's other parts
	Value     string // empty if it is only that the field is there
	Condition string // as the flags take it
	Sense     Sense
	Telling   bool // its field is one that usually says how a request went
	Data      bool // its field has had too many values to be a code
}

// Sense is what a mark usually means.
type Sense uint8

// The senses.
const (
	Neutral Sense = iota
	Yes           // a code or a word for success
	Code          // some other code, which means no where others say Yes
	No
	Busy    // no for now
	Waiting // accepted, and not decided
)

// Name is a value in a grant's reply that may name its order.
type Name struct {
	Field  string
	Digest uint64
}

// Amount is a number in a grant's reply that may be the units that it gave.
type Amount struct {
	Field string
	Units int64
}

// Plain is the Func of a strategy, which has only an outcome to tell.
func Plain(claim func(context.Context, scenarios.Claim) (scenarios.Outcome, error)) Func {
	return func(ctx context.Context, c scenarios.Claim) (Answer, error) {
		outcome, err := claim(ctx, c)
		return Answer{Outcome: outcome}, err
	}
}

// Ended is a claim that has run its course.
type Ended struct {
	scenarios.Record
	Origin  time.Duration // when its load began, on the claims' clock
	Reply   *Reply
	Names   []Name
	Amounts []Amount
	Steps   []Step

	Cancels       []check.Cancel
	CancelAnswers []Answer // of those that got a reply
	CancelFailure error    // why none of them was done, or nil

	cancel CancelFunc
}
