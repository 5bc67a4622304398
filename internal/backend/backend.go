// Package backend connects strategies to servers. It owns what a strategy must
// not care about: where the server comes from, how the driver is set so that it
// resends nothing, and having every connection open before the clock starts.
package backend

import (
	"context"
	"errors"
	"slices"
	"time"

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

	// adminConns leaves one connection for a ping or an audit while a consumer waits on another.
	adminConns = 2

	// WorkerConns is the most that a worker opens to one Redis, besides one for each client.
	WorkerConns = 2*adminConns + sharedConns
)

// ErrNotInstalled means that no URL was given and there is no server to start.
var ErrNotInstalled = errors.New("mongod is not on PATH; install MongoDB or give --mongo=URL")

// ErrNoAudit is an audit's way to say that there is nothing to read, by design.
var ErrNoAudit = errors.New("there is no audit")

// ErrStrangers comes with an audit that is sound only if the sale was over beforehand.
// Far likelier it lists another column, or another sale, than every coupon gone astray.
var ErrStrangers = errors.New("none of its holders is a user of this sale; list them as {{user}} spells them, or print only the number")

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
	Kafka *KafkaBrokers
}

// Given reports whether the user said where a store is.
func (s Servers) Given(name scenarios.Backend) bool {
	return map[scenarios.Backend]bool{scenarios.Redis: s.Redis != nil, scenarios.Mongo: s.Mongo != nil, scenarios.Kafka: s.Kafka != nil}[name]
}

// Starts reports whether seckill would start the store, or an imitation of it.
func (s Servers) Starts(name scenarios.Backend) bool {
	return !s.Given(name) || name == scenarios.Redis && s.Redis.Embedded || name == scenarios.Kafka && len(*s.Kafka) == 0
}

// Open connects to one of the stores.
func (s Servers) Open(ctx context.Context, name scenarios.Backend, load Load) (_ Backend, info Info, err error) {
	var opened store
	switch name {
	case scenarios.Mongo:
		opened, info, err = openMongo(ctx, s.Mongo, load)
	case scenarios.Kafka:
		opened, info, err = openKafka(ctx, s.Kafka, load)
	default:
		opened, info, err = openRedis(ctx, s.Redis, load)
	}
	if err != nil {
		return nil, Info{}, err
	}
	return stores{opened}, info, nil
}

// OpenFor connects to what one strategy uses, if that offers it.
func (s Servers) OpenFor(ctx context.Context, entry catalogue.Entry, load Load) (Backend, Info, error) {
	opened, info, err := s.Open(ctx, entry.Backend, load)
	if err != nil {
		return nil, info, err
	}
	if err = info.Offers(entry); err == nil && entry.Needs.Mongo {
		records, about, unusable := s.Open(ctx, scenarios.Mongo, load)
		if err = unusable; err == nil {
			opened, info = Pair(opened, records), info.With(about)
		}
	}
	if err != nil {
		opened.Close()
		return nil, info, err
	}
	return opened, info, nil
}

// Pair makes one backend of two that Open returned. Closing it closes both.
func Pair(decides, records Backend) Backend { return slices.Concat(decides.(stores), records.(stores)) }

// Info describes an open backend.
type Info struct {
	Server     string // its name and version
	Embedded   bool
	Throwaway  bool
	URL        string // of a throwaway server
	Standalone bool   // a MongoDB without transactions

	// AuditedApart is true if the audit works even when the server is gone.
	AuditedApart bool
}

// With describes a Pair whose second store is other.
func (i Info) With(other Info) Info {
	i.Server, i.Throwaway = i.Server+" + "+other.Server, i.Throwaway && other.Throwaway
	return i
}

// Offers says why a strategy cannot run on the backend, or nothing.
func (i Info) Offers(entry catalogue.Entry) error {
	if entry.Needs.ReplicaSet && i.Standalone {
		return errors.New(entry.Name + " needs a replica set, and this MongoDB is standalone")
	}
	return nil
}

// Durability is how much a throwaway Redis saves.
type Durability string

// The durabilities. The last two are Redis's appendfsync.
const (
	NoDurability Durability = "none"
	EverySecond  Durability = "everysec"
	Always       Durability = "always"
)

// Load is what the bursts will ask of a backend.
type Load struct {
	Clients   int           // claims in flight
	Timeout   time.Duration // per claim
	Dedicated bool          // a Redis connection for each client

	// Others is how many connections other processes will open to a throwaway server.
	Others int

	Sales, Claims, Clicks int64

	// Gated lets a seam.Gate hold the claims' commands. It needs Dedicated.
	Gated bool

	Durability Durability // of a throwaway Redis

	// Together keeps each sale's connections open when the next is joined.
	Together bool
}

// Users is how many users one sale has.
func (l Load) Users() int64 { return (l.Claims + l.Clicks - 1) / l.Clicks }

// without returns err with the password masked; a server may echo one.
func without(password string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(redact.Secrets(err.Error(), password))
}
