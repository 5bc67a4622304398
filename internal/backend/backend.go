// Package backend connects strategies to servers. It owns what a strategy must
// not care about: where the server comes from, how the driver is set so that it
// resends nothing, and having every connection open before the clock starts.
package backend

import (
	"context"
	"errors"
	"time"

	"seckill/internal/redact"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

const (
	// reachLimit bounds finding out that a server cannot be reached.
	reachLimit = 3 * time.Second

	// adminLimit bounds one command of a set-up, audit or clean-up.
	adminLimit = 30 * time.Second

	// openers is how many connections are opened at a time.
	openers = 32
)

// ErrNotInstalled means that no URL was given and there is no server to start.
var ErrNotInstalled = errors.New("mongod is not on PATH; install MongoDB or give --mongo=URL")

// Backend is a server that sales can be held on, one at a time.
type Backend interface {
	// Join opens the connections for a sale. It leaves the store untouched.
	Join(ctx context.Context, entry catalogue.Entry, sale scenarios.Sale) (*Sale, error)

	// Ping reports whether the server still answers.
	Ping(ctx context.Context) error

	// Close ends the connections, and the server if it is a throwaway one.
	Close()
}

// Info describes an open backend.
type Info struct {
	Server     string // its name and version
	Embedded   bool
	Throwaway  bool
	Standalone bool // a MongoDB without transactions
}

// Load is what the bursts will ask of a backend.
type Load struct {
	Clients   int           // claims in flight
	Timeout   time.Duration // per claim
	Dedicated bool          // a Redis connection for each client
}

// Sale is a strategy joined to one sale. Claims have connections of their own,
// so the audit and the clean-up still work after they are cut.
type Sale struct {
	Setup  func(context.Context) error
	Claim  func(context.Context, scenarios.Claim) (scenarios.Outcome, error)
	Audit  func(context.Context) (scenarios.Audit, error)
	Remove func(context.Context) error

	// Cut ends the claims in flight, whether or not they heed their context.
	Cut func()

	Connections string // "shared" or "dedicated"
	Data        string // where the sale's data is
}

func joined(entry catalogue.Entry, sale scenarios.Sale, admin, load catalogue.Stores) *Sale {
	owner := entry.Join(admin, sale)
	return &Sale{Setup: owner.Setup, Audit: owner.Audit, Claim: entry.Join(load, sale).Claim, Connections: "dedicated"}
}

// without returns err with the password masked; a server may echo one.
func without(password string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(redact.Secrets(err.Error(), password))
}
