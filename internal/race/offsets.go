package race

import (
	"math/rand/v2"
	"slices"
	"time"

	"seckill/internal/spec"
)

// aim is how a try's offset was chosen.
type aim int

const (
	atOnce     aim = iota
	anywhere       // at which the two still overlap
	atFlip         // at which the result flips from one order's to the other's
	beforeFlip     // by a margin, to see that the flip stays where it is
	afterFlip
)

// offsets chooses how long after the first participant the second begins.
type offsets struct {
	random      *rand.Rand
	least, most time.Duration
	aims        []aim // in turn
	sent        int

	// needsFlip is true if one participant takes so much longer that an overlap proves little.
	needsFlip bool
	quicker   time.Duration // what the other takes

	// The search for the flip steps towards it, by half as far each time that it passes it.
	flip, step time.Duration
	lastWinner int
	streak     int

	recent           [2][]time.Duration // the last offsets at which each side won
	near             [2]int64           // tries that a side won close to one that the other did
	probes, surprise int
}

func newOffsets(participants spec.Pair, serial [][]*trial, random *rand.Rand) *offsets {
	var took [2][]time.Duration
	for _, t := range slices.Concat(serial...) {
		first := t.turns[0] // the second may only have been refused
		took[first.side] = append(took[first.side], first.end.Sub(first.start))
	}
	if participants.IsTwice() {
		took[1] = took[0]
	}
	a, b := median(took[0]), median(took[1])
	o := &offsets{random: random, least: -b, most: a, quicker: min(a, b), aims: []aim{atOnce, anywhere, atFlip, anywhere}}

	slower := participants[0]
	if b > a {
		slower = participants[1]
	}
	switch {
	case participants[0].Wait > 0:
		o.least, o.quicker = 0, b
	case participants[1].Wait > 0:
		o.most, o.quicker = 0, a
	}
	o.needsFlip = participants.HasWait() || !slower.IsRequest() && max(a, b) > 4*o.quicker && max(a, b) > o.margin()
	if o.needsFlip {
		o.aims = []aim{atFlip}
	}
	o.flip, o.step = (o.least+o.most)/2, (o.most-o.least)/4
	return o
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// closeBy is how near two tries must be for one of them to have met a race that lies between.
func (o *offsets) closeBy() time.Duration { return max(o.quicker, 2*time.Millisecond) }

// margin is how far the flip may move from sale to sale.
func (o *offsets) margin() time.Duration {
	return max(4*o.quicker, (o.most-o.least)/20, 20*time.Millisecond)
}

func (o *offsets) next() (time.Duration, aim) {
	chosen := o.aims[o.sent%len(o.aims)]
	o.sent++
	switch chosen {
	case atOnce:
		return 0, chosen
	case beforeFlip:
		return max(o.flip-o.margin(), o.least), chosen
	case afterFlip:
		return min(o.flip+o.margin(), o.most), chosen
	case atFlip:
		if o.streak > 0 || o.sent <= len(o.aims) { // the search has begun, or is yet to
			return o.flip, chosen
		}
	case anywhere:
	}
	end := o.most
	if o.most == 0 || o.least < 0 && o.random.IntN(2) == 0 {
		end = o.least
	}
	share := o.random.Float64()
	if !o.needsFlip { // most races are between the beginnings of the two
		share *= share
	}
	return time.Duration(share * float64(end)), chosen
}

// note takes the side that went first in a try. It reports whether the try was close to one that the other side won.
func (o *offsets) note(chosen aim, offset time.Duration, winner int) (isNear bool) {
	const remembered = 4
	switch chosen {
	case atFlip:
		o.stepTowards(winner)
	case beforeFlip, afterFlip:
		o.probes++
		if (winner == 0) != (chosen == afterFlip) {
			o.surprise++
		}
	case atOnce, anywhere:
	}

	isNear = slices.ContainsFunc(o.recent[1-winner], func(other time.Duration) bool { return (offset - other).Abs() <= o.closeBy() })
	o.recent[winner] = append(o.recent[winner][max(len(o.recent[winner])-remembered, 0):], offset)
	if isNear {
		o.near[winner]++
	}
	if isNear && o.needsFlip {
		o.aims = []aim{atFlip, atFlip, beforeFlip, atFlip, atFlip, afterFlip}
	}
	return isNear
}

// stepTowards has the side that lost begin earlier. After some steps one way it lengthens them, since the flip may have moved.
func (o *offsets) stepTowards(winner int) {
	const longStreak = 4
	if winner != o.lastWinner {
		o.streak = 0
	}
	o.lastWinner = winner
	o.streak++
	if o.streak > longStreak {
		o.step = min(4*o.step, (o.most-o.least)/2)
	}
	if winner == 0 {
		o.flip = max(o.flip-o.step, o.least)
	} else {
		o.flip = min(o.flip+o.step, o.most)
	}
	o.step = max(o.step/2, o.closeBy()/8)
}

// isPinned reports whether there were tries close to both sides of the flip, and it stayed where it was.
func (o *offsets) isPinned() bool {
	const fewestProbes = 2
	return o.near[0] > 0 && o.near[1] > 0 && o.probes >= fewestProbes && 4*o.surprise <= o.probes
}

// isBestAim reports whether a try with that aim is as likely to meet a race as any.
func (o *offsets) isBestAim(chosen aim) bool {
	if o.needsFlip {
		return chosen == atFlip && o.near != [2]int64{}
	}
	return chosen == atOnce
}
