package plan

import (
	"iter"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// takingTurns is how many users at a time share out their clicks, where those need not overlap.
const takingTurns = 4

// Manner is how a wave's claims go out.
type Manner int

// The manners.
const (
	Together Manner = iota
	AsRivals        // together, and as close as the target can make them
	OneAtATime
	OnSchedule
)

// Wave is claims that go out once those of the wave before have ended.
type Wave struct {
	Manner Manner
	Delay  time.Duration // comes before it, to let a busy service recover

	plan    *Plan
	openers int64
	firstID int64
	blocks  []block
}

// block is some clicks of each of a run of users. With users A, B and C, and three clicks each:
//
//	AAA BBB CCC   a width of 1, so that a user's clicks overlap
//	ABC ABC ABC   a width of 3, so that different users race
type block struct {
	firstUser, users   int64
	firstClick, clicks int64
	width              int64

	item     string
	quantity spec.Range
	role     scenarios.Role
	cancel   Cancel
}

func (b *block) size() int64 { return b.users * b.clicks }

func sizeOf(blocks []block) (claims int64) {
	for _, b := range blocks {
		claims += b.size()
	}
	return claims
}

// at says whose click the block's claim i is.
func (b *block) at(i int64) (user, click int64) {
	before := i / (b.width * b.clicks) * b.width
	width, offset := min(b.width, b.users-before), i-before*b.clicks
	return b.firstUser + before + offset%width, b.firstClick + offset/width
}

// lastWith is the last claim of the block that claim i should overlap.
func (b *block) lastWith(i int64, limitsUsers bool) int64 {
	switch {
	case b.role.IsCrowd():
		return b.size() - 1
	case b.width == 1 && limitsUsers:
		return i - i%b.clicks + b.clicks - 1
	}
	return i
}

// Claims yields the share's claims in the order that they go out.
func (w Wave) Claims() iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		for _, claim := range w.grouped() {
			if !yield(claim) {
				return
			}
		}
	}
}

// grouped yields the share's claims, each with the place in the wave of the last one that it should overlap.
func (w Wave) grouped() iter.Seq2[int64, Claim] {
	return func(yield func(int64, Claim) bool) {
		p := w.plan
		nameOf, limitsUsers := p.namer(), p.HasLimit()
		var before int64
		for _, b := range w.blocks {
			for i := range b.size() {
				user, click := b.at(i)
				if !p.Share.has(user, click, w.openers) {
					continue
				}
				id := w.firstID + before + i
				claim := scenarios.Claim{ID: id, User: nameOf(user), Item: b.item, Quantity: p.draw(b.quantity, id, user)}
				if !yield(before+b.lastWith(i, limitsUsers), Claim{Claim: claim, Role: b.role, Cancel: b.cancel}) {
					return
				}
			}
			before += b.size()
		}
	}
}

// Count is how many of the wave's claims the share has, or most if that is fewer.
func (w Wave) Count(most int) (count int) {
	for _, b := range w.blocks {
		for i := int64(0); i < b.size() && count < most; i++ {
			if user, click := b.at(i); w.plan.Share.has(user, click, w.openers) {
				count++
			}
		}
	}
	return count
}
