package app_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/app"
	"seckill/internal/lesson"
	"seckill/internal/sys/console"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

// redisShop is a test service that keeps its sale in Redis, and reaches that through the proxy.
type redisShop struct {
	*httptest.Server
	*redis.Client
	route string
}

// shopClaim returns the status of a claim.
type shopClaim func(ctx context.Context, s *redisShop, user string) int

const sessionID = "b4x7k2m9q1w8z5n3"

func openRedisShop(t *testing.T, claim shopClaim) *redisShop {
	t.Helper()
	testenv.Need(t, "curl")
	port := testenv.FreePort(t)
	s := &redisShop{route: port + "=" + testenv.Redis(t).URL}
	s.Client = redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port, MaxRetries: -1, PoolSize: 200})

	mux := http.NewServeMux()
	mux.HandleFunc("/reset", func(w http.ResponseWriter, r *http.Request) {
		if s.FlushAll(r.Context()).Err() != nil || s.Set(r.Context(), "left", r.FormValue("stock"), 0).Err() != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	mux.HandleFunc("/audit", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, s.LLen(r.Context(), "orders").Val())
	})
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: r.FormValue("user") + "_" + sessionID})
	})
	mux.HandleFunc("/claim", func(w http.ResponseWriter, r *http.Request) {
		user := r.FormValue("user")
		if cookie, err := r.Cookie("sid"); err == nil {
			user = strings.TrimSuffix(cookie.Value, "_"+sessionID)
		}
		w.WriteHeader(claim(context.WithoutCancel(r.Context()), s, user))
	})
	s.Server = httptest.NewServer(mux)
	t.Cleanup(func() {
		s.Server.Close()
		_ = s.Client.Close()
	})
	return s
}

func (s *redisShop) flags() []string {
	return []string{
		"--url=" + s.URL + "/claim?user={{user}}", "--proxy=" + s.route, "--setup=curl -fsS " + s.URL + "/reset?stock=$SECKILL_STOCK",
	}
}

func checkThenTake(ctx context.Context, s *redisShop, _ string) int {
	if left, _ := s.Get(ctx, "left").Int(); left < 1 {
		return http.StatusGone
	}
	s.Decr(ctx, "left")
	return http.StatusOK
}

func takeOne(ctx context.Context, s *redisShop, _ string) int {
	if s.Decr(ctx, "left").Val() < 0 {
		return http.StatusGone
	}
	return http.StatusOK
}

func tryToLearn(t *testing.T, args string, whole ...string) (*lesson.Lesson, error) {
	t.Helper()
	return app.Explain(t.Context(), explanation(t, args, whole...), nil, console.Console{Out: io.Discard})
}

func TestASoundStockDoesNotHideARaceForOneUser(t *testing.T) {
	t.Parallel()
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		if s.SIsMember(ctx, "holders", user).Val() {
			return http.StatusConflict
		}
		status := takeOne(ctx, s, user)
		if status == http.StatusOK {
			s.SAdd(ctx, "holders", user)
		}
		return status
	})
	l := learn(t, explanation(t, "--scenario=combined", s.flags()...))
	if l.Rules[scenarios.DoubleGrants] == 0 || !strings.Contains(l.Command, "--claimants=A,A --stock=2") || !strings.Contains(lanes(t, l), "SISMEMBER holders A → 0") {
		t.Error(lanes(t, l))
	}

	l = learn(t, explanation(t, "--scenario=combined --stock=1", s.flags()...))
	if l.Status != scenarios.Inconclusive || !strings.Contains(l.Reason, "cannot test the limit") {
		t.Error(lanes(t, l))
	}
}

func TestARaceInMemoryIsLeftToTheBurst(t *testing.T) {
	var sold atomic.Bool
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, _ string) int {
		if s.Decr(ctx, "left").Val() == 0 {
			sold.Store(false)
		}
		if sold.Load() {
			return http.StatusGone
		}
		time.Sleep(2 * time.Millisecond) // stands for a call that passes no proxy
		sold.Store(true)
		return http.StatusOK
	})
	l := learn(t, explanation(t, "--scenario=stock", s.flags()...))
	if l.Broken > 0 || !l.Exhaustive || !l.IsBroken() || l.Burst.Rule != scenarios.Oversells {
		t.Error(lanes(t, l))
	}
}

