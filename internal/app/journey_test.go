package app_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func TestAJourneysCountsAreTheServices(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]func(shop *testenv.Checkout) string{
		"a closed load": func(*testenv.Checkout) string { return "" },
		"an open load":  func(*testenv.Checkout) string { return "--rate=1000" },
		"polling": func(shop *testenv.Checkout) string {
			return fmt.Sprintf("--url=%s/later?cart={{cart}} --queued=status=202 --poll-url=%[1]s/checkout?cart={{cart}}", shop.URL)
		},
		"two instances": func(shop *testenv.Checkout) string {
			return fmt.Sprintf("--url=%s/checkout?cart={{cart}} --url=%s/checkout?cart={{cart}}", shop.URL, shop.Instance(t))
		},
	} {
		t.Run(name, func(t *testing.T) {
			shop, folder := testenv.OpenCheckout(t), t.TempDir()
			r := seckill(t, "--c=32 --n=200 --config="+shop.Config(t)+" --history="+folder+" "+flags(shop))
			res := only(t, r)
			shop.Agrees(t, res.Outcomes, 50, asText(t, r))
			if res.Status == scenarios.Broken || res.Schedule == nil && res.Status != scenarios.Held {
				t.Errorf("%s (%s) with %v", res.Status, res.Reason, res.Witnesses)
			}
			if steps := res.Steps; len(steps) != 2 || steps[0].Sent != 50 || steps[1].Sent != 200 {
				t.Errorf("steps: %+v", steps)
			}

			checked, err := offline(t, folder)
			check(t, err)
			if again := only(t, checked); again.Status != res.Status || again.Latency.P99 != res.Latency.P99 {
				t.Errorf("its history gives %s and %+v, and the run %+v", again.Status, again.Latency, res.Latency)
			}
		})
	}
}

func TestTheFirstWavesStepsEndBeforeTheRelease(t *testing.T) {
	t.Parallel()
	shop := testenv.OpenCheckout(t)
	seckill(t, "--scenario=stock --c=60 --n=60 --config="+shop.Config(t))
	if ahead := shop.Tally().CartsAhead; ahead != testenv.CheckoutStock-1 {
		t.Errorf("%d carts were made before the first checkout, want those of all but the last coupon", ahead)
	}
}

func TestAStepThatFailsIsNamed(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ old, new, want string }{
		{"/login", "/signin", "step login 1: the reply is '403 log in first'"},
		{"json.csrf", "json.token", "step login 1: capture csrf found no json.token in '303"},
		{"header.X-Cart", "cookie.cart", "step before 1: capture cart found no cookie.cart in '200"},
	} {
		shop := testenv.OpenCheckout(t)
		config, err := os.ReadFile(shop.Config(t))
		check(t, err)
		r := seckill(t, "--c=8 --n=100 --config="+write(t, "sale.yaml", strings.Replace(string(config), tc.old, tc.new, 1)))
		if text := asText(t, r); r.Verdict != report.Inconclusive || !strings.Contains(text, tc.want) || len(shop.Tally().Outcomes) > 0 {
			t.Errorf("want %q and no claim, got %v and %s", tc.want, shop.Tally().Outcomes, text)
		}
		if slices.ContainsFunc(shop.Tally().Secrets, func(secret string) bool { return strings.Contains(asText(t, r), secret) }) {
			t.Errorf("a secret is in %s", asText(t, r))
		}
	}
}

