package guess

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"seckill/internal/check"
	"seckill/scenarios"
)

// Whether two 2xx to one user are two grants.

var likeAnOrder = regexp.MustCompile(`(?i)order|location|(id|no|number|ref|reference)$`)

// mayBeSameOrder looks for a field that some user got twice with one value, and that no two users share.
func mayBeSameOrder(s Sale, _ check.Findings) *Doubt {
	isGrant := map[int64]bool{}
	for _, sample := range s.Samples {
		isGrant[sample.Claim] = false
	}
	for r := range s.Checker.Grants() {
		if _, isSampled := isGrant[r.ID]; isSampled {
			isGrant[r.ID] = true
		}
	}

	fields := map[string]*orders{}
	for _, sample := range s.Samples {
		for _, name := range sample.Names {
			if isGrant[sample.Claim] {
				fields[name.Field] = fields[name.Field].with(sample, name.Digest)
			}
		}
	}

	var best string
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		o := fields[field]
		namesOrders := o.repeats > 0 && !o.shared && (len(o.firstOf) > 1 || likeAnOrder.MatchString(field))
		if namesOrders && (best == "" || likeAnOrder.MatchString(field) && !likeAnOrder.MatchString(best)) {
			best = field
		}
	}
	if best == "" {
		return nil
	}
	return &Doubt{About: SameOrder, IfSo: []Flag{{"grant-id", best}}, apply: fields[best].name}
}

// orders is the values of one field in the sampled grants.
type orders struct {
	ofClaim map[int64]uint64
	firstOf map[string]uint64 // each user's
	owners  map[uint64]string
	repeats int
	shared  bool // by two users
}

func (o *orders) with(grant Sample, value uint64) *orders {
	if o == nil {
		o = &orders{ofClaim: map[int64]uint64{}, firstOf: map[string]uint64{}, owners: map[uint64]string{}}
	}
	if owner, isKnown := o.owners[value]; isKnown {
		o.repeats++
		o.shared = o.shared || owner != grant.User
	}
	if _, isKnown := o.firstOf[grant.User]; !isKnown {
		o.firstOf[grant.User] = value
	}
	o.owners[value], o.ofClaim[grant.Claim] = grant.User, value
	return o
}

// name takes a grant that was not sampled to name its user's first order.
func (o *orders) name(r *scenarios.Record) {
	value, isSampled := o.ofClaim[r.ID]
	if !isSampled {
		value = o.firstOf[r.User]
	}
	r.GrantID = strconv.FormatUint(value, 16)
}
