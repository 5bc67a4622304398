package check

import (
	"encoding/binary"
	"iter"
	"time"
)

// times is a list that stores each time as its distance from the one before:
// about two bytes in a burst. A sale that never sells out lists every refusal.
type times struct {
	Steps []byte
	Last  time.Duration
}

func (t *times) add(at time.Duration) {
	t.Steps, t.Last = binary.AppendVarint(t.Steps, int64(at-t.Last)), at
}

func (t *times) all() iter.Seq[time.Duration] {
	return func(yield func(time.Duration) bool) {
		var at time.Duration
		for rest := t.Steps; len(rest) > 0; {
			step, size := binary.Varint(rest)
			if at, rest = at+time.Duration(step), rest[size:]; !yield(at) {
				return
			}
		}
	}
}
