package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

// wording is a service's status and body for a grant, a repeat and a sell-out. A %d is the number of the reply, and a %s the user's order.
type wording [3]string

func (w wording) of(decide func(ask) int) handler {
	var replies atomic.Int64
	return func(out http.ResponseWriter, a ask) {
		said := w[map[int]int{http.StatusOK: 0, http.StatusConflict: 1, http.StatusGone: 2}[decide(a)]]
		time.Sleep(databaseTrip)
		var status int
		_, _ = fmt.Sscan(said, &status) // each begins with one
		out.WriteHeader(status)
		order := fmt.Sprintf("%x", a.user)
		_, _ = strings.NewReplacer("%d", fmt.Sprint(replies.Add(1)), "%s", order, "%u", a.user).WriteString(out, said[len("200 "):])
	}
}

func page(heading string) string {
	return "200 <html><head><title>Shop</title>" + strings.Repeat("<meta>", 800) + "</head><h1>" + heading + "</h1><p>Visit %d</p></html>"
}

var wordings = map[string]struct {
	wording
	flags string // that the report must offer
}{
	"success": {
		wording{`200 {"success":true,"order":%d}`, `200 {"success":false,"why":"again"}`, `200 {"success":false,"why":"gone"}`},
		"--granted json.success=true --refused json.success=false",
	},
	"a code": {
		wording{`200 {"code":0,"at":%d}`, `200 {"code":4001,"at":%d}`, `200 {"code":4002,"at":%d}`},
		"--granted json.code=0 --refused json.code=4002 --refused json.code=4001",
	},
	"a code where 1 is yes": {
		wording{`200 {"code":1,"msg":"好"}`, `200 {"code":0,"msg":"不"}`, `200 {"code":0,"msg":"不"}`},
		"--granted json.code=1 --refused json.code=0",
	},
	"GraphQL": {
		wording{`200 {"data":{"claim":{"id":"%d"}}}`, `200 {"data":null,"errors":[{"path":["claim"]}]}`, `200 {"data":null,"errors":[{"path":["claim"]}]}`},
		"--granted 'json.data!=null' --refused 'json.errors!=null'",
	},
	"a page's heading": {
		wording{page("Danke"), page("Schon erhalten"), page("Ausverkauft")},
		"--granted 'body~<h1>Danke<' --refused 'body~Ausverkauft' --refused 'body~Schon erhalten'",
	},
	"an id of 0": {
		wording{`200 {"orderId":90000000%d}`, `200 {"orderId":-1}`, `200 {"orderId":0}`},
		"--refused json.orderId=0 --refused json.orderId=-1",
	},
	"an empty code": {wording{`200 {"coupon":"X%d"}`, `200 {"coupon":""}`, `200 {"coupon":""}`}, `--refused 'json.coupon=""'`},
	"long codes": {
		wording{`200 {"code":"00000000"}`, `200 {"code":"A0400101"}`, `200 {"code":"A0400101"}`},
		"--granted json.code=00000000 --refused json.code=A0400101",
	},
	"XML": {
		wording{"200 <r><n>%d</n><success>true</success></r>", "200 <r><n>%d</n><success>false</success></r>", "200 <r><n>%d</n><success>false</success></r>"},
		"--granted 'body~<success>true<' --refused 'body~<success>false<'",
	},
	"a paragraph": {
		wording{page("Shop</h1><p>It is yours.</p>"), page("Shop</h1><p>Sorry, no.</p>"), page("Shop</h1><p>Sorry, no.</p>")},
		"--granted 'body~It is yours.' --refused 'body~Sorry, no.'",
	},
	"the same order by its UUID": {wording{`200 {"order_uuid":"%s"}`, `200 {"order_uuid":"%s"}`, "410 "}, "--grant-id json.order_uuid"},
	"the same order on a page": {
		wording{page("Order %s"), page("Order %s"), "410 "},
		`--grant-id 'regex:Order\s+([\w-]*\d[\w-]*)'`,
	},
	"the same order": {
		wording{`200 {"orderId":"%s","for":"%u"}`, `200 {"orderId":"%s","for":"%u"}`, "410 "},
		"--grant-id json.orderId",
	},
}

