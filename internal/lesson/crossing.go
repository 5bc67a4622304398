package lesson

import (
	"fmt"

	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
	"seckill/internal/redact"
)

// answerLength is how much of a statement the answer quotes.
const answerLength = 280

// Crossing is a read whose replies to two claims agreed, since neither saw the other's write. Its steps count from 1.
type Crossing struct {
	Reads [2]int `json:"reads"`
	Write int    `json:"write"` // the first, which the other claim's read did not show

	Same      string `json:"same"`      // the part of the reply that mattered
	Otherwise string `json:"otherwise"` // that part, for a claim that comes after the other
}

func crossingOf(found explore.Crossing) Crossing {
	return Crossing{
		Reads: [2]int{found.Reads[0] + 1, found.Reads[1] + 1}, Write: found.Write + 1,
		Same: redact.Printable(found.Same), Otherwise: redact.Printable(found.Otherwise),
	}
}

// Answer names the queries behind what went wrong in a service. A line that begins with two spaces quotes one.
func (l *Lesson) Answer() []string {
	o := l.Shown
	var lines []string
	switch {
	case len(o.Crossings) > 0:
		lines = o.crossingWords()
	case l.subject.Own && len(o.Violations) > 0 && !l.subject.BreaksAlone:
		lines = []string{"Which queries crossed is not known: no read and write were shown to make the difference. The ordering breaks all the same."}
	}
	return append(lines, o.Deadlock.words()...)
}

func (o Ordering) crossingWords() []string {
	const longestReply = 120

	best := o.Crossings[0]
	first, second := o.Steps[best.Reads[0]-1], o.Steps[best.Reads[1]-1]
	lines := []string{
		"These crossed:",
		"  " + proxy.Shorten(first.Command, answerLength),
		"  " + proxy.Shorten(o.Steps[best.Write-1].Command, answerLength),
		fmt.Sprintf("Claims %d and %d both got %s, in steps %d and %d, so neither saw a write such as that of step %d. "+
			"A claim that comes after the other gets %s.",
			first.Claim, second.Claim, proxy.Shorten(best.Same, longestReply), best.Reads[0], best.Reads[1], best.Write,
			proxy.Shorten(best.Otherwise, longestReply)),
	}
	for _, other := range o.Crossings[1:] {
		lines = append(lines, fmt.Sprintf("Steps %d and %d also missed a write, that of step %d.", other.Reads[0], other.Reads[1], other.Write))
	}
	return lines
}
