package app_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/lesson"
	"seckill/report"
	"seckill/scenarios"
)

// These tests are of the searches that break no rule and yet are no pass, each beside one that is.

// concludes requires a lesson to have held if the reason is empty, and otherwise to be inconclusive for that reason.
func concludes(t *testing.T, l *lesson.Lesson, reason string) {
	t.Helper()
	want := scenarios.Inconclusive
	if reason == "" {
		want = scenarios.Held
	}
	if l.Status != want || !strings.Contains(l.Reason, reason) {
		t.Errorf("want %s (%s), got\n%s", want, reason, lanes(t, l))
	}
}

// direct reaches the shop's Redis past the proxy.
func (s *redisShop) direct(t *testing.T) *redis.Client {
	t.Helper()
	_, address, _ := strings.Cut(s.route, "redis://")
	client := redis.NewClient(&redis.Options{Addr: address, MaxRetries: -1})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// takeOrFail is takeOne, for a Redis that may be down.
func takeOrFail(ctx context.Context, s *redisShop, _ string) int {
	left, err := s.Decr(ctx, "left").Result()
	switch {
	case err != nil:
		return http.StatusInternalServerError
	case left < 0:
		return http.StatusGone
	}
	return http.StatusOK
}

// openDyingShop has its Redis shut down before the claim of that number, counted from 1.
// The claims that follow are answered by another function.
func openDyingShop(t *testing.T, fatal int64, afterwards shopClaim) *redisShop {
	t.Helper()
	var claims atomic.Int64
	var s *redisShop
	shutDown := sync.OnceFunc(func() { s.direct(t).ShutdownNoSave(t.Context()) })
	s = openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		if claims.Add(1) < fatal {
			return takeOrFail(ctx, s, user)
		}
		shutDown()
		return afterwards(ctx, s, user)
	})
	return s
}

func TestADatabaseThatDiesBehindTheProxyDecidesNothing(t *testing.T) {
	t.Parallel()
	const never, afterTheOrderings = 1 << 60, 30
	const outage = "cannot reach Redis"
	for name, tc := range map[string]struct {
		fatal      int64
		afterwards shopClaim
		reason     string
	}{
		"it stays up":        {never, nil, ""},
		"claims get errors":  {afterTheOrderings, takeOrFail, outage},
		"claims are granted": {afterTheOrderings, takeOne, outage},
	} {
		t.Run("explain, "+name, func(t *testing.T) {
			t.Parallel()
			concludes(t, learn(t, explanation(t, "--scenario=stock", openDyingShop(t, tc.fatal, tc.afterwards).flags()...)), tc.reason)
		})
		t.Run("run, "+name, func(t *testing.T) {
			t.Parallel()
			r := seckill(t, "--scenario=stock --stock=5 --n=50 --c=8 --clicks=1 --fault=pause:1ms", openDyingShop(t, tc.fatal, tc.afterwards).flags()...)
			want := report.Inconclusive
			if tc.reason == "" {
				want = report.Pass
			}
			if res := only(t, r); r.Verdict != want || !strings.Contains(res.Reason, tc.reason) {
				t.Errorf("%s (%s) with %v", r.Verdict, res.Reason, res.Outcomes)
			}
		})
	}
}

// repeatedly does something beside the shop until the test ends. The proxy is not always up, so it may fail.
func repeatedly(t *testing.T, pause time.Duration, do func(context.Context)) {
	t.Helper()
	go func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(pause) {
			do(ctx)
		}
	}()
}

func TestWritesThatAWorkerMakesAreNotOrdered(t *testing.T) {
	t.Parallel()
	record := func(ctx context.Context, s *redisShop, user string) { s.RPush(ctx, "orders", user) }
	decide := func(ctx context.Context, s *redisShop, user string) {
		if checkThenTake(ctx, s, user) == http.StatusOK {
			record(ctx, s, user)
		}
	}
	for name, tc := range map[string]struct {
		claim  shopClaim
		work   func(ctx context.Context, s *redisShop, user string)
		flags  string
		reason string
	}{
		"it decides": {
			func(context.Context, *redisShop, string) int { return http.StatusAccepted }, decide,
			"--queued=status=202 --timeout=1s", "the writes were not ordered",
		},
		"it only records": {takeOne, record, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
				status := tc.claim(ctx, s, user)
				if status != http.StatusGone {
					s.RPush(ctx, "jobs", user)
				}
				return status
			})
			repeatedly(t, time.Millisecond, func(ctx context.Context) {
				if job := s.BLPop(ctx, 0, "jobs").Val(); len(job) == 2 {
					tc.work(ctx, s, job[1])
				}
			})
			flags := append(s.flags(), "--audit=curl -fsS "+s.URL+"/audit")
			concludes(t, learn(t, explanation(t, "--scenario=stock "+tc.flags, flags...)), tc.reason)
		})
	}
}

func TestAStepThatAPollerHidesIsNoPass(t *testing.T) {
	t.Parallel()
	lookThenTake := func(ctx context.Context, s *redisShop, user string) int {
		s.Get(ctx, "left")
		return takeOne(ctx, s, user)
	}
	for command, reason := range map[string]string{"GET": "the service also sends it by itself: GET left", "STRLEN": ""} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := openRedisShop(t, lookThenTake)
			repeatedly(t, 20*time.Millisecond, func(ctx context.Context) { s.Do(ctx, command, "left") })
			concludes(t, learn(t, explanation(t, "--scenario=stock", s.flags()...)), reason)
		})
	}
}

func TestASearchThatTestsTooLittleIsNoPass(t *testing.T) {
	t.Parallel()
	for flags, reason := range map[string]string{
		"--max-orderings=1":         "Raise --max-orderings",
		"--claimants=A,B --stock=2": "cannot test the stock",
		"--claimants=A,B --stock=1": "",
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			concludes(t, learn(t, explanation(t, "--scenario=stock "+flags, openRedisShop(t, takeOne).flags()...)), reason)
		})
	}
}

// A script does not say whether it wrote, so a second claim must go alone to show that the first was struck in the right place.
func TestForcedClaimsThatLeaveTheCrowdNoCouponLeaveItsTestToConfirmingSales(t *testing.T) {
	t.Parallel()
	const take = "if redis.call('DECR', 'left') < 0 then return 410 end redis.call('RPUSH', 'orders', ARGV[1]) return 200"
	for stock, needsThem := range map[int]bool{2: true, 10: false} {
		t.Run(fmt.Sprint(stock), func(t *testing.T) {
			t.Parallel()
			s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
				status, err := s.Eval(ctx, take, nil, user).Int()
				if err != nil {
					return http.StatusInternalServerError
				}
				return status
			})
			args := fmt.Sprint("--scenario=stock --n=60 --c=16 --clicks=1 --rounds=1 --fault=lost-reply:0.000001 --stock=", stock)
			r := seckill(t, args, append(s.flags(), "--audit=curl -fsS "+s.URL+"/audit")...)
			if res := only(t, r); r.Verdict != report.Pass || (res.Evidence.ConfirmingSales > 0) != needsThem {
				t.Errorf("%s (%s) with %v and %+v", r.Verdict, res.Reason, res.Outcomes, res.Evidence)
			}
		})
	}
}
