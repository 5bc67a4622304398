// Package store is what seckill needs of a kind of server. Each kind has a folder
// below, which owns what a strategy must not care about: where the server comes
// from, how the driver is set so that it resends nothing, and having every
// connection open before the clock starts. The package drivers lists them.
package store

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

const (
	// AdminLimit bounds one command of a set-up, audit or clean-up.
	AdminLimit = 30 * time.Second
	// AdminConns leaves one connection for a ping or an audit while a consumer waits on another.
	AdminConns = 2
	// WorkerConns is the most that a worker opens to one server, besides one for each client.
	WorkerConns = 16
)

// ErrNotInstalled means that no address was given and there is no server to start.
var ErrNotInstalled = errors.New("is not on PATH")

// Driver is one kind of server. Its flag, its variable and its masking all come from here.
type Driver struct {
	Name  scenarios.Backend
	Title string // as in a sentence
	Help  string // of its flag

	Program   string // the throwaway server on PATH, or empty if seckill starts none
	Imitation string // the embedded one, or empty
	Remedy    string // what to do to get a real server

	// OnRequest is true if a run uses it only when it is named, or has an address.
	OnRequest bool
	// Explainable is true if explain can hold its commands, and so order them.
	Explainable bool
	// Durable is true if its throwaway server takes a spec.Durability, and otherwise saves nothing.
	Durable bool
	// Shares reports whether claims share connections, given whether dedicated ones are wanted.
	Shares func(dedicated bool) bool

	// Check says what is wrong with an address, without quoting a password.
	Check func(address string) error
	// Open connects to an address. If that is empty it starts a server, or the imitation.
	Open func(ctx context.Context, address string, load Load) (Store, Info, error)
}

// IsEmbedded reports whether an address asks for the imitation.
func IsEmbedded(address string) bool { return strings.EqualFold(address, "embedded") }

// Installed reports whether seckill can start a real server of this kind.
func (d Driver) Installed() bool {
	_, err := exec.LookPath(d.Program)
	return err == nil
}

// Store is an open server. ClientsFor and Close must not be called concurrently.
type Store interface {
	// ClientsFor makes the clients for a sale, and leaves the server's data untouched.
	// Dedicated asks for a connection for each client, whatever the Load says.
	ClientsFor(ctx context.Context, sale scenarios.Sale, dedicated bool) (*SaleClients, error)
	// Ping reports whether the server still answers.
	Ping(ctx context.Context) error
	// Close ends the connections, and the server if it is a throwaway one.
	Close()
}

// Info describes an open store.
type Info struct {
	Server     string // its name and version
	Embedded   bool
	Throwaway  bool
	Address    string // of a throwaway server
	Standalone bool   // it has no transactions
	Pool       int    // how many connections the claims share, if the server has no room for one each; or 0
}

// Load is what the bursts will ask of a store.
type Load struct {
	Clients   int           // claims in flight
	Timeout   time.Duration // per claim
	Dedicated bool          // a connection for each client
	// Others is how many connections other processes will open to a throwaway server.
	Others int
	// Workers is how many processes will send the claims in this one's place, with WorkersClients among them.
	Workers, WorkersClients int
	// Pool is the most connections that this process's claims may open, or 0 to ask the server.
	Pool int
	// Gated lets an intercept.Gate hold the claims' commands. It needs Dedicated.
	Gated bool
	// Ordered is true if explain will ask the server which connection waits for which.
	Ordered    bool
	Durability spec.Durability // of a throwaway server
	// ManySales keeps each sale's connections open when the next is joined.
	ManySales bool
}

// SaleClients is what one sale uses of a store. Claims have connections of
// their own, so the audit and the clean-up still work after those are cut.
type SaleClients struct {
	Claims, Admin Client

	Prefix string // of the sale's keys, collections or topics
	Data   string // where those are, in words

	Warm func(context.Context) error // opens the claims' connections
	Cut  func()                      // ends the claims in flight
	// IgnoresDeadlines is true if a claim's command can outlast its context.
	IgnoresDeadlines bool

	// The rest may be nil.

	// Restart kills a throwaway server and starts it again. Ping then shows when the claims' client has got over it.
	Restart, Ping func(context.Context) error
	// IsTransient reports whether an error will pass by itself, as during an election.
	IsTransient func(error) bool
	// Watch begins to watch a server that others may use too.
	Watch func(context.Context) LossCheck
}

// Client is one way in to a server.
type Client struct {
	// Native is the driver's own client. Only the catalogue, which has the strategies, knows its type.
	Native  any
	Address string // of the server, as a command outside seckill would be given it
	// Commands is nil unless the server speaks Redis's protocol.
	Commands Commands
}

// LossCheck says what a server has done to its own data since it was first watched,
// and what to do about that. It returns "" if the server tells of nothing.
type LossCheck func(context.Context) string
