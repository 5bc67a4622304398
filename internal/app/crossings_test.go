package app_test

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"seckill/internal/lesson"
	"seckill/internal/testenv"
	"seckill/scenarios"
)

// namesPair requires a broken lesson whose best crossing matches two patterns.
func namesPair(t *testing.T, l *lesson.Lesson, read, write string) {
	t.Helper()
	if l.Broken != 1 || len(l.Shown.Crossings) == 0 {
		t.Fatal(lanes(t, l))
	}
	best := l.Shown.Crossings[0]
	for step, pattern := range map[int]string{best.Reads[0]: read, best.Reads[1]: read, best.Write: write} {
		if !regexp.MustCompile(pattern).MatchString(l.Shown.Steps[step-1].Command) {
			t.Errorf("step %d does not match %s:\n%s", step, pattern, lanes(t, l))
		}
	}
}

// A refused claim never gets as far as the second check, so the serial runs point at the first.
func TestAHarmlessFirstCheckIsNotBlamed(t *testing.T) {
	t.Parallel()
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		if s.Exists(ctx, "gone").Val() == 1 {
			return http.StatusGone
		}
		status := checkThenTake(ctx, s, user)
		s.Set(ctx, "gone", 1, 0)
		return status
	})
	l := learn(t, explanation(t, "--scenario=stock", s.flags()...))
	namesPair(t, l, "^GET left", "^DECR left")
	_, order, _ := strings.Cut(l.Command, " --order=")
	namesPair(t, learn(t, explanation(t, "--scenario=stock --order="+order, s.flags()...)), "^GET left", "^DECR left")
}

func TestAReadThatDecidesNothingIsNotBlamed(t *testing.T) {
	t.Parallel()
	t.Run("the stock, when one user gets two", func(t *testing.T) {
		s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
			holds := s.SIsMember(ctx, "holders", user).Val()
			s.Get(ctx, "left")
			if holds {
				return http.StatusConflict
			}
			status := takeOne(ctx, s, user)
			s.SAdd(ctx, "holders", user)
			return status
		})
		l := learn(t, explanation(t, "--scenario=combined --claimants=A,A --order=1,1,1,2", s.flags()...))
		namesPair(t, l, "^SISMEMBER holders", "^SADD holders")
		if len(l.Shown.Crossings) != 1 {
			t.Error(lanes(t, l))
		}
	})

	t.Run("a counter of visits, when the race is in memory", func(t *testing.T) {
		var sold atomic.Bool
		s := openRedisShop(t, func(ctx context.Context, s *redisShop, _ string) int {
			if s.SetNX(ctx, "open", 1, 0).Val() { // a fresh sale
				sold.Store(false)
			}
			wasSold := sold.Load()
			s.Get(ctx, "visits")
			s.Incr(ctx, "visits")
			if wasSold {
				return http.StatusGone
			}
			sold.Store(true)
			return http.StatusOK
		})
		l := learn(t, explanation(t, "--scenario=stock --order=1,1,1,2", s.flags()...))
		if l.Broken != 1 || l.Shown.Crossings != nil || !strings.Contains(lanes(t, l), "is not known") {
			t.Error(lanes(t, l))
		}
	})
}

// What the later claim gets comes from another sale, whose users have other names.
func TestTheEvidenceSpeaksOfTheClaimants(t *testing.T) {
	t.Parallel()
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		if s.Get(ctx, "owner").Val() != "" {
			return http.StatusGone
		}
		s.Set(ctx, "owner", user, 0)
		return http.StatusOK
	})
	l := learn(t, explanation(t, "--scenario=stock", s.flags()...))
	namesPair(t, l, "^GET owner", "^SET owner")
	if best := l.Shown.Crossings[0]; best.Same != "nil" || best.Otherwise != "A" {
		t.Error(lanes(t, l))
	}
}

func TestASearchWhoseTimeRunsOutIsNoPass(t *testing.T) {
	t.Parallel()
	l := learn(t, explanation(t, "--scenario=stock --for=1ms", openRedisShop(t, checkThenTake).flags()...))
	if l.Orderings != 1 || l.Status == scenarios.Held || !strings.Contains(lanes(t, l), "its time ran out") {
		t.Error(lanes(t, l))
	}
}

// The sale for the stock has more orderings than the sale for the limit needs to break.
func TestEachRulesSaleIsTriedEarly(t *testing.T) {
	t.Parallel()
	var claims atomic.Int64
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		claims.Add(1)
		for range 5 {
			s.Incr(ctx, "visits")
		}
		if s.SIsMember(ctx, "holders", user).Val() {
			return http.StatusConflict
		}
		defer s.SAdd(ctx, "holders", user)
		return takeOne(ctx, s, user)
	})
	l := learn(t, explanation(t, "--scenario=combined", s.flags()...))
	namesPair(t, l, "^SISMEMBER holders", "^SADD holders")
	if claims.Load() > 80 {
		t.Errorf("it took %d claims", claims.Load())
	}
}

// Under REPEATABLE READ, the stale read can come after the other claim has ended.
func TestAReadFromASnapshotIsNamed(t *testing.T) {
	t.Parallel()
	soldOut := &pgconn.PgError{Code: pgSoldOut}
	work := func(ctx context.Context, conn *pgx.Conn) error {
		var remaining, visits int
		if err := conn.QueryRow(ctx, "SELECT remaining FROM stock").Scan(&remaining); err != nil || remaining == 0 {
			return cmp.Or[error](err, soldOut)
		}
		err := pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, "SELECT total FROM stock"); err != nil {
				return err
			}
			if err := tx.QueryRow(ctx, "SELECT count(*) FROM visits").Scan(&visits); err != nil || visits > 0 {
				return cmp.Or[error](err, soldOut)
			}
			_, err := tx.Exec(ctx, "INSERT INTO visits VALUES (1)")
			return err
		})
		if err != nil {
			return err
		}
		return statements("UPDATE stock SET remaining = 0")(ctx, conn)
	}
	flags := openPostgresShop(t, testenv.Postgres(t), work, false)
	l := learn(t, explanation(t, "--scenario=stock", flags[:len(flags)-1]...)) // without the audit, which counts by the stock
	namesPair(t, l, "FROM visits", "^INSERT INTO visits")
}
