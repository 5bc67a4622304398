package http_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"seckill/internal/target"
	"seckill/scenarios"
)

func TestAConnectionIsKeptUnlessTheServerEndsIt(t *testing.T) {
	for header, want := range map[string]int{"keep-alive": 1, "close": 5} {
		var mu sync.Mutex
		peers := map[string]bool{}
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			peers[r.RemoteAddr] = true
			w.Header().Set("Connection", header)
		})
		sale := warmed(t, serviceAt(s.url))
		for id := range int64(5) {
			expect(t, sale, id, scenarios.Granted)
		}

		mu.Lock()
		if len(peers) != want || s.requests.Load() != 5 {
			t.Errorf("%s: %d requests on %d connections, want 5 on %d", header, s.requests.Load(), len(peers), want)
		}
		mu.Unlock()
	}
}

// earlierClaims covers a new connection, and one that has been kept and so takes the quick way.
var earlierClaims = []int64{1, 5}

// failingAfter returns a sale that has granted so many claims. The next one goes to the handler.
func failingAfter(t *testing.T, earlier int64, handle http.HandlerFunc) (*target.Session, *server) {
	t.Helper()
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("claim") == fmt.Sprint(earlier) {
			handle(w, r)
		}
	})
	sale := warmed(t, serviceAt(s.url))
	for id := range earlier {
		expect(t, sale, id, scenarios.Granted)
	}
	return sale, s
}

// A ready-made client would send it again, and so could win a second coupon.
func TestAClaimThatGetsNoReplyIsUnknownAndNotResent(t *testing.T) {
	for _, earlier := range earlierClaims {
		sale, s := failingAfter(t, earlier, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		answer, err := claim(t, sale, earlier)
		if answer.Outcome != scenarios.Unknown || err == nil || s.requests.Load() != earlier+1 {
			t.Errorf("%s, with %v, after %d requests", answer.Outcome, err, s.requests.Load())
		}
		expect(t, sale, earlier+1, scenarios.Granted)
	}
}

func TestAClaimThatTimesOutIsUnknownAndItsLateReplyIsNobodys(t *testing.T) {
	for _, earlier := range earlierClaims {
		sale, s := failingAfter(t, earlier, func(w http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			w.WriteHeader(http.StatusGone)
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		answer, err := sale.Claim(ctx, scenarios.Claim{ID: earlier, User: "1"})
		cancel()
		if answer.Outcome != scenarios.Unknown || !strings.Contains(fmt.Sprint(err), "--timeout") || s.requests.Load() != earlier+1 {
			t.Errorf("%s, with %v, after %d requests", answer.Outcome, err, s.requests.Load())
		}
		expect(t, sale, earlier+1, scenarios.Granted)
	}
}

func TestAClaimThatCannotConnectIsFailed(t *testing.T) {
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	answer, err := claim(t, warmed(t, serviceAt(gone.URL)), 0)
	if answer.Outcome != scenarios.Failed || err == nil {
		t.Errorf("%s, with %v", answer.Outcome, err)
	}
}

func TestCutEndsAClaimInFlight(t *testing.T) {
	for _, earlier := range earlierClaims {
		arrived := make(chan struct{})
		sale, _ := failingAfter(t, earlier, func(_ http.ResponseWriter, r *http.Request) {
			close(arrived)
			<-r.Context().Done()
		})
		go func() {
			<-arrived
			sale.Cut()
		}()
		answer, err := claim(t, sale, earlier)
		if answer.Outcome != scenarios.Unknown || !strings.Contains(fmt.Sprint(err), "closed before") {
			t.Errorf("%s, with %v", answer.Outcome, err)
		}
	}
}

func TestACertificateMustBeTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	err := join(t, serviceAt(server.URL)).Warm(t.Context())
	if !strings.Contains(fmt.Sprint(err), "give --cacert or --insecure") {
		t.Errorf("an unknown authority: %v", err)
	}

	trusting := serviceAt(server.URL)
	trusting.CACert = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	expect(t, warmed(t, trusting), 0, scenarios.Granted)

	careless := serviceAt(server.URL)
	careless.Insecure = true
	expect(t, warmed(t, careless), 0, scenarios.Granted)
}