// The cart takes the stock, and every third payment then fails and leaves it there.
func TestStockInAbandonedCartsAccusesNobody(t *testing.T) {
	t.Parallel()
	var carts, payments atomic.Int64
	s := openShop(t, func(_ *shop, w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/cart" && carts.Add(1) > shopStock:
			_, _ = io.WriteString(w, "no more")
		case r.URL.Path == "/pay" && payments.Add(1)%3 == 0:
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	config := fmt.Sprintf("before: [{url: %s/cart}]\nurl: %[1]s/pay?user={{user}}\nsold-out: body~no more", s.url)
	res := only(t, seckill(t, "--scenario=stock --stock=20 --c=8 --n=100 --config="+write(t, "sale.yaml", config)))
	if len(res.Witnesses) > 0 || res.Outcomes[scenarios.SoldOut] != 80 || res.Status != scenarios.Inconclusive || !strings.Contains(res.Reason, "never granted") {
		t.Errorf("%s with %v, %v; notes %q", res.Status, res.Outcomes, res.Witnesses, res.Notes)
	}
}

func TestAStepThatReservesNothingCannotStandInForTheStock(t *testing.T) {
	t.Parallel()
	var payments atomic.Int64
	s := openShop(t, func(_ *shop, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/pay" && payments.Add(1) > 1 {
			w.WriteHeader(http.StatusGone)
		}
	})
	config := fmt.Sprintf("before: [{url: %s/look}]\nurl: %[1]s/pay?user={{user}}", s.url)
	if res := only(t, seckill(t, "--scenario=stock --stock=40 --n=200 --config="+write(t, "sale.yaml", config))); res.Status == scenarios.Held {
		t.Errorf("it held, with %v", res.Outcomes)
	}
}

func TestACapturedValueStaysText(t *testing.T) {
	t.Parallel()
	const hostile = `a"b\c&d=e f/../{{user}}%41`
	var intact atomic.Int64
	s := openShop(t, func(_ *shop, w http.ResponseWriter, r *http.Request) {
		var body struct{ Value string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		switch {
		case r.URL.Path == "/token":
			_, _ = fmt.Fprintf(w, `{"value": %q, "lines": "a\r\nX-Evil: 1"}`, hostile)
		case r.Header.Get("X-Evil") != "":
			t.Error("a captured value added a header")
		case r.URL.Path == "/"+hostile && r.FormValue("v") == hostile && r.Header.Get("X-Value") == hostile && body.Value == hostile:
			intact.Add(1)
		}
	})
	config := fmt.Sprintf(`{before: [{url: "%s/token", capture: {v: json.value, lines: json.lines}}],
url: "%[1]s/{{v}}?v={{v}}", data: '{"value": "{{v}}"}', scenario: stock, stock: 9, claims: 4}`, s.url)
	for header, want := range map[string]int64{"{{v}}": 4, "{{lines}}": 0} {
		intact.Store(0)
		res := only(t, seckill(t, "--config="+write(t, "sale.yaml", config), "-H", "X-Value: "+header))
		if intact.Load() != want {
			t.Errorf("%s: %d claims came intact; %v", header, intact.Load(), res.Errors)
		}
	}
}

func TestTheAuditDecidesForAServiceThatNeverTells(t *testing.T) {
	t.Parallel()
	for want, userOf := range map[scenarios.Status]func(r *http.Request) string{
		scenarios.Held:   func(r *http.Request) string { return r.FormValue("user") },
		scenarios.Broken: func(r *http.Request) string { return r.FormValue("user") + "/" + r.FormValue("claim") },
	} {
		s := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
			s.decide(userOf(r))
			time.Sleep(time.Millisecond)
			w.WriteHeader(http.StatusAccepted)
		})
		res := only(t, seckill(t, s.flags()+" --queued=status=202", `--audit=sed "s|/[0-9]*||g" `+s.ledger))
		if res.Status != want || res.Outcomes[scenarios.Queued] != 403 || !noted(res, "cannot check undersells, false refusals or lost grants") {
			t.Errorf("want %s, got %s (%s) with %v; notes %q", want, res.Status, res.Reason, res.Outcomes, res.Notes)
		}
	}
}

func TestCurlsHabits(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	keys := map[string]string{}
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		name, password, _ := r.BasicAuth()
		got := fmt.Sprint(r.TLS.ServerName, " ", name, " ", password, " ", r.Header.Get("Cookie"), " ", string(body))
		if got != "example.com ann p:w a=1; b=2 @text" || !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			t.Errorf("the service got %s, with %v", got, r.Header)
		}

		mu.Lock()
		defer mu.Unlock()
		claim, key := r.FormValue("claim"), r.FormValue("key")
		if earlier, resent := keys[claim]; resent && earlier != key {
			t.Errorf("claim %s was resent with another key", claim)
		}
		keys[claim] = key
	}))
	defer server.Close()

	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	res := only(t, seckill(t, "--scenario=stock --stock=100 --n=60 --c=4 -k --compressed -u ann:p:w --data-raw=@text --fault=lost-reply:30% --retries=2"+
		" --resolve=example.com:"+port+":127.0.0.1 --url=https://example.com:"+port+"/?claim={{claim}}&key={{uuid}}", "-b", "a=1; b=2"))
	mu.Lock()
	defer mu.Unlock()
	if distinct := slices.Compact(slices.Sorted(maps.Values(keys))); len(distinct) != 60 || res.Injected.Resent == 0 {
		t.Errorf("%d different keys for 60 claims; %+v, %v", len(distinct), res.Injected, res.Errors)
	}
}
