package intercept

import "strings"

// Commit is writes that a server has made final. The zero value is none.
type Commit struct {
	// Shape is the same for commits whose writes differ only in their values.
	Shape string
	// Certain is false if the server did not say that anything changed, as with a script or a function.
	Certain bool
}

// shapeLimit bounds the shape of a long transaction, in bytes.
const shapeLimit = 4096

// Plus returns the writes of both.
func (c Commit) Plus(later Commit) Commit {
	c.Certain = c.Certain || later.Certain
	if len(c.Shape) < shapeLimit && !strings.Contains(c.Shape, later.Shape) {
		c.Shape += later.Shape + "\n"
	}
	return c
}

// ProxyGate sees one command of a service, whose claim is not known.
type ProxyGate interface {
	// Before returns when the command may go to the server.
	Before()
	// After returns when the reply may go to the service, or reports that it is lost.
	After(Commit) (lost bool)
}

// Gates makes the gate of a command. One that stores may change data, and does more than take a lock.
type Gates func(stores bool) ProxyGate
