// Package target is what the claims are aimed at. Each kind has a folder below:
// the built-in strategies, a user's HTTP service and a user's Lua script.
package target

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"

	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/scenarios"
)

// Opener returns a run's target, and touches no server. The load is this process's share.
type Opener func(run *spec.Run, load store.Load, out console.Console) (*Target, error)

// Target holds the sales of one run. Its functions take turns.
type Target struct {
	// Reach gets ready for a job, or says why that cannot be run. Jobs come in the run's order.
	Reach func(context.Context, spec.Job) (Info, error)
	// Join opens a session on one of that job's sales, and leaves the sale's data untouched.
	Join  func(context.Context, spec.Job, scenarios.Sale) (*Session, error)
	Close func()

	Servers *Servers // nil unless seckill connects to the stores itself
}

// Servers is the stores of a run.
type Servers struct {
	// Start gets them all ready at once, and says which are lacking. Workers do not call it.
	Start func(context.Context)
	// Offer returns what workers need to find them, and what withdraws it once they have accepted.
	Offer  func(context.Context) (offer Offer, withdraw func())
	Accept func(context.Context, Offer) error
}

// Offer is what a target hands to its workers.
type Offer struct {
	Addresses map[scenarios.Backend]string // of the servers that it started

	// Proofs names a sale on each server that has granted one coupon. A worker
	// that does not find it has the address of some other server or database.
	Proofs map[scenarios.Backend]string

	// Pools is how many connections each worker may open to a server that has too few for all the clients.
	Pools map[scenarios.Backend]int
}

// NewID names a sale. It owes nothing to the seed, so that two runs at once never share one.
func NewID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// Info describes what a job runs on.
type Info struct {
	Server    string // its name and version, or its address
	Embedded  bool
	Throwaway bool
}

// Optional is why a job cannot be run, if the run can pass without it.
type Optional struct{ error }

// Unless returns err, as an Optional one unless the job is required.
func Unless(required bool, err error) error {
	if required {
		return err
	}
	return Optional{err}
}

// ErrNoAudit is an audit's way to say that there is nothing to read, by design.
var ErrNoAudit = errors.New("there is no audit")

// ErrStrangers comes with an audit that is sound only if the sale was over beforehand.
// Far likelier it lists another column, or another sale, than every coupon gone astray.
var ErrStrangers = errors.New("none of its holders is a user of this sale; " +
	"list them as {{user}} spells them, or print only the number")

// ErrNoCommand is why a proxy that no claim goes through is of no use.
var ErrNoCommand = errors.New("no command of a claim came through the proxy; point the service at the port of --proxy in place of its database's")

// Unreadable is the error of an audit whose command succeeded, and printed something that is no audit.
type Unreadable struct{ error }

// CannotRead marks an error as Unreadable.
func CannotRead(err error) error { return Unreadable{err} }

// ErrBlank comes with an audit of nothing. It may as well have looked in the wrong place, so it accuses nobody.
var ErrBlank = errors.New("it printed nothing, nil or NULL, though there were grants; " +
	"check where it looks, or have it print 0 if they are really gone")

// ErrLoneNumber comes with a count that is also the name of a user.
var ErrLoneNumber = errors.New(`it printed one number, which could be the count or the only holder; ` +
	`print {"issued": N} or {"holders": [...]}`)
