package scenarios

import (
	"fmt"
	"slices"
	"time"
)

// Claim is one request for a coupon by one user.
type Claim struct {
	ID   int64  `json:"claim"` // unique within the sale
	User string `json:"user"`

	// Item is empty unless the sale's stock is by item.
	Item string `json:"item,omitempty"`
	// Quantity is 0 in a sale without quantities. Units reads it.
	Quantity int64 `json:"quantity,omitempty"`
}

// Units is how many the claim asks for.
func (c Claim) Units() int64 { return max(c.Quantity, 1) }

// Record is one line of a history: a claim, its outcome, and when it began and
// ended on the sale's monotonic clock.
type Record struct {
	Claim
	Start   time.Duration `json:"start_ns"`
	End     time.Duration `json:"end_ns"`
	Outcome Outcome       `json:"outcome"`

	// Withheld is the units that a grant did not give, of those asked for. Its Quantity is then what it gave.
	Withheld int64 `json:"withheld,omitempty"`

	// Reserved is true if a step may have set stock aside for the claim, as in a cart.
	Reserved bool `json:"reserved,omitempty"`

	// MaybeApplied is true of a shed claim whose reply does not rule out that it was granted.
	MaybeApplied bool `json:"-"`
	// Role is the claim's part in the tests that seckill planned.
	Role Role `json:"-"`
	// Kind numbers what its reply said, if the outcome is only what such a reply usually means. Otherwise it is 0.
	Kind uint32 `json:"-"`

	// Wait is how long before Start the claim was due, in an open load. It is part
	// of the latency, and has no bearing on the rules.
	Wait time.Duration `json:"wait_ns,omitempty"`

	// Lead is how long after Start the claim's last request was sent, if steps came
	// before it. Latency and overlap are that request's.
	Lead time.Duration `json:"lead_ns,omitempty"`
	// GrantID is the order that a granted reply named, if any. A user's records
	// that name the same one are a single grant.
	GrantID string `json:"-"`
	// Unique is what a grant must not share, such as its seat. Several are on a line each.
	Unique string `json:"-"`
}

// Asked is the units that the claim asked for.
func (r Record) Asked() int64 { return r.Units() + r.Withheld }

// Role is a claim's part in the tests that seckill plans.
type Role uint8

// The roles.
const (
	InLoad  Role = iota // it has no part of its own
	Alone               // it is sent while no other claim is in flight
	InCrowd             // it is one of those that are released together on the last coupon
	// InRestedCrowd is InCrowd once a rate limiter has had the time to recover. If it is shed, then a rival was in its way.
	InRestedCrowd
)

// IsCrowd reports whether it is either of those.
func (r Role) IsCrowd() bool { return r == InCrowd || r == InRestedCrowd }

// Outcome is how a claim ended. The zero value is Unknown, the only outcome
// that asserts nothing.
type Outcome uint8

// The outcomes.
const (
	Unknown        Outcome = iota // may have been applied
	Granted                       // the user got a coupon
	AlreadyClaimed                // refused: the user has one
	SoldOut                       // refused: none is left
	Shed                          // turned away undecided
	Failed                        // surely not applied
	Refused                       // refused, without saying which of the two reasons applies
	Queued                        // accepted, to be decided where only an audit can see
)

var outcomeNames = []string{"unknown", "granted", "already_claimed", "sold_out", "shed", "failed", "refused", "queued"}

// Outcomes returns every outcome.
func Outcomes() []Outcome {
	return []Outcome{Granted, AlreadyClaimed, SoldOut, Shed, Failed, Unknown, Refused, Queued}
}

// Decided reports whether the claim was granted or refused.
func (o Outcome) Decided() bool {
	return o == Granted || o == AlreadyClaimed || o == SoldOut || o == Refused
}

func (o Outcome) String() string {
	if int(o) >= len(outcomeNames) {
		return fmt.Sprintf("outcome(%d)", uint8(o))
	}
	return outcomeNames[o]
}

// MarshalText returns the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads an outcome's name.
func (o *Outcome) UnmarshalText(text []byte) error {
	i := slices.Index(outcomeNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not an outcome; use one of %v", text, Outcomes())
	}
	*o = Outcome(i)
	return nil
}
