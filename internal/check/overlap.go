package check

import (
	"cmp"
	"slices"
	"time"

	"seckill/scenarios"
)

type span struct {
	User       string
	Start, End time.Duration
}

// overlap finds out whether any two decided claims ran at the same time, and
// whether two of one user's did. Records come in any order, so it collects
// spans, searches them each time their number has doubled, and lets them go
// once it has its answers: in a real burst, within the first few hundred.
type overlap struct {
	wantClaims, wantClicks bool
	claims, clicks         bool
	spans                  []span
	searchAt               int
}

func newOverlap(sale Sale) overlap {
	concurrent := sale.Concurrency != 1
	return overlap{
		wantClaims: concurrent,
		wantClicks: concurrent && sale.Clicks != 1 && sale.Scenario.LimitsUsers(),
		searchAt:   64,
	}
}

func (o *overlap) answered() bool {
	return (o.claims || !o.wantClaims) && (o.clicks || !o.wantClicks)
}

func (o *overlap) add(s span) {
	if o.answered() {
		return
	}
	if o.spans = append(o.spans, s); len(o.spans) >= o.searchAt {
		o.search()
	}
}

func (o *overlap) merge(other overlap) {
	o.claims = o.claims || other.claims
	o.clicks = o.clicks || other.clicks
	for _, s := range other.spans {
		o.add(s)
	}
}

func (o *overlap) search() {
	slices.SortFunc(o.spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	// Until the first overlap, the span before is also the one that ends last.
	previousEnd := map[string]time.Duration{}
	for i, s := range o.spans {
		o.claims = o.claims || i > 0 && s.Start < o.spans[i-1].End
		if o.wantClicks {
			end, ok := previousEnd[s.User]
			o.clicks = o.clicks || ok && s.Start < end
			previousEnd[s.User] = s.End
		}
	}
	o.searchAt = 2 * len(o.spans)
	if o.answered() {
		o.spans = nil
	}
}

// mostlyOverlap reports whether half of the records, or more, began while another
// ran. It takes them in order of start.
func mostlyOverlap(records []scenarios.Record) bool {
	var joined int
	var busyUntil time.Duration
	for i, r := range records {
		if i > 0 && r.Start < busyUntil {
			joined++
		}
		busyUntil = max(busyUntil, r.End)
	}
	return 2*joined >= len(records)
}
