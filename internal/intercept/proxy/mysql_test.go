package proxy

import (
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"

	"seckill/internal/testenv"
)

func TestMySQL(t *testing.T) {
	server := testenv.MySQL(t)
	parsed, err := url.Parse(server.URL)
	must(t, err)
	through := func(t *testing.T, options string) (*rig, *sql.DB) {
		t.Helper()
		r := newRig(t, server.URL)
		db, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)/seckill?%s", parsed.User, r.address, options))
		must(t, err)
		db.SetMaxOpenConns(1)
		t.Cleanup(func() { _ = db.Close() })
		return r, db
	}
	r, db := through(t, "multiStatements=true&compress=true&tls=preferred")
	exec := func(t *testing.T, sql string, values ...any) {
		t.Helper()
		_, err := db.ExecContext(t.Context(), sql, values...)
		must(t, err)
	}
	exec(t, "CREATE TABLE items (id int PRIMARY KEY, stock bigint, name text); INSERT INTO items VALUES (1, 5, 'hat')")
	exec(t, "SET GLOBAL max_allowed_packet = 33554432") // MariaDB's default allows no row of several packets
	must(t, r.Err())
	r.take()

	t.Run("a transaction of prepared statements", func(t *testing.T) {
		must(t, db.PingContext(t.Context()))
		exec(t, "START TRANSACTION")
		exec(t, "SELECT stock, name FROM items WHERE id = ?", 1)
		exec(t, "SELECT stock, name FROM items WHERE id = ?", -2)
		exec(t, "UPDATE items SET stock = stock - ?, name = ?", 1, "o'clock")
		exec(t, "COMMIT")
		exec(t, "INSERT INTO items VALUES (?, ?, '?')", 2, nil)
		exec(t, "SELECT * FROM items")
		exec(t, "SELECT * FROM items WHERE id = 2")
		exec(t, "SELECT * FROM items WHERE id = ?", 2)
		r.expect(t,
			"begin t1: START TRANSACTION -> OK",
			"read t1: SELECT stock, name FROM items WHERE id = 1 -> stock=5 name=hat",
			"read t1: SELECT stock, name FROM items WHERE id = -2 -> no rows",
			"write t1: UPDATE items SET stock = stock - 1, name = 'o''clock' -> 1 row changed",
			"end t1 commits: COMMIT -> OK",
			"write commits: INSERT INTO items VALUES (2, NULL, '?') -> 1 row changed",
			"read: SELECT * FROM items -> 2 rows",
			"read: SELECT * FROM items WHERE id = 2 -> id=2 stock=NULL name=?",
			"read: SELECT * FROM items WHERE id = 2 -> id=2 stock=NULL name=?")
	})

	t.Run("binary values", func(t *testing.T) {
		noon := time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
		exec(t, "SELECT ? a, CAST(? AS DATETIME) b, CAST(? AS TIME) c, ? d", 1.5, noon, "-30:01:02", uint64(1<<63))
		r.expect(t, "read: SELECT 1.5 a, CAST('2030-01-02 12:00:00' AS DATETIME) b, CAST('-30:01:02' AS TIME) c, 9223372036854775808 d"+
			" -> a=1.5 b=2030-01-02 12:00:00 c=-30:01:02 d=9223372036854775808")
	})

	t.Run("an error and several results", func(t *testing.T) {
		if _, err := db.ExecContext(t.Context(), "INSERT INTO items (id) VALUES (1)"); err == nil {
			t.Error("a duplicate key was accepted")
		}
		exec(t, "SELECT 1 AS a; DELETE FROM items WHERE id = 2; SELECT 2 AS b")
		r.expect(t,
			"write failed: INSERT INTO items (id) VALUES (1) -> error 1062: Duplicate entry…",
			"write commits: SELECT 1 AS a; DELETE FROM items WHERE id = 2; SELECT 2 AS b -> a=1; 1 row changed; b=2")
	})

	t.Run("autocommit off", func(t *testing.T) {
		for _, sql := range []string{"SET autocommit = 0", "DELETE FROM items", "ROLLBACK", "SELECT id FROM items", "SET autocommit = 1", "SELECT 1"} {
			exec(t, sql)
		}
		r.expect(t,
			"begin: SET autocommit = 0 -> OK",
			"write t1: DELETE FROM items -> 1 row changed",
			"end t1: ROLLBACK -> OK",
			"read t2: SELECT id FROM items -> id=1",
			"begin t2: SET autocommit = 1 -> OK",
			"read: SELECT 1 -> 1=1")
	})

	t.Run("only a commit that wrote counts", func(t *testing.T) {
		exec(t, "CREATE PROCEDURE take() BEGIN UPDATE items SET stock = stock - 1; SELECT 1 AS a; END")
		r.take()
		for _, sql := range []string{
			"SELECT GET_LOCK('sale', 1)",
			"BEGIN; SELECT id FROM items FOR UPDATE", "UPDATE items SET stock = 0 WHERE id = -1", "COMMIT",
			"CALL take()",
			"SET autocommit = 0", "UPDATE items SET stock = 9", "SET autocommit = 1",
		} {
			exec(t, sql)
		}
		r.expect(t,
			"write: SELECT GET_LOCK…",
			"write t1: BEGIN; SELECT…", "write t1: UPDATE…", "end t1: COMMIT -> OK",
			"write may commit: CALL…",
			"begin: SET…", "write t2: UPDATE…", "begin t2 commits: SET autocommit = 1 -> OK")
	})

	t.Run("a row of several packets, and long data", func(t *testing.T) {
		r, db := through(t, "maxAllowedPacket=4096")
		var long string
		must(t, db.QueryRowContext(t.Context(), "SELECT REPEAT('a', 17000000) AS a").Scan(&long))
		var size int
		must(t, db.QueryRowContext(t.Context(), "SELECT LENGTH(?) + ? AS size", strings.Repeat("b", 5000), 1).Scan(&size))
		if len(long) != 17000000 || size != 5001 {
			t.Errorf("the sizes are %d and %d", len(long), size)
		}
		r.expect(t,
			"write may commit: SELECT REPEAT('a', 17000000) AS a -> a=aaa…",
			"read: SELECT LENGTH('…') + 1 AS size -> size=5001")
	})

	t.Run("passwords", func(t *testing.T) {
		exec(t, `CREATE USER ann IDENTIFIED BY "hunter2"`)
		r.expect(t, "write may commit: CREATE USER ann IDENTIFIED BY *** -> OK")
	})

	t.Run("a client that insists on TLS", func(t *testing.T) {
		r, db := through(t, "tls=true")
		if db.PingContext(t.Context()) == nil {
			t.Fatal("it connected")
		}
		r.awaitProblem(t, "tls=false")
	})

	testNode(t, server.Addr, server.URL, "for-update",
		"begin t1: BEGIN -> OK",
		"write t1: SELECT remaining FROM coupons WHERE id = 1 FOR UPDATE -> remaining=1",
		"read t1: SELECT id FROM orders WHERE user_id = 'u22' -> no rows",
		"write t1: UPDATE coupons SET remaining = remaining - 1 WHERE id = 1 -> 1 row changed",
		"write t1: INSERT INTO orders (user_id) VALUES ('u22') -> 1 row changed",
		"end t1 commits: COMMIT -> OK")
	testNode(t, server.Addr, server.URL, "orm")
}
