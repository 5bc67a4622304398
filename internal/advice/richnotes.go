package advice

import (
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/report"
	"seckill/scenarios"
)

// richNotes names the items that went untested, and any rule that the sale seems to have and was not given.
func (s subject) richNotes() (notes []string) {
	res, found := s.res, s.Found
	if unsold := neverSoldOut(res.Items); unsold != "" && found.Outcomes[scenarios.Queued] == 0 {
		notes = append(notes, s.Sprintf("%s never sold out, so no oversell could show there; raise {claims} or lower {stock}.", unsold))
	}
	if !s.Own || res.Status != scenarios.Broken {
		return notes
	}

	seemsShort := found.Violations[scenarios.Undersells].Count+found.Violations[scenarios.FalseRefusals].Count > 0
	if res.Cancel != nil && seemsShort {
		notes = append(notes, "A cancel counted as done on a 2xx, or on its done condition. That must mean that the stock is back by then.")
	}
	if res.Retries > 0 && seemsShort {
		notes = append(notes, "A claim that was resent may have been granted twice; give it an idempotency key, such as {{uuid}}.")
	}
	// No limit explains an oversell, and the race behind one can give most winners the same number too.
	if found.LikelyLimit > 0 && found.Violations[scenarios.Oversells].Count == 0 {
		notes = append(notes, s.Sprintf("Most winners hold %d, and none more. If that is what the sale allows, give {limit}=%[1]d.", found.LikelyLimit))
	}
	if s.mayGrantInPart() {
		notes = append(notes, "Each grant counted as all the units that it asked for. If the service may give fewer, give --granted-units or an --audit.")
	}
	if each := s.likelyQuantity(); each > 0 {
		notes = append(notes, s.Sprintf("The counts are as if each grant took %d units. If it does, give {quantity}=%[1]d, "+
			"and put {{quantity}} where the claim has that number.", each))
	}
	return notes
}

// mayGrantInPart is true if a service's replies add up to too much, and there is no audit to bear that out.
func (s subject) mayGrantInPart() bool {
	found := s.Found.Violations
	_, isAudited := found[scenarios.LostGrants]
	isTooMuch := found[scenarios.Oversells].Count+found[scenarios.DoubleGrants].Count > 0
	return s.res.Backend == scenarios.HTTP && len(s.res.Replies) > 0 && s.Quantity != nil && !s.GrantedUnits && isTooMuch && !isAudited
}

func neverSoldOut(items []report.Item) string {
	const mostNamed = 5
	var names []string
	for _, item := range items {
		if item.Stock != nil && !item.SoldOut {
			names = append(names, item.Name)
		}
	}
	switch {
	case names == nil:
		return ""
	case len(names) == 1:
		return "Item " + names[0]
	case len(names) > mostNamed:
		names = append(names[:mostNamed-1], humanize.Comma(int64(len(names)-mostNamed+1))+" more")
	}
	return "Items " + english.WordSeries(names, "and")
}

// likelyQuantity is the units that each grant would have to take to explain what the audit
// counts, or the stock that seems to be left. It is 0 if no number does.
func (s subject) likelyQuantity() int64 {
	found := s.Found
	granted := found.Outcomes[scenarios.Granted]
	if s.Quantity != nil || granted == 0 {
		return 0
	}
	if phantom, audited := found.Violations[scenarios.PhantomGrants]; audited {
		if phantom.Count == 0 || phantom.Count%granted != 0 {
			return 0
		}
		return 1 + phantom.Count/granted
	}

	left := found.Violations[scenarios.Undersells].Count
	each := (granted + left) / granted
	if remainder := (granted + left) % granted; each < 2 || remainder >= each*int64(s.Sales) {
		return 0
	}
	return each
}
