package lesson

import (
	"fmt"

	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
	"seckill/internal/redact"
)

// Deadlock is claims whose statements waited for one another's locks.
type Deadlock struct {
	Statements []Statement `json:"statements"` // the one that the server failed is first
	Violation  bool        `json:"violation"`  // its customer got an error
}

// Statement is a command of one claim, counted from 1.
type Statement struct {
	Claim   int    `json:"claim"`
	Command string `json:"command"`
}

// deadlockOf returns nil for nil.
func (s Subject) deadlockOf(found *explore.Deadlock) *Deadlock {
	if found == nil {
		return nil
	}
	d := &Deadlock{Violation: found.Breaks()}
	for _, wait := range append([]explore.Wait{found.Loser}, found.Others...) {
		d.Statements = append(d.Statements, Statement{wait.Claim, redact.Printable(s.Tidy(wait.Text))})
	}
	return d
}

// words is empty for nil.
func (d *Deadlock) words() []string {
	if d == nil {
		return nil
	}
	lines := []string{"These deadlocked: each waited for a lock that another claim held."}
	for _, statement := range d.Statements {
		lines = append(lines, fmt.Sprintf("  claim %d: %s", statement.Claim, proxy.Shorten(statement.Command, answerLength)))
	}
	ending := "Its customer got no error, so that is no violation. To avoid it, take the strongest lock first, and in one order."
	if d.Violation {
		ending = "Its customer got an error. Take the strongest lock first, and in one order; or retry the transaction."
	}
	return append(lines, fmt.Sprintf("The server failed claim %d's statement. %s", d.Statements[0].Claim, ending))
}
