package app_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"seckill/internal/store/throwaway"
	"seckill/internal/testenv"
	"seckill/scenarios"
)

const (
	pgShopSchema = `
		CREATE TABLE stock (remaining int CHECK (remaining >= 0), total int);
		INSERT INTO stock VALUES (0, 0);
		CREATE TABLE visits (n int);
		CREATE FUNCTION is_open() RETURNS bool AS 'SELECT true' LANGUAGE sql;
		CREATE FUNCTION take() RETURNS int AS 'UPDATE stock SET remaining = remaining - 1 RETURNING 1' LANGUAGE sql`
	pgTake = "UPDATE stock SET remaining = remaining - 1"

	pgSoldOut = "23514" // the CHECK failed
)

// pgWork is what a claim does on one connection. It fails with pgSoldOut if no stock is left.
type pgWork func(context.Context, *pgx.Conn) error

// statements sends each by itself.
func statements(all ...string) pgWork {
	return func(ctx context.Context, conn *pgx.Conn) error {
		for _, statement := range all {
			if _, err := conn.Exec(ctx, statement); err != nil {
				_, _ = conn.Exec(ctx, "ROLLBACK") // the connection may be gone
				return err
			}
		}
		return nil
	}
}

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == code
}

// openPostgresShop starts a service that reaches a schema of its own through the proxy, and returns the flags that test it.
// If it retries, it does a claim's work again after any error.
func openPostgresShop(t *testing.T, server *throwaway.Server, work pgWork, retries bool) []string {
	t.Helper()
	testenv.Need(t, "curl")
	port := testenv.FreePort(t)
	address, err := url.Parse(server.URL)
	check(t, err)
	address.RawQuery = "sslmode=disable&deadlock_timeout=20ms&pool_max_conns=4&search_path=shop" + port
	direct, err := pgxpool.New(t.Context(), address.String())
	check(t, err)
	t.Cleanup(direct.Close)
	_, err = direct.Exec(t.Context(), "CREATE SCHEMA shop"+port+";"+pgShopSchema)
	check(t, err)

	address.Host = "127.0.0.1:" + port
	proxied, err := pgxpool.New(t.Context(), address.String())
	check(t, err)
	t.Cleanup(proxied.Close)
	attempt := func(ctx context.Context) error {
		return proxied.AcquireFunc(ctx, func(conn *pgxpool.Conn) error { return work(ctx, conn.Conn()) })
	}

	mux := http.NewServeMux()
	mux.HandleFunc("/reset", func(w http.ResponseWriter, r *http.Request) {
		if _, err := direct.Exec(r.Context(), "WITH cleared AS (DELETE FROM visits) UPDATE stock SET remaining = $1, total = $1", r.FormValue("stock")); err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	mux.HandleFunc("/audit", func(w http.ResponseWriter, r *http.Request) {
		var issued int
		if err := direct.QueryRow(r.Context(), "SELECT total - remaining FROM stock").Scan(&issued); err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprint(w, issued)
	})
	mux.HandleFunc("/claim", func(w http.ResponseWriter, r *http.Request) {
		err := attempt(r.Context())
		for retries && err != nil && !hasCode(err, pgSoldOut) && r.Context().Err() == nil {
			err = attempt(r.Context())
		}
		if hasCode(err, pgSoldOut) {
			w.WriteHeader(http.StatusGone)
		} else if err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	shop := httptest.NewServer(mux)
	t.Cleanup(shop.Close)
	return []string{
		"--url=" + shop.URL + "/claim?user={{user}}", "--proxy=" + port + "=" + server.URL,
		"--setup=curl -fsS " + shop.URL + "/reset?stock=$SECKILL_STOCK", "--audit=curl -fsS " + shop.URL + "/audit",
	}
}

// takeInAPipeline reads the write's result before it sends the Sync that commits it, as psycopg 3 does.
func takeInAPipeline(ctx context.Context, conn *pgx.Conn) error {
	pipeline := conn.PgConn().StartPipeline(ctx)
	pipeline.SendQueryParams(pgTake, nil, nil, nil, nil)
	pipeline.SendFlushRequest()
	if err := pipeline.Flush(); err != nil {
		return errors.Join(err, pipeline.Close())
	}
	result, err := pipeline.GetResults()
	if rows, ok := result.(*pgconn.ResultReader); ok && err == nil {
		_, err = rows.Close()
	}
	return errors.Join(err, pipeline.Sync(), pipeline.Close())
}

// A service that retries takes a second coupon if the reply to its commit is lost, and after no other loss.
func TestTheCertainLostReplyStrikesACommitThatWrote(t *testing.T) {
	t.Parallel()
	server := testenv.Postgres(t)
	for name, work := range map[string]pgWork{
		"a pool that resets":    statements("SELECT pg_advisory_unlock_all(); CLOSE ALL; UNLISTEN *; RESET work_mem", pgTake),
		"a read-only commit":    statements("BEGIN", "SELECT remaining FROM stock FOR UPDATE", "COMMIT", "BEGIN", pgTake, "COMMIT"),
		"a write of no row":     statements("DELETE FROM visits", pgTake),
		"a function that reads": statements("SELECT is_open()", pgTake),
		"a function that takes": statements("SELECT is_open()", "SELECT take()"),
		"an earlier write":      statements("INSERT INTO visits VALUES (1)", pgTake),
		"a pipeline":            takeInAPipeline,
	} {
		for _, retries := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", retries ", retries), func(t *testing.T) {
				t.Parallel()
				const args = "--scenario=stock --stock=10 --n=60 --c=16 --clicks=1 --fault=lost-reply:0.000001" // only the certain ones fire
				res := only(t, seckill(t, args, openPostgresShop(t, server, work, retries)...))
				if retries && count(res, scenarios.PhantomGrants) != 1 || !retries && res.Status != scenarios.Held {
					t.Errorf("%s (%s) with %v and %v", res.Status, res.Reason, res.Outcomes, res.Witnesses)
				}
			})
		}
	}
}

func TestADeadlockIsAFinding(t *testing.T) {
	t.Parallel()
	server := testenv.Postgres(t)
	for name, tc := range map[string]struct {
		lock      string
		retries   bool
		deadlocks bool
		status    scenarios.Status
	}{
		"the customer gets an error": {"FOR SHARE", false, true, scenarios.Broken},
		"the service retries":        {"FOR SHARE", true, true, scenarios.Held},
		"the strongest lock first":   {"FOR UPDATE", false, false, scenarios.Held},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			work := statements("BEGIN; SELECT remaining FROM stock "+tc.lock, pgTake, "COMMIT")
			if tc.retries { // only a claim that is about to take the coupon locks, so that a crowd's deadlocks end soon
				work = statements("BEGIN; SELECT remaining FROM stock WHERE remaining > 0 "+tc.lock, pgTake, "COMMIT")
			}
			l := learn(t, explanation(t, "--scenario=stock", openPostgresShop(t, server, work, tc.retries)...))
			if l.Status != tc.status || (l.Shown.Deadlock != nil) != tc.deadlocks || strings.Contains(lanes(t, l), "These deadlocked") != tc.deadlocks {
				t.Error(lanes(t, l))
			}
		})
	}
}
