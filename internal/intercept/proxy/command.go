// Package proxy stands between a user's service and its databases. It reads their
// commands and replies, and lets a Handler hold them. It knows nothing of claims.
package proxy

import "seckill/internal/intercept"

// Command is one request that a server answers. The log-in exchange, pings, and preparing
// or closing a statement are none: they always pass, and no Handler hears of them.
type Command struct {
	// Connection tells one client connection from another, over all of a proxy's routes.
	Connection int64
	// Transaction is the same for the commands of one transaction, from its Begin to its End, and 0 outside one.
	Transaction int64
	Kind        Kind

	// Text is the command as a person would write it, with its values, on one line. It has no password.
	Text string
	// Shape is the same for commands that differ only in their values.
	Shape string

	// Changes is the tables or collections that a Write changes. It is nil if they cannot be told.
	Changes []string
	// Mentions has every table or collection that the command names, and may have other words too. It is nil if they cannot be told.
	Mentions []string
	// Picks tells which rows SQL is about. For each of its queries, and each OR in one, it has the values that columns must equal.
	// An empty one stands for any row. It is nil for a plain INSERT, which Adds, and for all that is not SQL.
	Picks []string
	Adds  bool
	// Undoes is true of a rollback to a savepoint.
	Undoes bool
	// Queued is true if the server only keeps the command until its transaction's End, as after a MULTI.
	Queued bool
	// Stores is true of a Write that may change data, and does more than take a lock or reset the session.
	Stores bool
}

// Kind is what a command does.
type Kind int

// The kinds.
const (
	Read  Kind = iota // changes nothing, and takes no lock
	Write             // may change data or take a lock; so is any command that is not understood
	Begin             // opens a transaction or sets an option of the session, and touches no data
	End               // commits a transaction, or rolls it back
)

// Reply is what the server answered.
type Reply struct {
	Text   string // on one line
	Fields []Field
	Failed bool
	// Deadlock is true if the server failed the command to end one.
	Deadlock bool
	// Commit is the writes that became final with it: its own, or those of its transaction.
	Commit intercept.Commit
}

// Handler is told of each command as soon as it has arrived, even if earlier ones of its connection
// are still held. It must not block. It returns nil to let the command pass.
type Handler func(Command) Ticket

// Ticket holds one command. A connection's commands reach the server, and their
// replies the client, in the order in which they came.
type Ticket interface {
	// Send returns when the command may go to the server.
	Send()
	// Answer returns when the reply may go to the client. If it returns false, the connection is cut instead.
	Answer(Reply) (deliver bool)
	// Abandon is called, once, if the connection ends before Answer is. Send may be waiting then, and must return.
	Abandon()
}