func TestAJourneyIsExplainedWithoutItsSecrets(t *testing.T) {
	t.Parallel()
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		s.Get(ctx, "session:"+sessionID)
		s.Set(ctx, "session:"+sessionID, user+"_"+sessionID, 0)
		return checkThenTake(ctx, s, user)
	})
	config := filepath.Join(t.TempDir(), "shop.yaml")
	check(t, os.WriteFile(config, fmt.Appendf(nil, `
scenario: stock
stock: 100
rate: 50
duration: 1h
proxy: %s
setup: curl -fsS %[2]s/reset?stock=$SECKILL_STOCK
login:
  - url: %[2]s/login?user={{user}}
url: %[2]s/claim
`, s.route, s.URL), 0o600))

	l := learn(t, explanation(t, "--config="+config))
	var all strings.Builder
	check(t, lesson.JSON(&all, l))
	check(t, lesson.HTML(&all, l))
	if l.Broken == 0 || *l.Stock != 1 || !strings.Contains(all.String(), "session:***") || strings.Contains(all.String(), sessionID[:6]) {
		t.Error(lanes(t, l))
	}
}

func TestSteppingThroughAService(t *testing.T) {
	t.Parallel()
	s := openRedisShop(t, checkThenTake)
	cfg := explanation(t, "--scenario=stock --step", s.flags()...)
	l, err := app.Explain(t.Context(), cfg, strings.NewReader("1\n2\n1\n2\nq\n"), console.Console{Out: io.Discard})
	check(t, err)
	if fmt.Sprint(l.Shown.Order) != "[1 2 1 2 2 1]" || l.Broken != 1 || l.Shown.Issued != nil {
		t.Error(lanes(t, l))
	}
}

func TestAWriteAfterTheReplyIsNoStep(t *testing.T) {
	t.Parallel()
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		defer time.AfterFunc(5*time.Millisecond, func() { s.RPush(ctx, "log", user) })
		return takeOne(ctx, s, user)
	})
	l := learn(t, explanation(t, "--scenario=stock", s.flags()...))
	if l.IsBroken() || strings.Contains(lanes(t, l), "RPUSH") {
		t.Error(lanes(t, l))
	}
}

func TestAGrantThatIsRecordedLateIsNotLost(t *testing.T) {
	t.Parallel()
	for name, lag := range map[string]time.Duration{"soon": 10 * time.Millisecond, "late": 100 * time.Millisecond, "never": time.Hour} {
		t.Run(name, func(t *testing.T) {
			s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
				status := takeOne(ctx, s, user)
				if status == http.StatusOK {
					time.AfterFunc(lag, func() { s.RPush(ctx, "orders", user) })
				}
				return status
			})
			flags := append(s.flags(), "--audit=curl -fsS "+s.URL+"/audit")
			if name == "never" { // that spares it a check of the stock
				flags = append(flags, "--stock=1", "--max-orderings=1")
			}
			if l := learn(t, explanation(t, "--scenario=stock", flags...)); l.IsBroken() != (name == "never") {
				t.Error(lanes(t, l))
			}
		})
	}
}

func TestAWorkerThatWaitsAtTheServerHoldsNothingUp(t *testing.T) {
	t.Parallel()
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		s.RPush(ctx, "jobs", user)
		status, _ := strconv.Atoi(strings.TrimPrefix(strings.Join(s.BLPop(ctx, 0, "done:"+user).Val(), ""), "done:"+user))
		return status
	})
	go func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(time.Millisecond) { // the proxy is not always up
			if job := s.BLPop(ctx, 0, "jobs").Val(); len(job) == 2 {
				s.RPush(ctx, "done:"+job[1], checkThenTake(ctx, s, job[1]))
			}
		}
	}()
	if l := learn(t, explanation(t, "--scenario=stock --max-orderings=5", s.flags()...)); l.IsBroken() {
		t.Error(lanes(t, l))
	}
}

// The copy is kept up on a connection of its own, as a view or a trigger would keep it.
func TestAReadThatDecidesIsAStepWhateverItNames(t *testing.T) {
	t.Parallel()
	var direct *redis.Client
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, _ string) int {
		if s.Exists(ctx, "gone").Val() == 1 {
			return http.StatusGone
		}
		s.Decr(ctx, "left")
		direct.Set(ctx, "gone", 1, 0)
		return http.StatusOK
	})
	_, address, _ := strings.Cut(s.route, "redis://")
	direct = redis.NewClient(&redis.Options{Addr: address})
	defer func() { _ = direct.Close() }()
	if l := learn(t, explanation(t, "--scenario=stock", s.flags()...)); l.Broken == 0 {
		t.Error(lanes(t, l))
	}
}

