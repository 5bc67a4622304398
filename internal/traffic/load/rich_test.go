package load

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"seckill/internal/spec"
	"seckill/internal/traffic/plan"
	"seckill/scenarios"
)

func randomRichPlan(random *rand.Rand) plan.Plan {
	p := plan.Plan{Seed: random.Int64(), Claims: 1 + random.Int64N(150), Clicks: 1 + random.Int64N(9)}
	p.Scenario, p.Stock = scenarios.All()[random.IntN(3)], random.Int64N(30)
	p.Quantity.Least = 1 + random.Int64N(2)
	p.Quantity.Most = p.Quantity.Least + random.Int64N(4)
	if p.HasLimit() {
		p.Limit = p.Quantity.Least + random.Int64N(5)
	}
	if items := random.IntN(5); items > 0 {
		p.Stock, p.Items = 0, map[string]int64{}
		for i := range items {
			stock := random.Int64N(30)
			p.Items[fmt.Sprint("item", i)] = stock
			p.Stock += stock
		}
	}
	if random.IntN(2) == 0 {
		p.Cancel = spec.Cancelling{Share: 0.5, Clicks: 1 + random.Int64N(3)}
	}
	return p
}

// sendAll runs a burst of fake claims on a virtual clock, where synctest fails one that deadlocks.
func sendAll(t *testing.T, p plan.Plan, clients int) (sent []Ended) {
	t.Helper()
	cancel := func(context.Context) (Answer, error) { return Answer{Outcome: scenarios.Granted}, nil }
	var claim Func = func(_ context.Context, c scenarios.Claim) (Answer, error) {
		random := rand.New(rand.NewPCG(uint64(p.Seed), uint64(c.ID)))
		time.Sleep(time.Duration(random.IntN(5)))
		outcomes := []scenarios.Outcome{scenarios.Granted, scenarios.Granted, scenarios.SoldOut, scenarios.AlreadyClaimed, scenarios.Shed}
		answer := Answer{Outcome: outcomes[random.IntN(len(outcomes))]}
		if p.Cancels() {
			answer.Cancel = cancel
		}
		return answer, nil
	}
	taken, standings := map[string]int64{}, rand.New(rand.NewPCG(uint64(p.Seed), 0))
	synctest.Test(t, func(t *testing.T) {
		stats := Burst{
			Plan: p, Concurrency: clients, Timeout: time.Minute, Claim: claim,
			Record: func(e *Ended, _ error) { sent = append(sent, *e) }, Cut: func() {},
			Pause: func(context.Context) (Resume, error) { // every worker is told the same
				for _, item := range p.ItemNames() {
					taken[item] += standings.Int64N(p.Of(item).Stock/2 + 1)
				}
				return Resume{Standing: plan.Standing{Taken: taken}}, nil
			},
		}.Run(t.Context())
		if stats.Stopped != nil || stats.Elapsed > time.Minute {
			t.Errorf("%+v at c=%d stalled: %+v", p, clients, stats)
		}
	})
	return sent
}

func TestRichPlansAreSentExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		p := randomRichPlan(random)
		for _, clients := range []int{1, 2, 3} {
			requireExact(t, p, sendAll(t, p, clients))
		}
	}
}

func requireExact(t *testing.T, p plan.Plan, sent []Ended) {
	t.Helper()
	ids, clicks, items := map[int64]bool{}, map[string]int64{}, map[string]string{}
	for _, c := range sent {
		_, forSale := p.Items[c.Item]
		earlier, returning := items[c.User]
		switch {
		case ids[c.ID] || c.ID >= p.Claims:
			t.Fatalf("%+v: claim %d is repeated or not planned", p, c.ID)
		case forSale != (p.Items != nil) || returning && earlier != c.Item:
			t.Fatalf("%+v: %+v has the wrong item", p, c.Claim)
		case c.Quantity < p.Quantity.Least || c.Quantity > p.Quantity.Most:
			t.Fatalf("%+v: %+v has the wrong quantity", p, c.Claim)
		case c.Cancels != nil && (c.Outcome != scenarios.Granted || int64(len(c.Cancels)) != p.Cancel.Clicks):
			t.Fatalf("%+v: %+v has the wrong cancels", p, c)
		}
		ids[c.ID], items[c.User] = true, c.Item
		clicks[c.User]++
	}

	var whole int64
	for _, n := range clicks {
		if n == p.Clicks {
			whole++
		}
	}
	if int64(len(ids)) != p.Claims || whole != p.Claims/p.Clicks || int64(len(clicks)) != (p.Claims+p.Clicks-1)/p.Clicks {
		t.Fatalf("%+v: %d claims, by %v", p, len(ids), clicks)
	}
}

func TestSharesOfARichPlanAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		p := randomRichPlan(random)
		p.Share = plan.Share{Workers: 2 + random.Int64N(4), WholeUsers: random.IntN(2) == 0}
		var all []Ended
		for p.Share.Worker = range p.Share.Workers {
			if p.Count() == 0 {
				continue
			}
			sent := sendAll(t, p, 2)
			if int64(len(sent)) != p.Count() {
				t.Fatalf("%+v: %d claims were sent, and %d counted", p, len(sent), p.Count())
			}
			all = append(all, sent...)
		}
		requireExact(t, p, all)
	}
}
