package app_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

// giftCard pays what it can of each amount, from a balance of 105 in each sale. It returns the flags of a run.
func giftCard(t *testing.T, racy bool, reply string) string {
	t.Helper()
	var mu sync.Mutex
	spent := map[string]int{}
	card := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sale := r.FormValue("sale")
		asked, _ := strconv.Atoi(r.FormValue("amount"))
		time.Sleep(time.Millisecond) // a round trip to its store
		mu.Lock()
		defer mu.Unlock()
		paid := max(min(asked, 105-spent[sale]), 0)
		if racy { // another, between its read and its write
			mu.Unlock()
			time.Sleep(2 * time.Millisecond)
			mu.Lock()
		}
		spent[sale] += paid
		_, _ = fmt.Fprintf(w, reply, paid)
	}))
	t.Cleanup(card.Close)
	return "--scenario=stock --stock=105 --c=8 --n=100 --url=" + card.URL + "/pay?sale={{sale}}&amount={{quantity}} "
}

func TestGrantsOfFewerUnitsThanWereAskedFor(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		racy         bool
		reply, flags string
		want         scenarios.Status
		says         string
	}{
		{false, `{"paid": %d}`, "--quantity=10 --granted-units=json.paid", scenarios.Held, "105 units"},
		{false, `{"paid": "%d.00"}`, "--quantity=4-30 --granted-units=json.paid", scenarios.Held, "105 units"},
		{true, `{"paid": %d}`, "--quantity=10 --granted-units=json.paid", scenarios.Broken, "oversell"},
		{false, `{"paid": %d}`, "--quantity=10 --sold-out=json.paid=0", scenarios.Inconclusive, "--granted-units json.paid"},
		{false, `{"ok": true, "card": {"taken": "%d.00"}}`, "--quantity=10", scenarios.Inconclusive, "--granted-units json.card.taken"},
		{false, `Added %d to your order`, "--quantity=10", scenarios.Inconclusive, `--granted-units 'regex:Added (\d+)'`},
		{false, `{"menge": %d}`, "--quantity=10", scenarios.Inconclusive, "--granted-units json.menge"},
		{false, `%d`, "--quantity=10", scenarios.Inconclusive, "--granted-units body"},
		{true, `{"paid": %d}`, "--quantity=10 --sold-out=json.paid=0", scenarios.Broken, "oversell"},
		{false, `{"paid": %d}`, "--quantity=10 --granted-units=json.amount", scenarios.Inconclusive, "has no json.amount"},
		{false, `{"paid": %d00}`, "--quantity=10 --granted-units=json.paid", scenarios.Inconclusive, "--granted-units"},
		{false, `{"paid": %d.5}`, "--quantity=10 --granted-units=json.paid", scenarios.Inconclusive, "not a whole number"},
	} {
		t.Run(tc.reply+tc.flags, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			r := seckill(t, giftCard(t, tc.racy, tc.reply)+tc.flags+" --rounds=1", "--history="+folder)
			res := only(t, r)
			if res.Status != tc.want || !strings.Contains(asText(t, r), tc.says) {
				t.Fatalf("want %s and %q in %s", tc.want, tc.says, asText(t, r))
			}

			checked, err := offline(t, folder)
			check(t, err)
			if again := only(t, checked); again.Status != res.Status || *again.Units != *res.Units {
				t.Errorf("its history gives %s with %+v, and the run %+v", again.Status, again.Units, res.Units)
			}
		})
	}
}

// The shop checks for some stock, and not for enough. Its replies have small numbers that are no amounts.
func TestASmallNumberInAReplyExcusesNoOversell(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var sold, orders int
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, _ := strconv.Atoi(r.FormValue("amount"))
		mu.Lock()
		defer mu.Unlock()
		if sold >= 105 {
			w.WriteHeader(http.StatusGone)
			return
		}
		sold += asked
		orders++
		_, _ = fmt.Fprintf(w, `{"tier": 4, "gate": %d, "quantity": %d}`, orders%4+1, asked)
	}))
	defer shop.Close()
	r := seckill(t, "--scenario=stock --stock=105 --c=8 --n=100 --quantity=4-6 --url="+shop.URL+"/buy?amount={{quantity}}")
	if res := only(t, r); res.Status != scenarios.Broken {
		t.Error(asText(t, r))
	}
}

