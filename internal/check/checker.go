package check

import (
	"math"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// never is later than any time in a history, and always is earlier.
const (
	never  = time.Duration(math.MaxInt64)
	always = time.Duration(math.MinInt64 / 2)
)

// Terms is what the checker knows before the first record.
type Terms struct {
	spec.Rules
	// Concurrency and Clicks are 0 if not known. A 1 in either rules out a kind
	// of overlap, which saves the memory of looking for it.
	Concurrency int
	Clicks      int64
	// MayCancel is true if cancels can come although the rules plan none, as in a user's history.
	MayCancel bool
	// ConflictMayBeSoldOut is true if already_claimed is only what a 409 usually means.
	ConflictMayBeSoldOut bool
}

// StockCanReturn is false if a sale that has sold out stays so.
func (s Terms) StockCanReturn() bool { return s.Cancels() || s.MayCancel }

// HasSecondCoupon reports whether a user could pass the limit without an oversell.
func (s Terms) HasSecondCoupon() bool {
	for _, stock := range s.Items {
		if stock > s.Allowance() {
			return true
		}
	}
	return !s.HasStock() || s.Items == nil && s.Stock > s.Allowance()
}

// Checker takes one sale's records as they arrive. It is not safe for concurrent use.
type Checker struct {
	sale     Terms
	outcomes Outcomes
	overlap  overlap

	shelves map[string]*shelf // by item
	last    *shelf            // of the last record
	cancels map[int64][]Cancel

	doubt time.Duration // how far apart two records' clocks may be
	mask  func(string) string
}

// New returns a checker for a sale of which only the rules are known.
func New(rules spec.Rules) *Checker { return NewUnder(Terms{Rules: rules}) }

// NewUnder returns a checker for one sale.
func NewUnder(sale Terms) *Checker {
	return &Checker{sale: sale, overlap: newOverlap(sale), shelves: map[string]*shelf{}, cancels: map[int64][]Cancel{}}
}

func (c *Checker) shelfOf(item string) *shelf {
	if c.last != nil && c.last.item == item {
		return c.last
	}
	if c.shelves[item] == nil {
		terms := c.sale
		terms.Rules = c.sale.Of(item)
		c.shelves[item] = newShelf(item, terms)
	}
	c.last = c.shelves[item]
	return c.last
}

// Add takes one record, and returns the outcome that it counts as: a grant that
// names a known order again is already_claimed.
func (c *Checker) Add(r scenarios.Record) scenarios.Outcome { return c.Take(&r) }

// Take is Add without a copy, for a burst. It does not keep the pointer.
func (c *Checker) Take(r *scenarios.Record) scenarios.Outcome {
	c.overlap.add(r)
	outcome := c.shelfOf(r.Item).add(r)
	c.outcomes[outcome]++
	return outcome
}

// AddCancel takes one click that asked to give a grant back.
func (c *Checker) AddCancel(click Cancel) { c.cancels[click.Of] = append(c.cancels[click.Of], click) }

// Merge adds what another checker took from its own part of the same sale.
func (c *Checker) Merge(other *Checker) { c.take(other.encode()) }

// Seal says that no more records will come. It lets go of what only they would need, to make room for the audit.
func (c *Checker) Seal() {
	for _, s := range c.shelves {
		s.packed.byHash = nil
	}
}

// Doubt says that the records come from clocks which may be this far apart. A
// refusal is then false only if it is too early by more.
func (c *Checker) Doubt(bound time.Duration) { c.doubt = bound }

// Mask gives it what hides secrets in a value that a witness quotes.
func (c *Checker) Mask(mask func(string) string) { c.mask = mask }

// Outcomes counts the records so far.
func (c *Checker) Outcomes() Outcomes { return c.outcomes }
