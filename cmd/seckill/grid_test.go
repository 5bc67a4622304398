package main

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

// eventLoop reads the stock, waits and writes, for as many claims at a time as its pool
// allows. Their timers fire together, so its batches fit any stock that the pool divides.
func eventLoop(pool int) func(testing.TB) handler {
	type request struct {
		ask
		status chan int
	}
	return func(tb testing.TB) handler {
		tb.Helper()
		waiting := make(chan request, 1000)
		admit := func(batch []request, r request) []request {
			var status int
			r.locked(func() { status = r.check(r.quantity, r.quantity) })
			if status != http.StatusOK {
				r.status <- status
				return batch
			}
			return append(batch, r)
		}
		go func() {
			for first := range waiting {
				batch := admit(nil, first)
				if batch == nil {
					continue
				}
				time.Sleep(raceWindow)
				for len(batch) < pool && len(waiting) > 0 {
					batch = admit(batch, <-waiting)
				}
				for _, r := range batch {
					r.locked(r.write)
					r.status <- http.StatusOK
				}
			}
		}()
		tb.Cleanup(func() { close(waiting) })
		return byStatus(func(a ask) int {
			r := request{a, make(chan int, 1)}
			waiting <- r
			return <-r.status
		})
	}
}

// withCache loads the stock on first use. Unless it does so only once, a late load undoes the grants before it.
func withCache(onlyOnce bool) func(ask) int {
	return func(a ask) int {
		if _, isWarm := a.marks.Load("warm"); !isWarm {
			stored := a.initialStock()
			time.Sleep(raceWindow)
			a.locked(func() {
				if a.first("warm") || !onlyOnce {
					a.left = stored
				}
			})
		}
		return a.atomically()
	}
}

// initialStock is the stock that the sale began with.
func (s *stall) initialStock() (stock int) {
	s.locked(func() { stock = s.left + s.issued })
	return stock
}

// behindALock turns a user's overlapping clicks away with that status.
func behindALock(busy int, decide func(ask) int) func(ask) int {
	return func(a ask) int {
		if !a.first(a.user) {
			return busy
		}
		defer a.marks.Delete(a.user)
		time.Sleep(raceWindow)
		return decide(a)
	}
}

func plainly(decide func(ask) int) func(testing.TB) handler {
	return func(testing.TB) handler { return byStatus(decide) }
}

type gridRow struct {
	flags        string
	stock, limit int
	open         func(testing.TB) handler
	flaw         scenarios.Rule // empty for a correct service
}

const (
	ofStock    = "--scenario=stock --stock=100"
	ofBoth     = "--scenario=combined --stock=100"
	inUnits    = ofStock + " --quantity=1-2"
	upToThree  = ofBoth + " --limit=3 --quantity=1-2"
	twoCoupons = "--scenario=combined --stock=2"
)

var grid = map[string]gridRow{
	"a pool of 1":  {ofStock, 100, 0, eventLoop(1), ""},
	"a pool of 2":  {ofStock, 100, 0, eventLoop(2), scenarios.Oversells},
	"a pool of 5":  {ofStock, 100, 0, eventLoop(5), scenarios.Oversells},
	"a pool of 10": {ofStock, 100, 0, eventLoop(10), scenarios.Oversells},

	"a cache that loads once":     {ofStock, 100, 0, plainly(withCache(true)), ""},
	"a race while it is cold":     {ofStock, 100, 0, plainly(withCache(false)), scenarios.Oversells},
	"in step with its clients":    {ofStock + " --c=10", 100, 0, plainly(ask.racily), scenarios.Oversells},
	"a lock before the rule":      {ofBoth, 100, 1, plainly(behindALock(429, ask.atomically)), ""},
	"a lock in place of the rule": {ofBoth, 100, 1, plainly(behindALock(409, ask.ignoringTheLimit)), scenarios.DoubleGrants},
	"the same with two coupons":   {twoCoupons, 2, 1, plainly(behindALock(409, ask.ignoringTheLimit)), scenarios.DoubleGrants},

	"enough stock":            {upToThree, 100, 3, plainly(ask.atomically), ""},
	"some stock":              {inUnits, 100, 0, plainly(func(a ask) int { return a.decide(0, 1) }), scenarios.Oversells},
	"what a user holds today": {upToThree, 100, 3, plainly(func(a ask) int { return a.decide(1, a.quantity) }), scenarios.DoubleGrants},
}

// loads has no reset for the closed ones, so that their one sale must be enough.
var loads = map[string]string{
	"closed":  "",
	"open":    "--rate=2000 --duration=500ms +sale",
	"workers": "--workers=2",
}

// sell reports whether the run ended as it should.
func (row gridRow) sell(tb testing.TB, load string) (_ ending, isRight bool) {
	tb.Helper()
	e := endingOf(tb, "run", openService(tb, row.stock, row.limit, row.open(tb)).flags(row.flags+" "+loads[load])...)
	if row.flaw == "" {
		return e, e.code == 0
	}
	_, isShown := e.Witnesses[row.flaw]
	return e, e.code == 1 && isShown
}

func TestEachServiceGetsItsVerdictInOneTry(t *testing.T) {
	for name, row := range grid {
		for load := range loads {
			t.Run(name+", "+load, func(t *testing.T) {
				if load == "workers" {
					testenv.Need(t, "redis-server")
				}
				t.Parallel()
				if e, isRight := row.sell(t, load); !isRight {
					t.Errorf("want the flaw %q, and got %s", row.flaw, e)
				}
			})
		}
	}
}

// BenchmarkVerdicts allows a correct service one inconclusive run in twenty, and nothing else that is wrong.
func BenchmarkVerdicts(b *testing.B) {
	const runs = 20
	raceWindow = time.Millisecond
	for _, name := range slices.Sorted(maps.Keys(grid)) {
		for _, load := range slices.Sorted(maps.Keys(loads)) {
			b.Run(fmt.Sprint(name, ", ", load), func(b *testing.B) {
				row, right := grid[name], 0
				for range runs {
					e, isRight := row.sell(b, load)
					if isRight {
						right++
					} else if e.code != 3 {
						b.Errorf("a wrong verdict: %s", e)
					}
				}
				b.ReportMetric(float64(right), "right/20")
				if right < runs-1 {
					b.Errorf("only %d of %d runs ended as they should", right, runs)
				}
			})
		}
	}
}
