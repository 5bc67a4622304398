package check

import (
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// mostlyRightSale has one mistake in about half of its draws.
func mostlyRightSale(random *rand.Rand) (records []scenarios.Record, audit *scenarios.Audit) {
	const users = 12
	audit = &scenarios.Audit{Issued: users, Holders: map[string]int64{}}
	for id := range int64(3 * users) {
		user, start := strconv.FormatInt(id/3, 10), time.Duration(id/3*10+random.Int64N(3))
		r := scenarios.Record{Claim: scenarios.Claim{ID: id, User: user}, Start: start, End: start + 5, Outcome: scenarios.AlreadyClaimed}
		if id%3 == 0 {
			r.Outcome, audit.Holders[user] = scenarios.Granted, 1
		}
		records = append(records, r)
	}
	random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })

	switch random.IntN(10) {
	case 0, 1, 2:
		records[0].Outcome = scenarios.Outcomes()[random.IntN(6)]
	case 3:
		audit.Holders[records[0].User] += random.Int64N(3) - 1
	case 4:
		audit.Holders["a stranger"] = 1
	case 5:
		audit.Issued += random.Int64N(3) - 1
	}
	switch random.IntN(4) {
	case 0:
		audit = nil
	case 1:
		audit.Holders = nil
	}
	return records, audit
}

func TestPackedWinnersChangeNoFinding(t *testing.T) {
	defer func(usual int) { packAfter = usual }(packAfter)
	random, stayedPacked := rand.New(rand.NewPCG(5, 6)), 0
	for range 2000 {
		records, audit := mostlyRightSale(random)
		var found []Findings
		for _, packAfter = range []int{len(records), 2} {
			c := NewUnder(Terms{Rules: spec.Rules{Scenario: scenarios.PerUser}})
			for _, r := range records {
				c.Add(r)
			}
			f := c.Finish(audit)
			f.Tested.GrantsOverlapped = false // it matters only with a stock
			found = append(found, f)
			stayedPacked += min(c.shelves[""].packed.count, 1)
		}
		if !reflect.DeepEqual(found[0], found[1]) {
			t.Fatalf("%v with %v:\nwhole  %+v\npacked %+v", records, audit, found[0], found[1])
		}
	}
	if stayedPacked < 500 {
		t.Errorf("only %d sales were finished without unpacking", stayedPacked)
	}
}
