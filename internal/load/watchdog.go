package load

import (
	"errors"
	"time"
)

// patience is how long a failing server may go without answering any claim.
const patience = 2 * time.Second

// ErrNoAnswers is why a burst stopped whose claims had all turned to errors.
var ErrNoAnswers = errors.New("the server stopped answering")

// watchdog ends a burst whose server is gone. Silence alone is not enough, since
// a slow claim is owed its timeout, and nor is an error, since a dropped
// connection may come back: it takes both.
type watchdog struct {
	bite       func(error)
	lastAnswer time.Duration
	timer      *time.Timer
}

func (w *watchdog) observe(at time.Duration, err error) {
	switch {
	case err == nil:
		w.lastAnswer = at
		w.rest()
	case w.timer == nil:
		// Even after a long silence, claims that end with this one get a moment.
		wait := max(patience-(at-w.lastAnswer), patience/4)
		w.timer = time.AfterFunc(wait, func() { w.bite(ErrNoAnswers) })
	}
}

func (w *watchdog) rest() {
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
}
