package http_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	httptarget "seckill/internal/target/http"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

const timeout = 30 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server counts the requests that it gets.
type server struct {
	url      string
	requests atomic.Int64
}

func serve(t *testing.T, handle http.HandlerFunc) *server {
	t.Helper()
	s := &server{}
	started := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(started.Close)
	s.url = started.URL
	return s
}

// serveRaw writes each reply byte for byte, and then hangs up.
func serveRaw(t *testing.T, reply func(*http.Request) string) *server {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, reply(r))
		_ = conn.Close()
	})
}

func serviceAt(url string) *spec.Service {
	return &spec.Service{URLs: []string{url + "/claim?claim={{claim}}"}, Request: spec.Request{Method: http.MethodPost}}
}

// join returns a sale that is set up, and has opened no connection.
func join(t *testing.T, service *spec.Service) *target.Session {
	t.Helper()
	job := spec.Job{Scenario: scenarios.Stock, Backend: scenarios.HTTP, Own: true}
	run := &spec.Run{
		Jobs: []spec.Job{job}, Rounds: 1, Service: service,
		Load: spec.Load{Concurrency: 1, Claims: 10, Stock: 5, Clicks: 1, Timeout: timeout},
	}
	site, err := httptarget.Open(run, store.Load{Clients: 1, Timeout: timeout}, console.Console{Out: io.Discard})
	check(t, err)
	t.Cleanup(site.Close)
	_, err = site.Reach(t.Context(), job)
	check(t, err)

	sale, err := site.Join(t.Context(), job, run.Sale(job, "s"))
	check(t, err)
	t.Cleanup(sale.Close)
	check(t, sale.Setup(t.Context()))
	return sale
}

func warmed(t *testing.T, service *spec.Service) *target.Session {
	t.Helper()
	sale := join(t, service)
	check(t, sale.Warm(t.Context()))
	return sale
}

func claim(t *testing.T, sale *target.Session, id int64) (load.Answer, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	return sale.Claim(ctx, scenarios.Claim{ID: id, User: sale.Users.Name(id)})
}

// expect makes a claim that must end with that outcome, and no error.
func expect(t *testing.T, sale *target.Session, id int64, want scenarios.Outcome) {
	t.Helper()
	answer, err := claim(t, sale, id)
	if err != nil || answer.Outcome != want {
		t.Errorf("claim %d is %s, with %+v, %v; want %s", id, answer.Outcome, answer.Reply, err, want)
	}
}