// pasted returns the flags that a report offers.
func pasted(t *testing.T, e ending, want string) []string {
	t.Helper()
	if e.code != 3 || e.SuggestedFlags != want || !strings.Contains(e.text, "\n  "+want+"\n") {
		t.Fatalf("want exit 3 and %s, and got %s", want, e)
	}
	words, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+want).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(words)), "\n")
}

const bothOf20 = "--scenario=combined --stock=20 --n=400 --c=40 "

func TestACorrectServiceIsOfferedTheFlagsThatMakeItPass(t *testing.T) {
	for name, tc := range wordings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			flags := pasted(t, endingOf(t, "run", openService(t, 20, 1, tc.of(ask.atomically)).flags(bothOf20)...), tc.flags)
			if e := endingOf(t, "run", append(flags, openService(t, 20, 1, tc.of(ask.atomically)).flags(bothOf20)...)...); e.code != 0 {
				t.Errorf("with %q: %s", flags, e)
			}
		})
	}
}

func TestAnOversellSurvivesEachWording(t *testing.T) {
	for name, tc := range wordings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := endingOf(t, "run", openService(t, 23, 1, tc.of(ask.atomically)).flags(bothOf20)...)
			if e.code != 1 || *e.Violations[scenarios.Oversells] != 3 || len(e.Witnesses) != 1 {
				t.Errorf("want 3 oversells and no more, and got %s", e)
			}
		})
	}
}

// overStatus changes the replies of a correct service.
func overStatus(change func(a ask, status int) int) handler {
	return byStatus(func(a ask) int { return change(a, a.atomically()) })
}

func noOnce(a ask) int {
	if a.first("no") {
		return http.StatusConflict
	}
	return a.atomically()
}

// firstWinners get that status in place of their grant.
func firstWinners(n int, status int) handler {
	var winners atomic.Int64
	return overStatus(func(_ ask, usual int) int {
		if usual == http.StatusOK && winners.Add(1) <= int64(n) {
			return status
		}
		return usual
	})
}

// diesAfter leaves its gateway to answer.
func diesAfter(claims int64) handler {
	var seen atomic.Int64
	return byStatus(func(a ask) int {
		if seen.Add(1) > claims {
			return http.StatusServiceUnavailable
		}
		return a.atomically()
	})
}

// inQueue decides a moment after its reply. It drops a user's click while another of theirs is waiting.
func inQueue(decide func(ask) int) func(ask) int {
	return func(a ask) int {
		if a.first(a.user) {
			time.AfterFunc(10*databaseTrip, func() {
				a.marks.Delete(a.user)
				decide(a)
			})
		}
		return http.StatusOK
	}
}

// storedLate counts a grant only some time after its reply.
func storedLate(delay time.Duration) handler {
	return byStatus(func(a ask) (status int) {
		a.locked(func() {
			if status = a.check(0, 1); status == http.StatusOK {
				a.left--
			}
		})
		if status == http.StatusOK {
			time.AfterFunc(delay, func() { a.locked(func() { a.issued++; a.holders[a.user]++ }) })
		}
		return status
	})
}

// sixMoreLater is a queue that stores the stock at once, and then oversells.
func sixMoreLater() handler {
	var tooLate atomic.Int64
	return byStatus(func(a ask) int {
		if a.atomically() == http.StatusGone && tooLate.Add(1) <= 6 {
			time.AfterFunc(4*time.Second, func() { a.locked(a.write) })
		}
		return http.StatusAccepted
	})
}

func sometimesConflicts() handler {
	var seen atomic.Int64
	return wording{"200 ", `409 {"error":"conflict"}`, "410 "}.of(func(a ask) int {
		if seen.Add(1)%5 == 0 {
			return http.StatusConflict
		}
		return a.atomically()
	})
}

// limited lets so many claims in at once, and then one in each 10 ms.
func limited(burst float64, decide func(ask) int) handler {
	var mu sync.Mutex
	tokens, last := burst, time.Now()
	admits := func() bool {
		mu.Lock()
		defer mu.Unlock()
		tokens, last = min(tokens+time.Since(last).Seconds()*100, burst), time.Now()
		if tokens < 1 {
			return false
		}
		tokens--
		return true
	}
	return byStatus(func(a ask) int {
		if !admits() {
			return http.StatusTooManyRequests
		}
		return decide(a)
	})
}