func TestWhatKeepsAServiceFromBeingExplained(t *testing.T) {
	t.Parallel()
	var claims atomic.Int64
	for name, tc := range map[string]struct {
		claim  shopClaim
		change func(s *redisShop) (flags []string)
		cause  string
	}{
		"no command": {claim: func(context.Context, *redisShop, string) int { return http.StatusOK }, cause: "no command of a claim came through"},
		"no grant":   {claim: func(context.Context, *redisShop, string) int { return http.StatusForbidden }, cause: "none was granted"},
		"a set-up with a stock of its own": {checkThenTake, func(s *redisShop) []string {
			return []string{"--setup=curl -fsS " + s.URL + "/reset?stock=100"}
		}, "$SECKILL_STOCK"},
		"TLS": {checkThenTake, func(s *redisShop) []string {
			_ = s.Client.Close()
			port, _, _ := strings.Cut(s.route, "=")
			s.Client = redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port, MaxRetries: -1, DialerRetries: 1, TLSConfig: &tls.Config{ServerName: "localhost"}})
			return nil
		}, "TLS"},
		"a service that drops a claim": {claim: func(ctx context.Context, s *redisShop, user string) int {
			if claims.Add(1) == 11 { // the first of the search
				panic(http.ErrAbortHandler)
			}
			return takeOne(ctx, s, user)
		}, cause: "check that the service is up"},
		"no service": {checkThenTake, func(s *redisShop) []string {
			s.Server.Close()
			return []string{"--timeout=200ms"}
		}, "did not answer in 200ms"},
		"a start that fails": {checkThenTake, func(s *redisShop) []string {
			s.Server.Close()
			return []string{"--start=echo no such module; exit 7"}
		}, "exit status 7: no such module"},
		"another copy of the service": {checkThenTake, func(*redisShop) []string { return []string{"--start=true"} }, "listens at"},
	} {
		t.Run(name, func(t *testing.T) {
			s := openRedisShop(t, tc.claim)
			flags := s.flags()
			if tc.change != nil {
				flags = append(flags, tc.change(s)...)
			}
			if _, err := tryToLearn(t, "--scenario=stock", flags...); err == nil || !strings.Contains(err.Error(), tc.cause) {
				t.Errorf("got %v, want %q", err, tc.cause)
			}
		})
	}
}

func TestARunWhoseClaimsPassNoProxyIsInconclusive(t *testing.T) {
	t.Parallel()
	var sold atomic.Int64
	s := openRedisShop(t, func(context.Context, *redisShop, string) int {
		if sold.Add(1) > 5 {
			return http.StatusGone
		}
		return http.StatusOK
	})
	r := seckill(t, "--scenario=stock --stock=5 --n=50 --fault=lost-reply:0.1", s.flags()...)
	if res := only(t, r); r.Verdict != report.Inconclusive || !strings.Contains(res.Reason, "no command") {
		t.Errorf("%s: %s", r.Verdict, res.Reason)
	}
}

func TestAStartedServiceIsStoppedEvenIfItIgnoresTheSignal(t *testing.T) {
	t.Parallel()
	shop := testenv.BuildExampleShop(t)
	port := testenv.FreePort(t)
	start := fmt.Sprintf("--start=trap '' TERM; %s -fixed -stock=5 -port=%s & sleep 60", shop.Binary, port)
	res := only(t, seckill(t, "--scenario=stock --stock=5 --n=50 --clicks=1 --url=http://127.0.0.1:"+port+"/buy?item=console&quantity=1&user={{user}}", start))
	if res.Outcomes[scenarios.Granted] != 5 {
		t.Errorf("%s (%s) with %v", res.Status, res.Reason, res.Outcomes)
	}
	for try := 0; ; try++ { // a process that is killed takes a moment to let go of its port
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err != nil {
			return
		}
		check(t, conn.Close())
		if try == 200 {
			t.Fatal("it still listens")
		}
		time.Sleep(10 * time.Millisecond)
	}
}
