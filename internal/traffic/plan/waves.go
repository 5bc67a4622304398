package plan

import (
	"iter"
	"time"

	"seckill/scenarios"
)

const (
	// mostWaves bounds those that run the stock down. Each takes a good part of what is left.
	mostWaves = 100
	// firstDelay follows a wave that was all shed. Each further one is four times as long.
	firstDelay = 20 * time.Millisecond
	// restFor comes before a test, once claims have been shed. It outlasts a limit or a debounce of one second.
	restFor = 1100 * time.Millisecond

	closedCrowd = 64
	openCrowd   = 4 // more would bend the schedule
)

// Standing is how a sale stands while no claim is in flight.
type Standing struct {
	Taken map[string]int64 // the units of each item that are gone
	Shed  int64            // claims, so far
}

// Pause is called between two waves. It reports false if the sale must end there.
type Pause func() (Standing, bool)

// Waves yields a sale's claims, in the order that puts its rules to the test:
//
//  1. A few users open, and then click again alone.
//  2. The stock is run down to its last coupon.
//  3. One claim asks for more than is left, and a crowd is released on what is.
//  4. The remaining claims follow.
//
// An open load pauses only after the first of these. From there on it presumes that the service is correct.
func (p Plan) Waves(pause Pause) iter.Seq[Wave] {
	return func(yield func(Wave) bool) {
		s := &sale{Plan: &p, lots: p.lots(), pause: pause, yield: yield, pausing: !p.OneWave}
		s.next = Wave{plan: &p, openers: p.openers()}

		together, alone := s.lots[0].opening(s.next.openers)
		s.send(together, AsRivals)
		s.send(alone, OneAtATime)

		s.pausing = s.pausing && p.Schedule == nil
		if p.HasStock() {
			s.sellOut()
		}
		for _, l := range s.lots {
			s.next.blocks = append(s.next.blocks, l.rest()...)
		}
		if p.Schedule != nil {
			s.next.Manner = OnSchedule
		}
		if !s.over && (len(s.next.blocks) > 0 || p.Schedule != nil) {
			yield(s.next)
		}
	}
}

// sale is a plan on its way through its waves.
type sale struct {
	*Plan
	lots  []*lot
	pause Pause
	yield func(Wave) bool

	next    Wave
	pausing bool // without pauses, the claims gather in the last wave
	over    bool
	shed    int64
}

// send makes the blocks a wave, and learns what they took.
func (s *sale) send(blocks []block, manner Manner) {
	s.next.blocks = append(s.next.blocks, blocks...)
	if len(blocks) == 0 || s.over {
		return
	}
	if !s.pausing {
		for _, l := range s.lots {
			l.learn(l.taken+l.expected, false)
		}
		return
	}

	s.next.Manner = manner
	s.restBeforeATest()
	wave := s.next
	s.next = Wave{plan: wave.plan, openers: wave.openers, firstID: wave.firstID + sizeOf(wave.blocks)}
	if !s.yield(wave) || s.next.firstID == s.Claims && s.Schedule == nil {
		s.over = true
		return
	}

	standing, goOn := s.pause()
	for _, l := range s.lots {
		l.learn(standing.Taken[l.item], standing.Shed > s.shed)
		s.next.Delay = max(s.next.Delay, l.delay())
	}
	s.over, s.shed = !goOn, standing.Shed
}

// restBeforeATest keeps a rate limiter from shedding the claims that make it.
func (s *sale) restBeforeATest() {
	wave := &s.next
	isRested := wave.firstID == 0 && !s.Follows
	if s.shed > 0 && !s.Hurried && wave.blocks[0].role != scenarios.InLoad {
		wave.Delay, isRested = max(wave.Delay, restFor), true
	}
	for i, b := range wave.blocks {
		if b.role == scenarios.InCrowd && isRested {
			wave.blocks[i].role = scenarios.InRestedCrowd
		}
	}
}

// sellOut takes all the items through each step together.
func (s *sale) sellOut() {
	crowd := int64(closedCrowd)
	if s.Schedule != nil {
		crowd = openCrowd
	}
	crowd = max(crowd, 2*s.Share.Workers) // each can then race for the coupon on its own

	for range mostWaves {
		blocks := s.fromEachLot(func(l *lot) []block { return l.runDown(s.pausing) })
		if blocks == nil {
			blocks = s.fromEachLot((*lot).askTooMuch)
		}
		manner := Together
		if blocks == nil {
			blocks, manner = s.fromEachLot(func(l *lot) []block { return l.crowd(crowd) }), AsRivals
		}
		if blocks == nil || s.over {
			return
		}
		s.send(blocks, manner)
	}
}

func (s *sale) fromEachLot(claims func(*lot) []block) (blocks []block) {
	for _, l := range s.lots {
		if !l.stuck {
			blocks = append(blocks, claims(l)...)
		}
	}
	return blocks
}