// The shop gives what fits a user's limit and its stock of 41, and says so in one of several ways.
func TestAShopThatCutsGrantsShortIsNotAccused(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	paid := func(_, given int) string { return fmt.Sprintf(`{"paid": %d}`, given) }
	listed := func(_, given int) string { return `{"codes": [` + strings.Repeat(`"x", `, given-1) + `"x"]}` }
	due := func(asked, given int) string { return fmt.Sprintf(`{"due": "%d EUR"}`, asked-given) }
	onlyIfShort := func(asked, given int) string {
		if given == asked {
			return `{}`
		}
		return fmt.Sprintf(`{"quantity": %d}`, given)
	}
	for name, tc := range map[string]struct {
		limit int
		reply func(asked, given int) string
		flags string
		want  scenarios.Status
		says  string
	}{
		"a limit of one":            {1, paid, "--quantity=1-3", scenarios.Inconclusive, "--granted-units json.paid"},
		"a field only if short":     {4, onlyIfShort, "--quantity=1-3", scenarios.Inconclusive, "--granted-units json.quantity"},
		"a count for each item":     {4, func(_, n int) string { return fmt.Sprintf(`{"added": {"A": %d}}`, n) }, "--quantity=2-3 --granted-units=json.added", scenarios.Held, "41 units"},
		"a list":                    {4, listed, "--quantity=2-3", scenarios.Inconclusive, "--granted-units json.codes"},
		"a list that is named":      {4, listed, "--quantity=2-3 --granted-units=json.codes", scenarios.Held, "41 units"},
		"no field, but a count":     {4, due, "--quantity=2-3 --audit=count", scenarios.Inconclusive, "the audit is short by just"},
		"no field, but the holders": {4, due, "--quantity=2-3 --audit=holders", scenarios.Inconclusive, "the audit is short by just"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var mu sync.Mutex
			var sold int
			held := map[string]int{}
			shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				time.Sleep(time.Millisecond) // a round trip to its store
				mu.Lock()
				defer mu.Unlock()
				user := r.FormValue("user")
				asked, _ := strconv.Atoi(r.FormValue("amount"))
				given := min(asked, tc.limit-held[user], 41-sold)
				switch {
				case r.URL.Path == "/count":
					_, _ = fmt.Fprint(w, sold)
				case r.URL.Path == "/holders":
					_, _ = fmt.Fprintln(w, "user,quantity")
					for holder, units := range held {
						_, _ = fmt.Fprintf(w, "%s,%d\n", holder, units)
					}
				case held[user] == tc.limit:
					w.WriteHeader(http.StatusConflict)
				case given == 0:
					w.WriteHeader(http.StatusGone)
				default:
					held[user] += given
					sold += given
					_, _ = fmt.Fprint(w, tc.reply(asked, given))
				}
			}))
			defer shop.Close()

			flags, audit, isAudited := strings.Cut(tc.flags, " --audit=")
			args := []string{"--url=" + shop.URL + "/buy?user={{user}}&amount={{quantity}}", fmt.Sprint("--limit=", tc.limit)}
			if isAudited {
				args = append(args, "--audit=curl -fsS "+shop.URL+"/"+audit)
			}
			r := seckill(t, "--scenario=combined --stock=41 --c=8 --n=600 "+flags, args...)
			if res := only(t, r); res.Status != tc.want || !strings.Contains(asText(t, r), tc.says) {
				t.Errorf("want %s and %q in %s", tc.want, tc.says, asText(t, r))
			}
		})
	}
}

func TestAnAuditSettlesAPartialGrantWhoseReplyWasLost(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	var mu sync.Mutex
	var spent int
	card := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, _ := strconv.Atoi(r.FormValue("amount"))
		time.Sleep(time.Millisecond) // a round trip to its store
		mu.Lock()
		defer mu.Unlock()
		paid := min(asked, 105-spent)
		spent += paid
		switch {
		case r.URL.Path == "/spent":
			_, _ = fmt.Fprint(w, spent)
		case paid > 0 && paid < asked:
			w.WriteHeader(http.StatusBadGateway)
		default:
			_, _ = fmt.Fprintf(w, `{"paid": %d}`, paid)
		}
	}))
	defer card.Close()
	r := seckill(t, "--scenario=stock --stock=105 --c=8 --n=200 --quantity=4-30 --granted-units=json.paid",
		"--url="+card.URL+"/pay?amount={{quantity}}", "--audit=curl -fsS "+card.URL+"/spent")
	if res := only(t, r); res.Status != scenarios.Held || res.Outcomes[scenarios.Unknown] != 1 {
		t.Error(asText(t, r))
	}
}

func TestACancelsRepliesAreShown(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	shop := testenv.BuildExampleShop(t).Open(t, "-flaw=double-cancel")
	r := seckill(t, "--config="+shop.Config(t, "cancel"))
	res := only(t, r)
	if len(res.CancelReplies) == 0 || res.CancelReplies[0].Outcome != scenarios.Granted || res.CancelReplies[0].Count < 2 {
		t.Fatalf("got %+v", res.CancelReplies)
	}

	var markdown, page strings.Builder
	check(t, report.Markdown(&markdown, r))
	check(t, report.HTML(&page, r))
	for _, text := range []string{asText(t, r), markdown.String(), page.String()} {
		if !strings.Contains(text, "cancel done") {
			t.Errorf("no cancel is in %.2000s", text)
		}
	}
}
