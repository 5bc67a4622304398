package check

import (
	"bytes"
	"encoding/gob"
	"maps"
	"slices"

	"seckill/scenarios"
)

// encoded is what Merge needs of another checker, which may be in another process.
type encoded struct {
	Sale                               Terms
	ClaimsOverlapped, ClicksOverlapped bool
	Spans                              []span
	Winners                            contestedWinners
	Shelves                            []encodedShelf
	Cancels                            []Cancel
}

type encodedShelf struct {
	Item              string
	Outcomes          Outcomes
	Demand, Conflicts demand

	Grants, Unknown, Unexplained, Planned []scenarios.Record
	Named                                 map[order][]scenarios.Record
	SoldOut                               refusals
	Reserved                              reservations
}

func (c *Checker) encode() encoded {
	e := encoded{
		Sale: c.sale, ClaimsOverlapped: c.overlap.claims, ClicksOverlapped: c.overlap.clicks, Spans: c.overlap.spans,
		Winners: c.overlap.winners, Cancels: slices.Concat(slices.Collect(maps.Values(c.cancels))...),
	}
	for _, s := range c.shelves {
		shelf := encodedShelf{
			Item: s.item, Outcomes: s.outcomes, Demand: s.demand, Conflicts: s.conflicts, Planned: s.planned, Unknown: s.unknown, Named: s.named,
			Unexplained: slices.Concat(slices.Collect(maps.Values(s.unexplained))...), SoldOut: s.soldOut, Reserved: s.reserved,
		}
		for _, r := range s.grants {
			shelf.Grants = append(shelf.Grants, s.earliest(r))
		}
		shelf.Grants = slices.AppendSeq(shelf.Grants, s.packed.all())
		e.Shelves = append(e.Shelves, shelf)
	}
	return e
}

func (c *Checker) take(e encoded) {
	c.overlap.claims = c.overlap.claims || e.ClaimsOverlapped
	c.overlap.clicks = c.overlap.clicks || e.ClicksOverlapped
	for _, s := range e.Spans {
		c.overlap.addSpan(s)
	}
	c.overlap.winners.Count += e.Winners.Count
	for _, s := range e.Winners.Recent {
		c.overlap.winners.add(s)
	}
	for _, click := range e.Cancels {
		c.AddCancel(click)
	}
	for _, other := range e.Shelves {
		c.outcomes.add(c.shelfOf(other.Item).take(other))
	}
}

// take returns the outcomes that the other's claims count as.
func (s *shelf) take(other encodedShelf) Outcomes {
	s.demand.merge(other.Demand, &s.sale)
	s.conflicts.merge(other.Conflicts, &s.sale)
	s.planned = append(s.planned, other.Planned...)
	s.reserved.merge(other.Reserved, s.sale.Stock)
	s.unknown = append(s.unknown, other.Unknown...)
	for key, replies := range other.Named {
		s.named[key] = append(s.named[key], replies...)
	}

	for _, r := range other.Grants {
		other.Outcomes[scenarios.Granted]--
		other.Outcomes[s.addGrant(&r)]++
	}
	for _, r := range other.Unexplained {
		s.addRefusal(&r)
	}
	for r := range other.SoldOut.each(s.item) {
		s.addSoldOut(&r)
	}
	s.outcomes.add(other.Outcomes)
	return other.Outcomes
}

// MarshalBinary encodes a checker that has not finished.
func (c *Checker) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(c.encode())
	return data.Bytes(), err
}

// UnmarshalBinary decodes one.
func (c *Checker) UnmarshalBinary(data []byte) error {
	var e encoded
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&e); err != nil {
		return err
	}
	*c = *NewUnder(e.Sale)
	c.take(e)
	return nil
}
