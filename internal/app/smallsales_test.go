package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"seckill/report"
	"seckill/scenarios"
)

// trip stands for a round trip to a database.
const trip = 40 * time.Millisecond

// window is between a racy check and its write. Each of these sales has one chance, and a busy machine can stall for longer than a trip.
const window = 4 * trip

// till is the state of a small service, which all its instances share.
type till struct {
	mu    sync.Mutex
	left  int64
	held  map[string]int
	locks sync.Map
}

func (t *till) do(step func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	step()
}

func (t *till) lock(name string) *sync.Mutex {
	lock, _ := t.locks.LoadOrStore(name, new(sync.Mutex))
	return lock.(*sync.Mutex)
}

// look returns the status that the state calls for.
func (t *till) look(user string, onePerUser bool) int {
	switch {
	case onePerUser && t.held[user] > 0:
		return http.StatusConflict
	case t.left <= 0:
		return http.StatusGone
	}
	return http.StatusOK
}

func (t *till) write(user string) {
	t.left--
	t.held[user]++
}

func (t *till) atomic(user string, onePerUser bool) (status int) {
	t.do(func() {
		status = t.look(user, onePerUser)
		if status == http.StatusOK {
			t.write(user)
		}
	})
	time.Sleep(trip / 4)
	return status
}

func (t *till) racy(user string, onePerUser bool) (status int) {
	t.do(func() { status = t.look(user, onePerUser) })
	if status == http.StatusOK {
		time.Sleep(window)
		t.do(func() { t.write(user) })
	}
	return status
}

func (t *till) under(name string, decide func() int) int {
	t.lock(name).Lock()
	defer t.lock(name).Unlock()
	return decide()
}

func (t *till) unlessBusy(name string, decide func() int) int {
	if !t.lock(name).TryLock() {
		return http.StatusTooManyRequests
	}
	defer t.lock(name).Unlock()
	return decide()
}

// gridService is correct, or has one flaw.
type gridService struct {
	scenario  scenarios.Scenario
	flaw      scenarios.Rule // empty for a correct one
	flags     string
	instances int
	decide    func(t *till, user, instance string) int
}

func bare(status int) int {
	if status != http.StatusOK {
		return http.StatusNoContent
	}
	return status
}

var gridServices = map[string]gridService{
	"atomic stock": {scenario: scenarios.Stock,
		decide: func(t *till, user, _ string) int { return t.atomic(user, false) }},
	"atomic": {scenario: scenarios.Combined,
		decide: func(t *till, user, _ string) int { return t.atomic(user, true) }},
	"atomic behind session locks": {scenario: scenarios.Combined,
		decide: func(t *till, user, _ string) int { return t.under(user, func() int { return t.atomic(user, true) }) }},
	"atomic behind try-locks": {scenario: scenarios.Combined,
		decide: func(t *till, user, _ string) int {
			return t.unlessBusy(user, func() int { return t.atomic(user, true) })
		}},
	"atomic with one refusal for both": {scenario: scenarios.Combined, flags: "--refused=status=204",
		decide: func(t *till, user, _ string) int { return bare(t.atomic(user, true)) }},
	"two instances with one lock": {scenario: scenarios.Combined, instances: 2,
		decide: func(t *till, user, _ string) int { return t.under("all", func() int { return t.racy(user, true) }) }},

	"racy stock behind session locks": {scenario: scenarios.Stock, flaw: scenarios.Oversells,
		decide: func(t *till, user, _ string) int { return t.under(user, func() int { return t.racy(user, false) }) }},
	"racy behind session locks": {scenario: scenarios.Combined, flaw: scenarios.Oversells,
		decide: func(t *till, user, _ string) int { return t.under(user, func() int { return t.racy(user, true) }) }},
	"try-locks and no per-user rule": {scenario: scenarios.Combined, flaw: scenarios.DoubleGrants,
		decide: func(t *till, user, _ string) int {
			return t.unlessBusy(user, func() int { return t.atomic(user, false) })
		}},
	"no per-user rule, and one refusal for both": {
		scenario: scenarios.Combined, flaw: scenarios.DoubleGrants, flags: "--refused=status=204",
		decide: func(t *till, user, _ string) int { return bare(t.atomic(user, false)) }},
	"an atomic stock and a racy per-user check": {scenario: scenarios.Combined, flaw: scenarios.DoubleGrants,
		decide: func(t *till, user, _ string) (status int) {
			t.do(func() { status = t.look(user, true) })
			if status != http.StatusOK {
				return status
			}
			time.Sleep(window)
			return t.atomic(user, false)
		}},
	"two instances with a lock each": {scenario: scenarios.Combined, flaw: scenarios.DoubleGrants, instances: 2,
		decide: func(t *till, user, instance string) int {
			return t.under(instance+user, func() (status int) {
				t.do(func() { status = t.look(user, true) })
				if status != http.StatusOK {
					return status
				}
				time.Sleep(window)
				return t.atomic(user, false)
			})
		}},
}

func (s gridService) sell(t *testing.T, c, clicks, stock int64) report.Result {
	t.Helper()
	state := &till{left: stock, held: map[string]int{}}
	args := fmt.Sprintf("--scenario=%s --c=%d --clicks=%d --stock=%d --n=%d %s",
		s.scenario, c, clicks, stock, max((stock+6)*clicks, c), s.flags)
	for range max(s.instances, 1) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			status := s.decide(state, r.FormValue("user"), r.Host)
			if status != http.StatusOK {
				time.Sleep(trip / 4) // refusals take time too, so clicks overlap even on a busy machine
			}
			w.WriteHeader(status)
		}))
		defer server.Close()
		args += " --url=" + server.URL + "/?user={{user}}"
	}
	return only(t, seckill(t, args))
}

func (s gridService) check(t *testing.T, c, clicks, stock int64) {
	t.Helper()
	want := scenarios.Held
	if s.flaw == scenarios.Oversells || s.flaw == scenarios.DoubleGrants && stock > 1 {
		want = scenarios.Broken
	}
	res := s.sell(t, c, clicks, stock)
	// The one early winner of so small a sale has no click left to make alone.
	excused := clicks == 2 && stock == 2 && res.Status == scenarios.Inconclusive
	if !excused && (res.Status != want || want == scenarios.Broken && count(res, s.flaw) < 1) {
		t.Errorf("c=%d, clicks=%d, stock=%d: %s (%s) with %v; want %s", c, clicks, stock, res.Status, res.Reason, res.Witnesses, want)
	}
}

// Each correct service must hold in every sale, and each flawed one must be caught in
// every sale where its flaw makes a difference.
func TestServicesOverAGridOfSales(t *testing.T) {
	for name, service := range gridServices {
		t.Run(name, func(t *testing.T) {
			for _, c := range []int64{2, 4, 9, 80} {
				var sales sync.WaitGroup
				for _, clicks := range []int64{2, 4, 9} {
					for _, stock := range []int64{1, 2, 3, 10} {
						sales.Go(func() { service.check(t, c, clicks, stock) })
					}
				}
				sales.Wait()
			}
		})
	}
}
