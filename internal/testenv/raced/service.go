package raced

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Kind is how a service keeps its requests apart, and how it replies.
type Kind string

// The kinds. All but Serializable keep their data in memory, and simulate the round trip to a database.
const (
	Mutex        Kind = "a mutex"
	TryLock      Kind = "a try-lock that answers 409"
	Coded        Kind = "a try-lock that answers 200 with a code"
	StaleEcho    Kind = "a reply with a figure from before the lock"
	LateLedger   Kind = "a ledger written 30 ms late"
	Serializable Kind = "SERIALIZABLE with retry, on PostgreSQL"

	// Shared has no ledger, and shows only a count that runs on from sale to sale.
	Shared Kind = "a count that drifts"
	// LateSecondRow writes a row at once, unless another write overtook it. That row follows a second later.
	LateSecondRow Kind = "a second row a second later"
	// Crashing answers 500 in place of waiting for the lock.
	Crashing Kind = "a 500 under contention"
)

// Kinds is those that go with any pair.
var Kinds = []Kind{Mutex, TryLock, Coded, StaleEcho, LateLedger, Serializable}

// Service is one row of the table.
type Service struct {
	Kind Kind
	Pair Pair
	Racy bool // it takes no lock, or runs at READ COMMITTED
}

func (s Service) String() string {
	if s.Racy {
		return fmt.Sprintf("%s, racy twin of %s", s.Pair.Name, s.Kind)
	}
	return fmt.Sprintf("%s, %s", s.Pair.Name, s.Kind)
}

const (
	roundTrip = 10 * time.Millisecond
	timer     = 240 * time.Millisecond
)

var errBusy = errors.New("busy")

// entry is a row of the ledger. Its id, code and time differ in each sale.
type entry struct {
	ID   int64     `json:"id"`
	Code string    `json:"code"`
	At   time.Time `json:"at"`
	What string    `json:"what"`
}

type sale struct {
	name string
	lock sync.Mutex // of the operations

	mu      sync.Mutex
	figures figures
	ledger  []entry
}

func (s *sale) read() figures {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.figures)
}

type server struct {
	Service
	db    *database // nil unless it is Serializable
	sales sync.Map
	rows  atomic.Int64
}

// Open starts the service, which ends with the test, and returns the path of its config.
// Postgres is the URL of a database, which only a Serializable one needs.
func (s Service) Open(tb testing.TB, postgres string) (config string) {
	tb.Helper()
	shop := &server{Service: s}
	if s.Kind == Serializable {
		shop.db = openDatabase(tb, postgres, s.Racy)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /open", shop.open)
	mux.HandleFunc("POST /do/{operation}", shop.do)
	mux.HandleFunc("GET /state", shop.state)
	listening := httptest.NewServer(mux)
	tb.Cleanup(listening.Close)

	text := "before: {url: \"SHOP/open?sale={{sale}}\"}\nobserve: {url: \"SHOP/state?sale={{sale}}\"}\nrace:\n" + s.Pair.participants
	config = filepath.Join(tb.TempDir(), "race.yaml")
	if err := os.WriteFile(config, []byte(strings.ReplaceAll(text, "SHOP", listening.URL)), 0o600); err != nil {
		tb.Fatal(err)
	}
	return config
}

func (s *server) open(w http.ResponseWriter, r *http.Request) {
	opened := &sale{name: r.FormValue("sale"), figures: freshFigures()}
	s.sales.Store(opened.name, opened)
	if s.db != nil {
		if err := s.db.open(r.Context(), opened); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
	if s.Pair.hasTimer {
		time.AfterFunc(timer, func() { _, _ = s.apply(context.Background(), opened, "cancel", true) })
	}
}

func (s *server) saleOf(r *http.Request) *sale {
	found, _ := s.sales.Load(r.FormValue("sale"))
	return found.(*sale)
}

func (s *server) do(w http.ResponseWriter, r *http.Request) {
	sold := s.saleOf(r)
	body := map[string]string{"trace": rand.Text(), "code": "OK"}
	if s.Kind == StaleEcho {
		body["was"] = fmt.Sprint(sold.read())
	}
	waits := s.Kind != TryLock && s.Kind != Coded && s.Kind != Crashing
	done, err := s.apply(r.Context(), sold, r.PathValue("operation"), waits)

	status := http.StatusOK
	switch {
	case errors.Is(err, errBusy) && s.Kind != Crashing:
		status, body["code"] = http.StatusConflict, "BUSY"
	case err != nil:
		status, body["code"] = http.StatusInternalServerError, err.Error()
	case !done:
		status, body["code"] = http.StatusConflict, "REFUSED"
	}
	if s.Kind == Coded {
		status = http.StatusOK
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *server) apply(ctx context.Context, sold *sale, name string, waits bool) (done bool, err error) {
	if s.db != nil {
		return s.db.apply(ctx, sold, name)
	}
	if !s.Racy {
		if waits {
			sold.lock.Lock()
		} else if !sold.lock.TryLock() {
			return false, errBusy
		}
		defer sold.lock.Unlock()
	}

	read := sold.read()
	time.Sleep(roundTrip)
	written := operations[name](read)
	if written == nil {
		return s.Kind == Shared || s.Kind == LateSecondRow, nil // as a webhook's receiver does, it acknowledges a repeat
	}
	sold.mu.Lock()
	wasOvertaken := !maps.Equal(read, sold.figures)
	maps.Copy(sold.figures, written)
	sold.mu.Unlock()

	record := func() {
		sold.mu.Lock()
		defer sold.mu.Unlock()
		sold.ledger = append(sold.ledger, entry{s.rows.Add(1), rand.Text(), time.Now(), name})
	}
	switch {
	case s.Kind == LateLedger:
		time.AfterFunc(30*time.Millisecond, record)
	case s.Kind == LateSecondRow && wasOvertaken:
		time.AfterFunc(time.Second, record)
	default:
		record()
	}
	return true, nil
}

func (s *server) state(w http.ResponseWriter, r *http.Request) {
	sold := s.saleOf(r)
	if s.Kind == Shared {
		_, _ = fmt.Fprintf(w, "%d|%d\n", sold.read()["status"], s.rows.Load())
		return
	}
	var shown struct {
		Figures figures   `json:"figures"`
		Ledger  []entry   `json:"ledger"`
		Now     time.Time `json:"now"`
	}
	sold.mu.Lock()
	shown.Figures, shown.Ledger, shown.Now = maps.Clone(sold.figures), append([]entry{}, sold.ledger...), time.Now()
	sold.mu.Unlock()
	if s.db != nil {
		var err error
		if shown.Figures, shown.Ledger, err = s.db.state(r.Context(), sold); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	mathrand.Shuffle(len(shown.Ledger), func(i, j int) { shown.Ledger[i], shown.Ledger[j] = shown.Ledger[j], shown.Ledger[i] })
	_ = json.NewEncoder(w).Encode(shown)
}
