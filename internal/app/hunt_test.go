package app_test

import (
	"context"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckill/internal/cli"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func hunt(ctx context.Context, t *testing.T, args string, whole ...string) *report.Report {
	t.Helper()
	return execute(ctx, resolve(t, cli.BindHunt, append(strings.Fields(args), whole...)))
}

// vouchers has a one-use code for each sale. Flawed says of a sale's number whether its code can be used again.
type vouchers struct {
	flags string
	conns atomic.Int64

	mu    sync.Mutex
	sales map[string]int
}

func openVouchers(t *testing.T, flawed func(sale int) bool) *vouchers {
	t.Helper()
	v := &vouchers{sales: map[string]int{}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v.mu.Lock()
		defer v.mu.Unlock()
		number, used := v.sales[r.URL.Path]
		if !used {
			v.sales[r.URL.Path] = len(v.sales) + 1
		} else if !flawed(number) {
			w.WriteHeader(http.StatusGone)
		}
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			v.conns.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	v.flags = "--scenario=stock --stock=1 --url=" + server.URL + "/{{sale}}?user={{user}} "
	return v
}

func TestAHuntEndsAtTheFirstBreak(t *testing.T) {
	t.Parallel()
	v, folder := openVouchers(t, func(sale int) bool { return sale == 40 }), t.TempDir()
	r := hunt(t.Context(), t, v.flags+"--history="+folder)
	res := only(t, r)
	if r.Verdict != report.Fail || r.Headline != "service broke in sale 40" || res.Evidence.Bound != nil || v.conns.Load() > 32 {
		t.Fatalf("%s, on %d connections", r.Headline, v.conns.Load())
	}
	if len(res.Rounds) != 1 || res.Rounds[0].Claims != 1+count(res, scenarios.Oversells) || res.Witnesses[scenarios.Oversells].Round != 1 {
		t.Errorf("rounds %+v, witnesses %+v", res.Rounds, res.Witnesses)
	}

	checked, err := offline(t, folder)
	check(t, err)
	if again := only(t, checked); checked.Partial || count(again, scenarios.Oversells) != count(res, scenarios.Oversells) {
		t.Errorf("its history gives %s", checked.Headline)
	}
}

func TestAHuntSaysWhatItRuledOut(t *testing.T) {
	v := openVouchers(t, func(int) bool { return false })
	r := hunt(t.Context(), t, v.flags+"--for=300ms")
	e := only(t, r).Evidence
	if r.Verdict != report.Pass || len(only(t, r).Rounds) > 0 || e.Sales != int64(len(v.sales)) || e.Contests > e.Sales ||
		!strings.HasSuffix(r.Headline, "of them would have shown (95%)") {
		t.Fatalf("%s: %+v of %d sales", r.Headline, e, len(v.sales))
	}
	if allPass := math.Pow(1-*e.Bound, float64(e.Contests)); math.Abs(allPass-0.05) > 1e-9 {
		t.Errorf("at the bound, all contests pass with a chance of %g", allPass)
	}
}

func TestAnInterruptedHuntReports(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	v := openVouchers(t, func(sale int) bool {
		if sale == 30 {
			interrupt()
		}
		return false
	})
	r := hunt(ctx, t, v.flags)
	if res := only(t, r); r.Verdict != report.Inconclusive || !r.Partial || !noted(res, "Nothing broke in") {
		t.Errorf("%s; notes %q", r.Headline, res.Notes)
	}
}

func TestAHuntWithoutAContestIsNoPass(t *testing.T) {
	t.Parallel()
	for want, handle := range map[string]func(s *shop, w http.ResponseWriter, r *http.Request){
		"sold out beforehand": func(_ *shop, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) },
		"server error":        func(_ *shop, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
	} {
		r := hunt(t.Context(), t, "--scenario=stock --stock=1 --url="+openShop(t, handle).url+"/{{sale}}")
		if res := only(t, r); r.Verdict != report.Inconclusive || !strings.Contains(res.Reason, want) || res.Evidence.Sales > 10 {
			t.Errorf("%s after %d sales: %s", r.Verdict, res.Evidence.Sales, res.Reason)
		}
	}
}

// A claim of the second sale gets no answer, and takes the coupon of the third.
func TestAClaimThatLandsAfterTheResetAccusesNobody(t *testing.T) {
	t.Parallel()
	resets := filepath.Join(t.TempDir(), "resets")
	ctx, enough := context.WithCancel(t.Context())
	var lost bool
	taken := map[int]bool{3: true}
	s := openShop(t, func(s *shop, w http.ResponseWriter, _ *http.Request) {
		lines, _ := os.ReadFile(resets)
		s.locked(func() {
			switch sale := len(lines); {
			case sale == 2 && !lost:
				lost = true
				w.WriteHeader(http.StatusGatewayTimeout)
			case sale == 6:
				enough()
				fallthrough
			default:
				if taken[sale] {
					w.WriteHeader(http.StatusGone)
				}
				taken[sale] = true
			}
		})
	})
	res := only(t, hunt(ctx, t, "--scenario=stock --stock=1 --url="+s.url+"/?user={{user}}", "--setup=echo >> "+resets))
	if len(res.Witnesses) > 0 || res.Evidence.Sales < 6 || !noted(res, "were left out: 1") {
		t.Errorf("%v after %d sales; notes %q", res.Witnesses, res.Evidence.Sales, res.Notes)
	}
}

func TestHuntsOfEveryKindHold(t *testing.T) {
	var mu sync.Mutex
	left, held := map[string]int{}, map[string]int{}
	s := openShop(t, func(_ *shop, w http.ResponseWriter, r *http.Request) {
		time.Sleep(100 * time.Microsecond)
		mu.Lock()
		defer mu.Unlock()
		units, _ := strconv.Atoi(r.FormValue("units"))
		item, user := r.FormValue("item"), r.FormValue("item")+r.FormValue("user")
		switch {
		case r.URL.Path == "/cart":
		case held[user]+units > 2:
			w.WriteHeader(http.StatusConflict)
		case left[item]+units > 6:
			w.WriteHeader(http.StatusGone)
		default:
			left[item] += units
			held[user] += units
		}
	})
	rich := fmt.Sprintf(`{scenario: combined, stock: {A: 6, B: 6}, limit: 2, quantity: 1-2, rounds: 7, before: [{url: "%s/cart"}],
url: "%[1]s/buy?user={{user}}&item={{sale}}{{item}}&units={{quantity}}"}`, s.url)
	redis := " --redis=" + testenv.Redis(t).URL
	for _, args := range []string{
		"--config=" + write(t, "rich.yaml", rich),
		"--scenario=combined --stock=3 --lua=../../examples/right.lua" + redis,
		"--scenario=per-user --strategy=atomic --backend=redis" + redis,
	} {
		if r := hunt(t.Context(), t, "--for=1s "+args); r.Verdict != report.Pass || only(t, r).Evidence.Contests < 1 {
			t.Errorf("%s: %s", args, asText(t, r))
		}
	}
}

func TestAPassOnFewContestsSuggestsAHunt(t *testing.T) {
	t.Parallel()
	v := openVouchers(t, func(int) bool { return false })
	r := seckill(t, v.flags+"--rounds=3 --n=50")
	res := only(t, r)
	if !strings.HasPrefix(res.Evidence.Hunt, "seckill hunt --for=60s --scenario=stock --stock=1 --url=") || !strings.Contains(asText(t, r), "too few") {
		t.Errorf("%+v\n%s", res.Evidence, asText(t, r))
	}
}
