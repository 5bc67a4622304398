package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

const gridLimit = 4

// richTill decides atomically, by rules that may be wrong.
type richTill struct {
	flaw scenarios.Rule // empty for a correct one

	mu   sync.Mutex
	left int
	held map[string]int
}

func (t *richTill) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	quantity, _ := strconv.Atoi(r.FormValue("quantity"))
	status := t.decide(r.FormValue("user"), quantity)
	time.Sleep(trip / 4)
	w.WriteHeader(status)
}

func (t *richTill) decide(user string, quantity int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	againstLimit, againstStock := quantity, quantity
	switch t.flaw {
	case scenarios.DoubleGrants:
		againstLimit = 1
	case scenarios.Oversells:
		againstStock = 1
	}

	switch {
	case t.held[user]+againstLimit > gridLimit:
		return http.StatusConflict
	case againstStock > t.left:
		return http.StatusGone
	}
	t.left -= quantity
	t.held[user] += quantity
	return http.StatusOK
}

func checkRichTill(t *testing.T, till *richTill, c int, quantity string) {
	t.Helper()
	server := httptest.NewServer(till)
	defer server.Close()
	sale := fmt.Sprintf("--scenario=combined --limit=%d --c=%d --stock=%d --quantity=%s --n=200", gridLimit, c, till.left, quantity)
	res := only(t, seckill(t, sale+" --url="+server.URL+"/?user={{user}}&quantity={{quantity}}"))
	passed := res.Status == scenarios.Held
	if till.flaw == "" && !passed || till.flaw != "" && count(res, till.flaw) < 1 {
		t.Errorf("%s: %s (%s) with %v; want the flaw %q", sale, res.Status, res.Reason, res.Witnesses, till.flaw)
	}
}

// A service that takes any quantity for one unit must be caught in every sale, and a correct one must hold.
func TestRichServicesOverAGridOfSales(t *testing.T) {
	for _, flaw := range []scenarios.Rule{"", scenarios.Oversells, scenarios.DoubleGrants} {
		var sales sync.WaitGroup
		for _, c := range []int{2, 9, 40} {
			for _, stock := range []int{10, 12, 25} {
				for _, quantity := range []string{"1-3", "2-3"} {
					till := &richTill{flaw: flaw, left: stock, held: map[string]int{}}
					sales.Go(func() { checkRichTill(t, till, c, quantity) })
				}
			}
		}
		sales.Wait()
	}
}

func TestAJourneyOverAGridOfSales(t *testing.T) {
	for _, c := range []int{2, 9, 40} {
		for _, clicks := range []int{2, 4, 9} {
			shop := testenv.OpenCheckout(t)
			users := testenv.CheckoutStock + 6
			res := only(t, seckill(t, fmt.Sprintf("--c=%d --clicks=%d --n=%d --config=%s", c, clicks, users*clicks, shop.Config(t))))
			shop.Agrees(t, res.Outcomes, users, res.Reason)
			if res.Status != scenarios.Held {
				t.Errorf("c=%d, clicks=%d: %s (%s) with %v", c, clicks, res.Status, res.Reason, res.Witnesses)
			}
		}
	}
}
