package plan

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

func letter(user int64) string { return string(rune('A' + user)) }

// spelled has a letter for each claim, with its quantity if it has one. A lone claim's is in lower case, and a | is a pause.
func spelled(p Plan) string {
	var waves []string
	p.User = letter
	for _, wave := range wavesOf(p) {
		var text strings.Builder
		for claim := range wave.Claims() {
			if claim.Role == scenarios.Alone {
				claim.User = strings.ToLower(claim.User)
			}
			text.WriteString(claim.User + strings.TrimPrefix(strconv.FormatInt(claim.Quantity, 10), "0"))
		}
		waves = append(waves, text.String())
	}
	return strings.Join(waves, "|")
}

func TestWaves(t *testing.T) {
	oneOrTwo := spec.Rich{Quantity: spec.Range{Least: 1, Most: 2}}
	upToTwo := spec.Rich{Limit: 2, Quantity: oneOrTwo.Quantity}
	for want, p := range map[string]Plan{
		"ABCDE|FABCDE":           {Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 1}, Claims: 11, Clicks: 2},
		"ABC|DEFA|BCDEF":         {Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 4}, Claims: 12, Clicks: 2},
		"AABBCCDD|abcd|EEE":      {Rules: spec.Rules{Scenario: scenarios.PerUser}, Claims: 15, Clicks: 3},
		"ABCCDD|ab":              {Rules: spec.Rules{Scenario: scenarios.PerUser}, Claims: 8, Clicks: 2},
		"ABAB|CCCDDDAB":          {Rules: spec.Rules{Scenario: scenarios.Combined, Stock: 1}, Claims: 12, Clicks: 3},
		"AA|a|BC|DDDBBCC":        {Rules: spec.Rules{Scenario: scenarios.Combined, Stock: 2}, Claims: 12, Clicks: 3},
		"AABB|ab|CCC|DE|FFFDDEE": {Rules: spec.Rules{Scenario: scenarios.Combined, Stock: 4}, Claims: 18, Clicks: 3},
		"a2|B1C1":                {Rules: spec.Rules{Scenario: scenarios.Stock, Stock: 1, Rich: oneOrTwo}, Claims: 3, Clicks: 1},
		"A1|a2":                  {Rules: spec.Rules{Scenario: scenarios.PerUser, Rich: upToTwo}, Claims: 2, Clicks: 2},
	} {
		if got := spelled(p); got != want {
			t.Errorf("%+v: %s, want %s", p, got, want)
		}
	}
}

func TestEveryOrderKeepsTheClicksAndDividesAmongWorkers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		p := Plan{
			Rules:  spec.Rules{Scenario: scenarios.All()[random.IntN(3)], Stock: random.Int64N(14)},
			Claims: 1 + random.Int64N(120), Clicks: 1 + random.Int64N(7), User: letter,
		}
		if random.IntN(2) == 0 {
			p.Schedule = &spec.Schedule{Stages: []spec.Stage{{Length: time.Second, From: 1, To: 9}}, Poisson: true}
		}

		workers, ids, clicks := 1+random.Int64N(6), map[int64]bool{}, map[string]int64{}
		for worker := range workers {
			p.Share = Share{Worker: worker, Workers: workers, WholeUsers: p.Claims%2 == 0}
			claims := claimsOf(p)
			if int64(len(claims)) != p.Count() {
				t.Fatalf("%+v: %d claims, and %d counted", p, len(claims), p.Count())
			}
			for _, c := range claims {
				ids[c.ID] = true
				clicks[c.User]++
			}
			requireRisingTimes(t, p)
		}

		for user := int64(0); user*p.Clicks < p.Claims; user++ {
			if want := min(p.Clicks, p.Claims-user*p.Clicks); clicks[letter(user)] != want || int64(len(ids)) != p.Claims {
				t.Fatalf("%+v: %d ids, and clicks %v", p, len(ids), clicks)
			}
		}
	}
}

func requireRisingTimes(t *testing.T, p Plan) {
	t.Helper()
	if p.Schedule == nil {
		return
	}
	var last time.Duration
	for _, a := range arrivalsOf(p) {
		due := a.due
		if due < last || due > time.Second {
			t.Fatalf("%+v: due at %v, after %v", p, due, last)
		}
		last = due
	}
}

func TestRivalsForTheLastCouponArriveTogether(t *testing.T) {
	for _, scenario := range []scenarios.Scenario{scenarios.Stock, scenarios.Combined} {
		p := Plan{Rules: spec.Rules{Scenario: scenario, Stock: 7}, Claims: 100, Clicks: 3}
		p.Schedule = &spec.Schedule{Stages: []spec.Stage{{Length: 100 * time.Second, From: 1, To: 1}}}

		crowd := slices.DeleteFunc(arrivalsOf(p), func(a arrival) bool { return !inCrowd(a) })
		if len(crowd) != openCrowd || crowd[0].due != crowd[openCrowd-1].due || crowd[0].User == crowd[1].User {
			t.Errorf("%s: the crowd is %v", scenario, crowd)
		}
	}
}
