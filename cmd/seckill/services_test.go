package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"seckill/report"
)

// Small services in memory, for the tests of what a run does under its defaults. A sleep in one stands for its database.

const databaseTrip = 2 * time.Millisecond

// raceWindow is between a racy check and its write. It is wide, since other tests keep the machine busy.
var raceWindow = 30 * time.Millisecond

// stall is the state of one sale.
type stall struct {
	mu      sync.Mutex
	left    int
	limit   int // 0 is none
	holders map[string]int
	issued  int
	marks   sync.Map // for a service's own locks and caches
}

// ask is a claim as a service sees it.
type ask struct {
	*stall
	service  *service
	user     string
	quantity int
}

func (s *stall) locked(step func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	step()
}

// check returns the status that the state calls for, if the claim were for those units against the limit and the stock.
func (a ask) check(ofLimit, ofStock int) int {
	switch {
	case a.limit > 0 && a.holders[a.user]+ofLimit > a.limit:
		return http.StatusConflict
	case ofStock > a.left:
		return http.StatusGone
	}
	return http.StatusOK
}

func (a ask) write() {
	a.left -= a.quantity
	a.issued += a.quantity
	a.holders[a.user] += a.quantity
}

// decide checks and writes in one step.
func (a ask) decide(ofLimit, ofStock int) (status int) {
	a.locked(func() {
		status = a.check(ofLimit, ofStock)
		if status == http.StatusOK {
			a.write()
		}
	})
	return status
}

func (a ask) atomically() int { return a.decide(a.quantity, a.quantity) }

// ignoringTheLimit has no per-user rule.
func (a ask) ignoringTheLimit() int { return a.decide(-1<<30, a.quantity) }

func (a ask) racily() (status int) {
	a.locked(func() { status = a.check(a.quantity, a.quantity) })
	if status == http.StatusOK {
		time.Sleep(raceWindow)
		a.locked(a.write)
	}
	return status
}

// first reports whether the name was not marked, and marks it.
func (s *stall) first(name string) bool {
	_, wasMarked := s.marks.LoadOrStore(name, true)
	return !wasMarked
}

// service holds a sale for each name that it is given.
type service struct {
	*httptest.Server
	stock, limit int
	config       string // has its cancel step

	mu     sync.Mutex
	stalls map[string]*stall
}

type handler func(w http.ResponseWriter, a ask)

// byStatus answers with no body, after a trip to the database.
func byStatus(decide func(ask) int) handler {
	return func(w http.ResponseWriter, a ask) {
		status := decide(a)
		time.Sleep(databaseTrip)
		w.WriteHeader(status)
	}
}

func openService(tb testing.TB, stock, limit int, handle handler) *service {
	tb.Helper()
	s := &service{config: filepath.Join(tb.TempDir(), "cancels.yaml"), stock: stock, limit: limit, stalls: map[string]*stall{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/claim", func(w http.ResponseWriter, r *http.Request) {
		quantity, _ := strconv.Atoi(r.FormValue("quantity")) // one, if it is not given
		handle(w, ask{s.stall(r.FormValue("sale")), s, r.FormValue("user"), max(quantity, 1)})
	})
	mux.HandleFunc("/cancel", func(_ http.ResponseWriter, r *http.Request) {
		quantity, _ := strconv.Atoi(r.FormValue("quantity")) // the tests always give one
		a := ask{s.stall(""), s, r.FormValue("user"), -quantity}
		a.locked(func() {
			if a.first("cancelled " + r.FormValue("claim")) {
				a.write()
			}
		})
	})
	mux.HandleFunc("/reset", func(http.ResponseWriter, *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		clear(s.stalls)
	})
	mux.HandleFunc("/audit", func(w http.ResponseWriter, r *http.Request) {
		sale := s.stall(r.FormValue("sale"))
		sale.locked(func() { _ = json.NewEncoder(w).Encode(sale.audit()) })
	})
	s.Server = httptest.NewServer(mux)
	tb.Cleanup(s.Close)
	cancel := "cancel: {url: '" + s.URL + "/cancel?user={{user}}&claim={{claim}}&quantity={{quantity}}'}"
	if err := os.WriteFile(s.config, []byte(cancel), 0o600); err != nil {
		tb.Fatal(err)
	}
	return s
}

type audit struct {
	Issued  int      `json:"issued"`
	Holders []string `json:"holders"`
}

func (s *stall) audit() audit {
	a := audit{Issued: s.issued, Holders: []string{}}
	for user, held := range s.holders {
		a.Holders = append(a.Holders, slices.Repeat([]string{user}, held)...)
	}
	return a
}

func (s *service) stall(sale string) *stall {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stalls[sale] == nil {
		s.stalls[sale] = &stall{left: s.stock, limit: s.limit, holders: map[string]int{}}
	}
	return s.stalls[sale]
}

// flags turns +setup, +audit, +cancel and +sale into the flags that give the service a reset, an audit, cancels, or a name for each sale.
func (s *service) flags(given string) (flags []string) {
	url := "--url=" + s.URL + "/claim?user={{user}}"
	for word := range strings.FieldsSeq(given) {
		switch {
		case word == "+sale":
			url += "&sale={{sale}}"
		case word == "+cancel":
			flags = append(flags, "--config="+s.config)
		case word == "+setup":
			flags = append(flags, "--setup=curl -sf "+s.URL+"/reset")
		case word == "+audit":
			flags = append(flags, "--audit=curl -sf "+s.URL+"/audit")
		case strings.HasPrefix(word, "--quantity"):
			url += "&quantity={{quantity}}"
			fallthrough
		default:
			flags = append(flags, word)
		}
	}
	return append(flags, url)
}

// ending is how a command ended.
type ending struct {
	code int
	text string
	report.Result
}

func (e ending) String() string { return fmt.Sprintf("exit %d\n%s", e.code, e.text) }

func endingOf(tb testing.TB, command string, args ...string) (e ending) {
	tb.Helper()
	saved := filepath.Join(tb.TempDir(), "report.json")
	if command != "probe" {
		args = append(args, "--out="+saved)
	}
	cmd := exec.CommandContext(tb.Context(), "seckill", append([]string{command}, args...)...)
	text, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		tb.Fatal(err)
	}
	e.code, e.text = cmd.ProcessState.ExitCode(), string(text)
	if command == "probe" {
		return e
	}

	var r report.Report
	data, err := os.ReadFile(saved)
	if err := cmp.Or(err, json.Unmarshal(data, &r)); err != nil || len(r.Results) != 1 {
		tb.Fatalf("%v\n%s", err, e)
	}
	e.Result = r.Results[0]
	return e
}
