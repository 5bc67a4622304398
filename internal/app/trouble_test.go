package app_test

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"seckill/internal/store/throwaway"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

// onBoth runs a test on a real Redis and a real MongoDB. Its flag names the server.
func onBoth(t *testing.T, test func(t *testing.T, server *throwaway.Server, flag string)) {
	t.Helper()
	t.Run("redis", func(t *testing.T) { test(t, testenv.Redis(t), "--redis=") })
	t.Run("mongo", func(t *testing.T) { test(t, sharedMongo(t).Server, "--mongo=") })
}

func TestServerDiesInMidRun(t *testing.T) {
	t.Parallel()
	t.Run("redis", func(t *testing.T) { testServerDies(t, testenv.Redis(t), "--redis=") })
	t.Run("mongo", func(t *testing.T) { testServerDies(t, testenv.Mongo(t), "--mongo=") })
}

func testServerDies(t *testing.T, server *throwaway.Server, flag string) {
	t.Helper()
	cfg := configure(t, "--scenario=stock --strategy=atomic,capped --c=20 --n=1000000000 "+flag+server.URL)
	r := execute(t.Context(), at(cfg, 300, server.Stop))
	res := only(t, r)
	if r.Verdict != report.Inconclusive || !r.Partial || !res.Unhealthy || res.Status != scenarios.Inconclusive || len(r.Skipped) != 1 {
		t.Errorf("%s, partial %t, %s (%s), skipped %v", r.Verdict, r.Partial, res.Status, res.Reason, r.Skipped)
	}
	decided := res.Outcomes[scenarios.Granted] + res.Outcomes[scenarios.SoldOut]
	if timed := res.Histogram.HDR.TotalCount(); timed != decided || decided == res.Claims || len(res.Errors) == 0 {
		t.Errorf("%d claims timed of %v, errors %v", timed, res.Outcomes, res.Errors)
	}
	if res.Violations[scenarios.LostGrants] != nil {
		t.Error("lost grants were counted with no audit")
	}
}

func TestInterruptedRunIsAuditedAndPartial(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, server *throwaway.Server, flag string) {
		t.Helper()
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		r := execute(ctx, at(configure(t, "--scenario=stock --strategy=atomic --c=20 --n=1000000000 "+flag+server.URL), 300, interrupt))
		res := only(t, r)
		if r.Verdict != report.Inconclusive || !r.Partial || res.Unhealthy || len(res.Errors) > 0 || *res.Counter != res.Claims {
			t.Errorf("%s, partial %t, %q, errors %v, counter %d of %d claims", r.Verdict, r.Partial, res.Reason, res.Errors, *res.Counter, res.Claims)
		}
	})
}

// proxy passes connections on to a server, and can lose one reply.
type proxy struct {
	addr      string
	opened    atomic.Int64
	loseReply atomic.Pointer[string] // the next one that holds this text
}

func newProxy(t *testing.T, server *throwaway.Server) *proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{addr: listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			p.opened.Add(1)
			go p.serve(client, server.Addr)
		}
	}()
	return p
}

func (p *proxy) serve(client net.Conn, addr string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := server.Read(buffer)
		text := p.loseReply.Load()
		if err != nil || text != nil && strings.Contains(string(buffer[:n]), *text) && p.loseReply.CompareAndSwap(text, nil) {
			return
		}
		_, _ = client.Write(buffer[:n])
	}
}

func TestLostReplyIsUnknownAndNotResent(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, server *throwaway.Server, flag string) {
		t.Helper()
		reply := map[string]string{"--redis=": ":", "--mongo=": "issued"}[flag]
		for _, mode := range []string{"shared", "dedicated"} {
			p := newProxy(t, server)
			url := strings.Replace(server.URL, server.Addr, p.addr, 1)
			cfg := configure(t, "--scenario=stock --strategy=atomic --c=1 --n=200 --stock=20 --redis-connections="+mode+" "+flag+url)
			res := only(t, execute(t.Context(), at(cfg, 5, func() { p.loseReply.Store(&reply) })))
			sent := res.Claims - res.Outcomes[scenarios.Failed]
			if res.Outcomes[scenarios.Unknown] != 1 || res.Outcomes[scenarios.Granted] != 19 || *res.Counter != sent || len(res.Witnesses) > 0 {
				t.Errorf("%s: %v, counter %d, %v, %v", mode, res.Outcomes, *res.Counter, res.Witnesses, res.Errors)
			}
		}
	})
}

func TestConnectionsAreOpenBeforeTheBurst(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, server *throwaway.Server, flag string) {
		t.Helper()
		p := newProxy(t, server)
		var before int64
		cfg := configure(t, "--scenario=stock --strategy=capped --c=150 --n=600 --redis-connections=dedicated "+flag+strings.Replace(server.URL, server.Addr, p.addr, 1))
		res := only(t, execute(t.Context(), at(cfg, 0, func() { before = p.opened.Load() })))
		if after := p.opened.Load(); before < 150 || after != before || res.Status != scenarios.Held {
			t.Errorf("%d connections at the first claim, %d at the end; %s", before, after, res.Status)
		}
	})
}

func TestRejectedWritesAreFailedAndUnhealthy(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	cfg := configure(t, "--scenario=stock --strategy=atomic --c=50 --n=5000 --stock=4000 --redis="+server.URL)
	admin := redisClient(t, server)
	r := execute(t.Context(), at(cfg, 500, func() { admin.ConfigSet(t.Context(), "maxmemory", "1") }))
	res := only(t, r)
	if r.Verdict != report.Inconclusive || len(res.Errors) != 1 || !strings.HasPrefix(res.Errors[0].Cause, "OOM") ||
		res.Outcomes[scenarios.Unknown] > 0 || *res.Counter != res.Outcomes[scenarios.Granted] {
		t.Errorf("%s: %v, counter %d, %v", r.Verdict, res.Outcomes, *res.Counter, res.Errors)
	}
}
