package proxy

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"seckill/internal/testenv"
)

func TestPostgres(t *testing.T) {
	server := testenv.Postgres(t)
	// through connects to a new proxy.
	through := func(t *testing.T, sslMode string) (*rig, *pgx.Conn, error) {
		t.Helper()
		r := newRig(t, server.URL)
		url := strings.NewReplacer(server.Addr, r.address, "sslmode=disable", "sslmode="+sslMode).Replace(server.URL)
		conn, err := pgx.Connect(t.Context(), url)
		return r, conn, err
	}
	r, conn, err := through(t, "disable")
	must(t, err)
	exec := func(t *testing.T, sql string, values ...any) {
		t.Helper()
		_, err := conn.Exec(t.Context(), sql, values...)
		must(t, err)
	}
	exec(t, "CREATE TABLE items (id int PRIMARY KEY, stock bigint, name text); INSERT INTO items VALUES (1, 5, 'hat')")
	r.take()

	t.Run("a transaction of named statements", func(t *testing.T) {
		must(t, conn.Ping(t.Context()))
		exec(t, "BEGIN")
		exec(t, "SELECT stock, name FROM items WHERE id = $1", 1)
		exec(t, "SELECT stock, name FROM items WHERE id = $1", -2)
		exec(t, "UPDATE items SET stock = stock - $1, name = $2 RETURNING stock", 1, "o'clock")
		exec(t, "COMMIT")
		exec(t, "INSERT INTO items VALUES ($1, $2)", 2, nil)
		exec(t, "SELECT * FROM items")
		r.expect(t,
			"begin t1: BEGIN -> BEGIN",
			"read t1: SELECT stock, name FROM items WHERE id = 1 -> stock=5 name=hat",
			"read t1: SELECT stock, name FROM items WHERE id = -2 -> no rows",
			"write t1: UPDATE items SET stock = stock - 1, name = 'o''clock' RETURNING stock -> UPDATE 1: stock=4",
			"end t1 commits: COMMIT -> COMMIT",
			"write commits: INSERT INTO items VALUES (2, NULL) -> INSERT 1",
			"read: SELECT * FROM items -> 2 rows")
	})

	t.Run("binary values", func(t *testing.T) {
		noon := time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
		exec(t, "SELECT $1::bool a, $2::float8 b, $3::numeric c, $4::timestamptz d, $5::bytea e", true, 1.5, 12.25, noon, []byte{0xff})
		r.expect(t, "read: SELECT true::bool a, 1.5::float8 b, 12.25::numeric c, '2030-01-02 12:00:00'::timestamptz d, '0xff'::bytea e"+
			" -> a=true b=1.5 c=12.25 d=2030-01-02 12:00:00 e=0xff")
	})

	t.Run("an error, a batch and a notice", func(t *testing.T) {
		if _, err := conn.Exec(t.Context(), "INSERT INTO items VALUES ($1)", 1); err == nil {
			t.Error("a duplicate key was accepted")
		}
		var batch pgx.Batch
		batch.Queue("SELECT $1::int AS a", 1)
		batch.Queue("DELETE FROM items WHERE id = $1", 2)
		must(t, conn.SendBatch(t.Context(), &batch).Close())
		exec(t, "ROLLBACK") // outside a transaction, it brings a warning
		r.expect(t,
			"write failed: INSERT INTO items VALUES (1) -> error 23505: duplicate key…",
			"write commits: SELECT 1::int AS a; DELETE FROM items WHERE id = 2 -> a=1; DELETE 1",
			"end: ROLLBACK -> ROLLBACK")
	})

	t.Run("COPY and a long result", func(t *testing.T) {
		_, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader("7\n8\n"), "COPY items (id) FROM STDIN")
		must(t, err)
		exec(t, "SELECT lpad('', 1000) FROM generate_series(1, 3000)")
		r.expect(t,
			"write may commit: COPY items (id) FROM STDIN -> COPY 2",
			"write may commit: SELECT lpad('', 1000) FROM generate_series(1, 3000) -> 3000 rows")
	})

	t.Run("Flush, and COPY by Execute", func(t *testing.T) {
		r, conn, err := through(t, "disable")
		must(t, err)
		raw := conn.PgConn()
		// exchange sends messages, and reads up to a reply whose type is last.
		exchange := func(last byte, messages ...pgproto3.FrontendMessage) {
			for _, message := range messages {
				raw.Frontend().Send(message)
			}
			must(t, raw.Frontend().Flush())
			ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
			defer cancel()
			for {
				message, err := raw.ReceiveMessage(ctx)
				must(t, err)
				encoded, err := message.Encode(nil)
				must(t, err)
				if encoded[0] == last {
					return
				}
			}
		}
		run := func(sql string, end pgproto3.FrontendMessage) []pgproto3.FrontendMessage {
			return []pgproto3.FrontendMessage{&pgproto3.Parse{Query: sql}, &pgproto3.Bind{}, &pgproto3.Execute{}, end}
		}
		exchange('C', run("SELECT 1", &pgproto3.Flush{})...)
		exchange('E', run("SELECT 1/0", &pgproto3.Flush{})...)
		exchange('Z', append(run("SELECT 2", &pgproto3.Flush{}), &pgproto3.Sync{})...)
		exchange('G', run("COPY items (id) FROM STDIN", &pgproto3.Sync{})...)
		exchange('Z', &pgproto3.CopyData{Data: []byte("9\n")}, &pgproto3.CopyDone{}, &pgproto3.Sync{})
		exchange('Z', &pgproto3.Query{String: "SELECT 3 AS c"})
		r.expect(t,
			"read: SELECT 1 -> 1 row",
			"read failed: SELECT 1/0 -> error 22012: division by zero",
			"read failed: SELECT 2 -> skipped after an error",
			"write may commit: COPY items (id) FROM STDIN -> COPY 1",
			"read: SELECT 3 AS c -> c=3")
	})

	t.Run("only a commit that wrote counts", func(t *testing.T) {
		for _, sql := range []string{
			"SELECT pg_advisory_unlock_all(); CLOSE ALL; UNLISTEN *; RESET ALL",
			"BEGIN; SELECT id FROM items WHERE id = 1 FOR UPDATE", "UPDATE items SET stock = 0 WHERE id = -1", "COMMIT",
			"BEGIN; DELETE FROM items WHERE id = 7", "SELECT 1/0", "COMMIT",
			"DELETE FROM items WHERE id = 7; SELECT 1/0",
			"WITH gone AS (DELETE FROM items WHERE id = 7) SELECT 1 AS a",
			"PREPARE p AS SELECT 1; DELETE FROM items WHERE id = 8; DEALLOCATE p",
		} {
			_, _ = conn.Exec(t.Context(), sql) // the errors are among the replies
		}
		r.expect(t,
			"write: SELECT pg_advisory_unlock_all(); CLOSE ALL…",
			"write t1: BEGIN; SELECT…", "write t1: UPDATE…", "end t1: COMMIT -> COMMIT",
			"write t2: BEGIN; DELETE…", "read t2 failed: SELECT…", "end t2: COMMIT -> ROLLBACK",
			"write failed: DELETE…",
			"write may commit: WITH…",
			"write commits: DELETE…")
	})

	t.Run("a pipeline commits at its Sync", func(t *testing.T) {
		pipeline := conn.PgConn().StartPipeline(t.Context())
		flush := func(sql string) {
			pipeline.SendQueryParams(sql, nil, nil, nil, nil)
			pipeline.SendFlushRequest()
		}
		const update = "UPDATE items SET stock = 3 WHERE id = 1"
		for _, statements := range [][]string{{update}, {update, "SELECT 1/0"}, {"BEGIN", update, "COMMIT"}} {
			for _, sql := range statements {
				flush(sql)
			}
			must(t, pipeline.Sync())
		}
		if pipeline.Close() == nil {
			t.Error("a division by zero was accepted")
		}
		r.expect(t,
			"write t1: UPDATE…", "end t1 commits: (end of the pipeline)…",
			"write t2: UPDATE…", "read t2 failed: SELECT…", "end t2: (end of the pipeline)…",
			"begin t3: BEGIN…", "write t3: UPDATE…", "end t3 commits: COMMIT…")
	})

	t.Run("passwords", func(t *testing.T) {
		exec(t, "CREATE USER ann PASSWORD 'hunter2'")
		if _, err := conn.Exec(t.Context(), "ALTER USER ann PASSWORD 'hunter2' 'hunter2'"); err == nil {
			t.Error("bad syntax was accepted")
		}
		r.expect(t,
			"write may commit: CREATE USER ann PASSWORD *** -> CREATE ROLE",
			"write failed: ALTER USER ann PASSWORD *** *** -> error 42601: ***")
	})

	t.Run("a client that prefers TLS", func(t *testing.T) {
		r, conn, err := through(t, "prefer")
		must(t, err)
		must(t, conn.Close(t.Context()))
		must(t, r.Err())
	})

	t.Run("a client that insists on TLS", func(t *testing.T) {
		r, _, err := through(t, "require")
		if err == nil {
			t.Fatal("it connected")
		}
		r.awaitProblem(t, "sslmode=disable")
	})

	testNode(t, server.Addr, server.URL, "for-update",
		"begin t1: BEGIN -> BEGIN",
		"write t1: SELECT remaining FROM coupons WHERE id = 1 FOR UPDATE -> remaining=1",
		"read t1: SELECT id FROM orders WHERE user_id = 'u22' -> no rows",
		"write t1: UPDATE coupons SET remaining = remaining - 1 WHERE id = 1 -> UPDATE 1",
		"write t1: INSERT INTO orders (user_id) VALUES ('u22') -> INSERT 1",
		"end t1 commits: COMMIT -> COMMIT")
	testNode(t, server.Addr, server.URL, "orm")
}
