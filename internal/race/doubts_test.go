//nolint:thelper // the functions that sideBySide runs are subtests
package race_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seckill/internal/testenv/raced"
	"seckill/report"
	"seckill/scenarios"
)

// ticket is a correct service: the first user to take a sale's ticket has it. A test replaces some of its routes.
type ticket struct {
	mu      sync.Mutex
	holders map[string]string
	routes  map[string]http.HandlerFunc
}

func newTicket() *ticket {
	s := &ticket{holders: map[string]string{}}
	s.routes = map[string]http.HandlerFunc{
		"/take": func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			time.Sleep(5 * time.Millisecond)
			if s.holders[r.FormValue("sale")] != "" {
				w.WriteHeader(http.StatusConflict)
				return
			}
			s.holders[r.FormValue("sale")] = r.FormValue("user")
		},
		"/state": func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprintf(w, `{"holder": %q}`, s.holder(r)) },
	}
	return s
}

func (s *ticket) holder(r *http.Request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.holders[r.FormValue("sale")]
}

const (
	takeTwice = "race: {take: {url: 'SHOP/take?sale={{sale}}&user={{user}}'}}\n"
	observed  = "observe: {url: 'SHOP/state?sale={{sale}}'}\n"
)

func (s *ticket) open(t *testing.T, config string) (path string) {
	t.Helper()
	mux := http.NewServeMux()
	for route, handler := range s.routes {
		mux.HandleFunc(route, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	path = filepath.Join(t.TempDir(), "race.yaml")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(config, "SHOP", server.URL)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAPairThatWasNotTestedDoesNotHold(t *testing.T) {
	t.Parallel()
	all := &sideBySide{T: t}
	defer all.Wait()
	var looks atomic.Int64
	for name, c := range map[string]struct {
		config, reason string
		state          func(*ticket, *http.Request) string
	}{
		"nothing changes": {takeTwice + observed, "take never changed what is observed, and gave 200",
			func(*ticket, *http.Request) string { return "{}" }},
		"one has a wrong URL": {config: "race: {take: {url: 'SHOP/take?sale={{sale}}&user=1'}, drop: {url: SHOP/typo}}\npairs: [take, drop]\n" + observed,
			reason: "drop never changed what is observed, and gave 404"},
		"an observer has a wrong URL": {config: takeTwice + "observe: [{url: 'SHOP/state?sale={{sale}}'}, {url: SHOP/typo}]",
			reason: "observe 2 failed: its reply is never 2xx, but 404"},
		"an observer fails": {config: takeTwice + "observe: {run: 'echo no table >&2; exit 4'}", reason: "observe 1 failed: exit status 4: no table"},
		"the set-up fails":  {config: takeTwice + observed + "setup: exit 5", reason: "the set-up failed: exit status 5"},
		"a step fails":      {config: takeTwice + observed + "before: {url: SHOP/typo}", reason: "before 1"},
		"an observation is too large": {takeTwice + observed, "over the limit of 1024 KiB",
			func(*ticket, *http.Request) string { return strings.Repeat("x", 1<<20+1) }},
		"the serial runs differ": {takeTwice + observed, "gave different results in json.rows",
			func(s *ticket, r *http.Request) string {
				if s.holder(r) == "" {
					s.mu.Lock()
					defer s.mu.Unlock()
					looks.Store(int64(len(s.holders)))
					return `{"rows": []}`
				}
				return `{"rows": [` + strings.Repeat(`"row", `, int(looks.Load()%2)) + `"row"]}`
			}},
	} {
		all.run(name, func(t *testing.T) {
			s := newTicket()
			if c.state != nil {
				s.routes["/state"] = func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, c.state(s, r)) }
			}
			expect(t, race(t, s.open(t, c.config), "--for=200ms"), scenarios.Inconclusive, c.reason)
		})
	}
}

func TestWhatAPairMayBe(t *testing.T) {
	t.Parallel()
	all := &sideBySide{T: t}
	defer all.Wait()

	all.run("two users, and a large observation", func(t *testing.T) {
		s := newTicket()
		s.routes["/state"] = func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintf(w, `{"terms": %q, "holder": %q}`, strings.Repeat("x", 300<<10), s.holder(r))
		}
		config := "race: {mine: &take {url: 'SHOP/take?sale={{sale}}&user={{user}}'}, rival: {<<: *take, as: B}}\npairs: [[mine, rival]]\n" + observed
		r := race(t, s.open(t, config), "--for=300ms")
		expect(t, r, scenarios.Held)
		if noise := r.Pairs[0].Noise; len(noise) > 0 {
			t.Errorf("%v was taken for noise, though it says whose the ticket is", noise)
		}
	})

	all.run("a card that is sometimes declined", func(t *testing.T) {
		s := newTicket()
		take := s.routes["/take"]
		var requests atomic.Int64
		s.routes["/take"] = func(w http.ResponseWriter, r *http.Request) {
			if n := requests.Add(1); n == 9 || n == 10 { // those of the second try, and of no serial run
				r.Form = url.Values{"sale": {r.FormValue("sale")}, "user": {"nobody"}}
			}
			take(w, r)
		}
		expect(t, race(t, s.open(t, takeTwice+observed), "--for=300ms"), scenarios.Inconclusive, "rule out chance")
	})

	for _, replies := range [][2]string{{`{"success": true}`, `{"success": false}`}, {`{"code": 0}`, `{"code": 1002}`}} {
		all.run("a refusal that is counted only when the lock is free: "+replies[1], func(t *testing.T) {
			s := newTicket()
			var busy sync.Mutex
			var attempts sync.Map
			s.routes["/take"] = func(w http.ResponseWriter, r *http.Request) {
				if !busy.TryLock() {
					_, _ = io.WriteString(w, replies[1])
					return
				}
				defer busy.Unlock()
				time.Sleep(10 * time.Millisecond)
				if _, isTaken := attempts.LoadOrStore(r.FormValue("sale"), 1); isTaken {
					attempts.Store(r.FormValue("sale"), 2)
					_, _ = io.WriteString(w, replies[1])
					return
				}
				_, _ = io.WriteString(w, replies[0])
			}
			s.routes["/state"] = func(w http.ResponseWriter, r *http.Request) {
				n, _ := attempts.Load(r.FormValue("sale"))
				_, _ = fmt.Fprintf(w, `{"attempts": "%v"}`, n)
			}
			expect(t, race(t, s.open(t, takeTwice+observed), "--for=500ms"), scenarios.Held)
		})
	}

	all.run("a gap in a restarted sequence with an unusual name", func(t *testing.T) {
		s := newTicket()
		take := s.routes["/take"]
		var inFlight atomic.Int64
		var overlapped sync.Map // the sales in which a transaction was rolled back
		s.routes["/take"] = func(w http.ResponseWriter, r *http.Request) {
			if inFlight.Add(1) > 1 {
				overlapped.Store(r.FormValue("sale"), true)
			}
			defer inFlight.Add(-1)
			take(w, r)
		}
		s.routes["/state"] = func(w http.ResponseWriter, r *http.Request) {
			_, hasGap := overlapped.Load(r.FormValue("sale"))
			switch {
			case s.holder(r) == "":
				_, _ = io.WriteString(w, `[]`)
			case hasGap:
				_, _ = io.WriteString(w, `[{"folio": 2, "status": "taken"}]`)
			default:
				_, _ = io.WriteString(w, `[{"folio": 1, "status": "taken"}]`)
			}
		}
		expect(t, race(t, s.open(t, takeTwice+observed), "--for=500ms"), scenarios.Inconclusive, "--ignore", "folio")
	})

	crashing := raced.Service{Kind: raced.Crashing, Pair: raced.PayAndCancel}
	all.run("a 500 under contention", func(t *testing.T) {
		expect(t, race(t, crashing.Open(t, ""), "--for=4s"), scenarios.Broken, "gave errors under contention", "500")
	})
	all.run("a 500 that is allowed", func(t *testing.T) {
		r := race(t, crashing.Open(t, ""), "--for=500ms", "--allow=errors_under_contention")
		expect(t, r, scenarios.Held)
		if r.Pairs[0].Violations[scenarios.ErrorsUnderContention] == 0 {
			t.Error("the errors were not counted")
		}
	})

	all.run("interrupted", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		s := newTicket()
		s.routes["/stop"] = func(http.ResponseWriter, *http.Request) { cancel() }
		config := "race: {take: {url: 'SHOP/take?sale={{sale}}&user=1'}, stop: {url: SHOP/stop}}\npairs: [[take, take], [take, stop], [stop, stop]]\n"
		r, err := raced.Race(ctx, "--for=300ms", "--config", s.open(t, config+observed))
		if err != nil {
			t.Fatal(err)
		}
		if !r.Partial || r.Verdict != report.Inconclusive || len(r.Pairs) != 2 || r.Pairs[0].Status != scenarios.Held {
			t.Errorf("want the first pair held and the second cut short; got\n%s", text(t, r))
		}
	})
}
