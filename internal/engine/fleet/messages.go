package fleet

import (
	"time"

	"seckill/internal/check"
	"seckill/internal/intercept/fault"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

// protocol must be raised with any change to a ticket or a message.
const protocol = 8

// order has one of its fields set. Each but Resume and Stop gets an answer from every worker.
type order struct {
	Opening    *Opening
	Assignment *Assignment
	Start      instant
	Resume     *resume
	Stop       bool
}

// resume ends a pause between two waves, once every worker has reached it.
type resume struct {
	plan.Standing
	At instant
}

// Opening is the first order.
type Opening struct {
	Run   spec.Run // with the servers' addresses as the workers reach them
	Offer target.Offer
}

// Assignment is the order to join a sale that has been set up, and warm up for it.
type Assignment struct {
	Sale    string
	Job     spec.Job
	Seed    int64
	Round   int    // counted from 0
	Users   []byte // from target.Users
	Records bool   // each claim's record is wanted too
}

// post is a worker's sign of life, with whatever it has to hand in.
type post struct {
	Worker, Number int
	Part           *Part
	LoggedIn       int64 // users, since its last post
	Answer         *answer
	Paused         bool // it has handed in a wave, and waits for the others
	Leaving        bool // it got a signal to stop, and this is its last post
}

// Part is the claims that have ended since a worker's last post.
type Part struct {
	Tally   sale.Tally
	Records []scenarios.Record
	Cancels []check.Cancel
	LastEnd time.Duration

	// Named is the grants that name an order, and is not in the tally. Only the
	// whole sale shows which of them repeat another.
	Named []load.Ended
}

type answer struct {
	Failure    string
	ServerGone bool

	ClockBound time.Duration // how far its clock can be from the rendezvous's
	Stats      load.Stats    // without Stopped
	Injected   *fault.Tally
}
