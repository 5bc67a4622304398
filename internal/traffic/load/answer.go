package load

import (
	"context"
	"strings"

	"seckill/internal/check"
	"seckill/scenarios"
)

// Func makes one claim.
type Func func(context.Context, scenarios.Claim) (Answer, error)

// Answer is what a claim came to.
type Answer struct {
	Outcome scenarios.Outcome
	GrantID string
	Unique  string
	Reply   *Reply     // nil unless the user's own code answered
	Cancel  CancelFunc // nil unless it is a grant that can be given back
}

// Record is that of a claim which got the answer, without its times.
func (a Answer) Record(c scenarios.Claim) scenarios.Record {
	return scenarios.Record{Claim: c, Outcome: a.Outcome, GrantID: a.GrantID, Unique: a.Unique}
}

// Reply is the start of what a user's service or script said.
type Reply struct {
	Status int // 0 from a script
	Text   string
	// AlsoMet is a refusal whose condition the reply met too, or else Unknown.
	AlsoMet scenarios.Outcome
}

// Excerpt keeps enough of a reply to tell it from others.
func Excerpt(status int, text string) *Reply {
	const enough = 1024
	if len(text) > enough {
		text = strings.Clone(text[:enough])
	}
	return &Reply{Status: status, Text: text}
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
	Reply *Reply
	Steps []Step

	Cancels       []check.Cancel
	CancelFailure error // why none of them was done, or nil

	cancel CancelFunc
}
