// Package seam holds a claim's commands at the drivers' own hooks, so that the
// strategies run unchanged. The gate travels in the claim's context; a command
// without one goes straight through.
package seam

import "context"

// Gate sees one claim's commands, on that claim's goroutine.
type Gate interface {
	// Before returns when the next command may go.
	Before()

	// After takes that command and its reply, as a person would write them.
	After(command, reply string)
}

type key struct{}

// With returns a context whose commands pass the gate.
func With(ctx context.Context, gate Gate) context.Context { return context.WithValue(ctx, key{}, gate) }

func gateOf(ctx context.Context) Gate {
	gate, _ := ctx.Value(key{}).(Gate)
	return gate
}
