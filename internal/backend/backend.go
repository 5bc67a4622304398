// Package backend connects strategies to servers. It owns what a strategy must
// not care about: where the server comes from, how the driver is set so that it
// resends nothing, and having every connection open before the clock starts.
package backend

import (
	"context"
	"errors"
	"time"

	"seckill/internal/load"
	"seckill/internal/redact"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

const (
	// ReachLimit bounds finding out that a server cannot be reached.
	ReachLimit = 3 * time.Second

	// adminLimit bounds one command of a set-up, audit or clean-up.
	adminLimit = 30 * time.Second

	// Openers is how many connections are opened at a time.
	Openers = 32
)

// ErrNotInstalled means that no URL was given and there is no server to start.
var ErrNotInstalled = errors.New("mongod is not on PATH; install MongoDB or give --mongo=URL")

// ErrNoAudit is an audit's way to say that there is nothing to read, by design.
var ErrNoAudit = errors.New("there is no audit")

// BadInput is a mistake in one of the user's files that only a set-up can find.
type BadInput struct{ Err error }

func (b BadInput) Error() string { return b.Err.Error() }

// Backend is a server that sales can be held on. Its methods take turns.
type Backend interface {
	// Join makes the clients for a sale. It leaves the store untouched.
	Join(ctx context.Context, entry catalogue.Entry, sale scenarios.Sale) (*Sale, error)

	// Ping reports whether the server still answers.
	Ping(ctx context.Context) error

	// Close ends the connections, and the server if it is a throwaway one.
	Close()
}

// Servers is where the stores are. For one that is nil, seckill starts its own.
type Servers struct {
	Redis *RedisURL
	Mongo *MongoURL
}

// Open connects to one of the stores.
func (s Servers) Open(ctx context.Context, name scenarios.Backend, load Load) (Backend, Info, error) {
	if name == scenarios.Mongo {
		return openMongo(ctx, s.Mongo, load)
	}
	return openRedis(ctx, s.Redis, load)
}

// Info describes an open backend.
type Info struct {
	Server     string // its name and version
	Embedded   bool
	Throwaway  bool
	Standalone bool // a MongoDB without transactions

	// AuditedApart is true if the audit works even when the server is gone.
	AuditedApart bool
}

// Offers says why a strategy cannot run on the backend, or nothing.
func (i Info) Offers(entry catalogue.Entry) error {
	if entry.Needs.ReplicaSet && i.Standalone {
		return errors.New(entry.Name + " needs a replica set, and this MongoDB is standalone")
	}
	return nil
}

// Load is what the bursts will ask of a backend.
type Load struct {
	Clients   int           // claims in flight
	Timeout   time.Duration // per claim
	Dedicated bool          // a Redis connection for each client

	Sales, Claims, Clicks int64

	// Gated lets a seam.Gate hold the claims' commands. It needs Dedicated.
	Gated bool

	// Together keeps each sale's connections open when the next is joined.
	Together bool
}

// Users is how many users one sale has.
func (l Load) Users() int64 { return (l.Claims + l.Clicks - 1) / l.Clicks }

// Sale is a strategy joined to one sale. Claims have connections of their own,
// so the audit and the clean-up still work after they are cut.
type Sale struct {
	Setup  func(context.Context) error
	Warm   func(context.Context) error // opens the claims' connections
	Claim  load.Func
	Audit  func(context.Context) (scenarios.Audit, error)
	Remove func(context.Context) error
	empty  func(context.Context) error

	// Cut ends the claims in flight, whether or not they heed their context.
	Cut func()

	// User names the sale's users once it is set up. If nil, the plan does.
	User func(i int64) string

	// Mask hides the sale's secrets in a reply. It may be nil.
	Mask func(string) string

	Data string // where the sale's data is
}

// Reset makes a strategy's sale as it was before its first claim.
func (s *Sale) Reset(ctx context.Context) error {
	if err := s.empty(ctx); err != nil {
		return err
	}
	return s.Setup(ctx)
}

// script is a strategy of the user's own, with replies to show and its own keys.
type script interface {
	Answer(context.Context, scenarios.Claim) (load.Answer, error)
	Remove(context.Context) error
}

func joined(entry catalogue.Entry, sale scenarios.Sale, admin, claims catalogue.Stores, remove func(context.Context) error) *Sale {
	owner, claimer := entry.Join(admin, sale), entry.Join(claims, sale)
	s := &Sale{
		// A set-up that was abandoned could still land, after the clean-up.
		Setup: func(ctx context.Context) error { return owner.Setup(context.WithoutCancel(ctx)) },
		Audit: owner.Audit, Claim: load.Plain(claimer.Claim), Remove: remove, empty: remove,
	}
	if own, ok := owner.(script); ok {
		s.Claim, s.Remove = claimer.(script).Answer, own.Remove
	}
	return s
}

// without returns err with the password masked; a server may echo one.
func without(password string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(redact.Secrets(err.Error(), password))
}