// debounced tells a user to try again, for a second after their first click.
func debounced(decide func(ask) int) handler {
	busy, usual := wording{"", `409 {"error":"try again later"}`}.of(func(ask) int { return http.StatusConflict }), byStatus(decide)
	return func(w http.ResponseWriter, a ask) {
		if !a.first(a.user) {
			busy(w, a)
			return
		}
		time.AfterFunc(time.Second, func() { a.marks.Delete(a.user) })
		usual(w, a)
	}
}

// oneAtATime is correct, since it sheds whoever comes while it is busy.
func oneAtATime(a ask) int {
	if !a.first("busy") {
		return http.StatusTooManyRequests
	}
	defer a.marks.Delete("busy")
	return a.racily()
}

func tellsTheLastWinner(w http.ResponseWriter, a ask) {
	var status, left int
	a.locked(func() {
		if status = a.check(0, 1); status == http.StatusOK {
			a.write()
		}
		left = a.left
	})
	time.Sleep(databaseTrip)
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"soldOut":%t}`, left == 0)
}

// throttled has a reply of its own for that, and so has its gateway.
func throttled() handler {
	var seen atomic.Int64
	return byStatus(func(a ask) int {
		if turn := seen.Add(1); turn > 100 && turn%2 == 0 {
			return []int{http.StatusTooManyRequests, http.StatusLocked}[turn/2%2]
		}
		return a.atomically()
	})
}

func TestWhatTheDefaultsMakeOfAService(t *testing.T) {
	testenv.Need(t, "curl")
	const stockOf20 = "--scenario=stock --stock=20 --n=400 --c=40 "
	everyone := func(ask) int { return http.StatusOK }
	const withUnits = stockOf20 + "--quantity=1-2 "
	anyStock, withOrders := func(a ask) int { return a.decide(0, 1) }, wording{`200 {"id":%d}`, "409 ", "410 "}
	accepted, oneRefusal := wording{"202 ", "202 ", "202 "}, wording{"200 ", "409 no", "409 no"}
	for name, tc := range map[string]struct {
		flags        string
		stock, limit int
		handler
		code int
		says string
	}{
		"grants to everyone":                   {stockOf20, 20, 0, byStatus(everyone), 1, "380 oversells"},
		"the same, each with an order":         {bothOf20, 20, 1, wording{`200 {"id":%d,"user":"%u","sku":"a1"}`}.of(everyone), 1, "300 double-grants"},
		"the same, with one coupon":            {"--scenario=stock --stock=1", 1, 0, wording{`200 {"code":%d,"ok":true}`}.of(everyone), 1, "1,999 oversells"},
		"says no to everyone":                  {stockOf20, 20, 0, wording{`200 {"success":false}`}.of(everyone), 3, "no 2xx reply looks like a grant"},
		"an audit bears the grants out":        {stockOf20 + "+audit", 400, 0, wording{`201 {"status":"pending"}`}.of(ask.atomically), 1, "380 oversells"},
		"a no that makes up the stock":         {stockOf20, 19, 0, wording{`200 {"ok":true}`, `200 {"ok":false}`, "410 "}.of(noOnce), 3, "--granted json.ok=true"},
		"any stock will do, with cancels":      {withUnits + "+cancel", 20, 0, byStatus(anyStock), 1, "oversell"},
		"only enough, with cancels":            {withUnits + "+cancel", 20, 0, byStatus(ask.atomically), 0, "held"},
		"any stock will do, with orders":       {withUnits + "--grant-id=json.id", 20, 0, withOrders.of(anyStock), 1, "oversell"},
		"only enough, with orders":             {withUnits + "--grant-id=json.id", 20, 0, withOrders.of(ask.atomically), 0, "held"},
		"a race behind a rate limit":           {stockOf20, 20, 0, limited(5, ask.racily), 1, "oversell"},
		"no race behind one":                   {stockOf20, 20, 0, limited(5, ask.atomically), 0, "held"},
		"lets one in at a time":                {"--scenario=stock --stock=5", 5, 0, byStatus(oneAtATime), 0, "held"},
		"a debounce in place of the rule":      {bothOf20, 20, 1, debounced(ask.ignoringTheLimit), 1, "double-grant"},
		"a debounce before the rule":           {bothOf20, 20, 1, debounced(ask.atomically), 0, "held"},
		"tells the last winner so":             {stockOf20, 20, 0, tellsTheLastWinner, 0, "held"},
		"room for only one straddle":           {"--scenario=combined --stock=7 --limit=3 --quantity=1-3", 7, 3, byStatus(ask.atomically), 0, "held"},
		"a bare 503 hides an oversell":         {stockOf20, 25, 0, firstWinners(5, 503), 3, "--shed status=503"},
		"which an audit shows":                 {stockOf20 + "+audit", 25, 0, firstWinners(5, 503), 1, "5 oversells"},
		"one grant becomes a 503":              {stockOf20, 20, 0, firstWinners(1, 503), 3, "--shed status=503"},
		"and an audit settles it":              {stockOf20 + "+audit", 20, 0, firstWinners(1, 503), 0, "held"},
		"dies behind its gateway":              {"--scenario=per-user +audit", 2000, 1, diesAfter(60), 3, "as from a service that is down"},
		"every winner gets a 500":              {"--scenario=stock --stock=5 +setup +audit", 5, 0, firstWinners(5, 500), 3, "only 0 claims were told yes"},
		"a queue oversells late":               {stockOf20 + "+audit --queued=status=202", 20, 0, sixMoreLater(), 1, "6 oversells"},
		"a queue with no per-user rule":        {bothOf20 + "+audit --queued=status=202", 20, 1, accepted.of(inQueue(ask.ignoringTheLimit)), 1, "double-grant"},
		"a correct queue":                      {bothOf20 + "+audit --queued=status=202", 20, 1, accepted.of(inQueue(ask.atomically)), 0, "held"},
		"the same, with no flags":              {bothOf20, 20, 1, accepted.of(inQueue(ask.atomically)), 3, "give --queued status=202"},
		"says queued":                          {stockOf20, 20, 0, wording{`201 {"state":"queued"}`}.of(everyone), 3, "give --queued json.state=queued"},
		"409 for both refusals":                {bothOf20, 20, 1, oneRefusal.of(ask.atomically), 0, "either refusal"},
		"the same, oversold":                   {bothOf20, 22, 1, oneRefusal.of(ask.atomically), 1, "2 oversells"},
		"the same, given to --sold-out":        {bothOf20 + "--sold-out=status=409", 20, 1, oneRefusal.of(ask.atomically), 1, "give its condition to --refused"},
		"409 for try again":                    {stockOf20, 20, 0, sometimesConflicts(), 3, "give --shed json.error=conflict"},
		"and said to be a refusal":             {stockOf20 + "--already-claimed=status=409", 20, 0, sometimesConflicts(), 1, "false refusal"},
		"a set-up that stocks 30":              {"--scenario=stock +setup", 30, 0, byStatus(ask.atomically), 3, "give --stock"},
		"and a stock that says 100":            {ofStock + " +setup", 30, 0, byStatus(ask.atomically), 1, "70 undersells"},
		"stores its grants late":               {stockOf20 + "+audit", 20, 0, storedLate(2 * time.Second), 0, "held"},
		"never stores them":                    {stockOf20 + "+audit --timeout=2s", 20, 0, storedLate(time.Hour), 1, "20 lost grants"},
		"throttles behind a gateway that does": {stockOf20 + "--shed=status=423", 20, 0, throttled(), 0, "held"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			history := t.TempDir()
			e := endingOf(t, "run", openService(t, tc.stock, tc.limit, tc.handler).flags(tc.flags+" --history="+history)...)
			if e.code != tc.code || !strings.Contains(strings.Join(strings.Fields(e.text), " "), tc.says) {
				t.Errorf("want exit %d and %q, and got %s", tc.code, tc.says, e)
			}
			if again := endingOf(t, "check", history); again.code != e.code || again.Status != e.Status {
				t.Errorf("the run gave %s\nand its history %s", e, again)
			}
		})
	}
}

func TestProbeSaysWhatASaleWouldMisread(t *testing.T) {
	graphQL := wordings["GraphQL"].wording
	for name, tc := range map[string]struct {
		flags string
		stock int
		handler
		code int
		says string
	}{
		"errors with a 200":       {ofStock, 0, graphQL.of(ask.atomically), 3, "--refused 'json.errors!=null'"},
		"a grant, and then those": {"--scenario=stock --stock=1", 1, graphQL.of(ask.atomically), 3, "--granted 'json.data!=null'"},
		"two grants of one":       {"--scenario=stock --stock=1", 2, byStatus(ask.atomically), 3, "oversells"},
		"sold out after 1 of 100": {ofStock, 1, byStatus(ask.atomically), 3, "undersells"},
		"a broken invariant":      {ofStock + " --invariant=pwd", 100, byStatus(ask.atomically), 3, "broken invariants"},
		"two grants of 100":       {ofStock, 100, graphQL.of(ask.atomically), 0, "= granted"},
	} {
		if e := endingOf(t, "probe", openService(t, tc.stock, 0, tc.handler).flags(tc.flags+" --timeout=1s")...); e.code != tc.code || !strings.Contains(e.text, tc.says) {
			t.Errorf("%s: want exit %d and %q, and got %s", name, tc.code, tc.says, e)
		}
	}
}

// onlyInSale is racy in one of its sales, as a narrow race is.
func onlyInSale(number int64) handler {
	var sales atomic.Int64
	return byStatus(func(a ask) int {
		if a.first("counted") && sales.Add(1) == number {
			a.locked(func() { a.left++ })
		}
		return a.atomically()
	})
}

func TestConfirmingSales(t *testing.T) {
	t.Parallel()
	const sale = "--scenario=stock --stock=5 --n=100 +sale "
	history := t.TempDir()
	broken := endingOf(t, "run", openService(t, 5, 0, onlyInSale(3)).flags(sale+"--history="+history)...)
	if broken.code != 1 || len(broken.Rounds) != 2 || broken.Witnesses[scenarios.Oversells].Round != 2 {
		t.Errorf("the third sale oversold: %s", broken)
	}
	if again := endingOf(t, "check", history); again.code != 1 || again.Claims != broken.Claims {
		t.Errorf("its history: %s", again)
	}

	held := endingOf(t, "run", openService(t, 5, 0, onlyInSale(0)).flags(sale)...)
	if held.code != 0 || held.Claims != 100 || held.Evidence.ConfirmingSales == 0 || held.Evidence.Contests < 2 {
		t.Errorf("they should add only to the evidence, %+v: %s", held.Evidence, held)
	}
	if once := endingOf(t, "run", openService(t, 5, 0, onlyInSale(3)).flags(sale+"--rounds=1")...); once.code != 0 || once.Evidence.ConfirmingSales != 0 {
		t.Errorf("none should follow --rounds: %s", once)
	}
}

// Such a service may have replied while a request's last byte is still held back.
func TestAHuntOnAServiceThatAnswersBeforeItReadsTheBody(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	const body = "note=hello"
	s := openService(t, 2, 0, func(w http.ResponseWriter, a ask) {
		conn, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer func() { _ = conn.Close() }()
		for err == nil {
			_, _ = fmt.Fprintf(conn, "HTTP/1.1 %d X\r\nContent-Length: 0\r\n\r\n", a.atomically())
			_, _ = buffered.Discard(len(body))
			var next *http.Request
			if next, err = http.ReadRequest(buffered.Reader); err == nil {
				a.stall, a.user = a.service.stall(""), next.URL.Query().Get("user")
			}
		}
	})
	if e := endingOf(t, "hunt", s.flags("--scenario=stock --stock=2 --for=1s +setup -X GET -d "+body)...); e.code != 0 || e.Outcomes[scenarios.Unknown] > 0 {
		t.Error(e)
	}
}
