package app_test

import (
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/internal/testenv"
	"seckill/scenarios"
	"seckill/scenarios/mongosale"
	"seckill/scenarios/redissale"
	"seckill/scenarios/sqlsale"
)

// deletion is what another client does to a sale's data, and the sale that it is done to.
type deletion struct {
	subject string
	of      string
}

// testDeletions has each come before an audit. The twin of each is the same sale, with the same done to another's data.
func testDeletions(t *testing.T, server, cause string, deletions []deletion, remove func(of string, sale scenarios.Sale)) {
	t.Helper()
	const args = "--c=16 --n=160 "
	for _, d := range deletions {
		t.Run(d.subject+" "+d.of, func(t *testing.T) {
			excused(t, beforeAudit(configure(t, args+d.subject, server), func(sale scenarios.Sale) { remove(d.of, sale) }), cause)

			res := only(t, execute(t.Context(), beforeAudit(configure(t, args+d.subject, server), func(sale scenarios.Sale) {
				sale.ID = "another"
				remove(d.of, sale)
			})))
			if res.Unhealthy || len(res.Witnesses) > 0 {
				t.Errorf("left alone, it is %s (%s) with %v", res.Status, res.Reason, res.Witnesses)
			}
		})
	}
}

func TestDeletedKeysAccuseNobody(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	rdb := redisClient(t, server)
	remove := func(pattern string) {
		if keys := rdb.Keys(t.Context(), pattern).Val(); len(keys) > 0 {
			rdb.Del(t.Context(), keys...)
		}
	}
	const cause = "keys of the sale were deleted"
	testDeletions(t, "--redis="+server.URL, cause, []deletion{
		{"--scenario=per-user --strategy=atomic", "*"},
		{"--scenario=combined --stock=10 --strategy=atomic", "*"},
		{"--scenario=stock --stock=10 --strategy=atomic", "issued"},
	}, func(pattern string, sale scenarios.Sale) { remove(redissale.Prefix(sale) + pattern) })

	script := configure(t, "--scenario=stock --c=8 --n=400 --lua=../../examples/right.lua --redis="+server.URL)
	excused(t, at(script, 20, func() { remove("seckill:*") }), cause)
	if left := rdb.Keys(t.Context(), "*").Val(); len(left) > 0 {
		t.Errorf("keys left: %v", left)
	}
}

func TestDeletedDocumentsAccuseNobody(t *testing.T) {
	t.Parallel()
	server := testenv.StandaloneMongo(t)
	db := mongoClient(t, server).Database("seckill")
	testDeletions(t, "--mongo="+server.URL, "dropped or emptied", []deletion{
		{"--scenario=per-user --strategy=atomic", "grants"},
		{"--scenario=stock --stock=10 --strategy=atomic", "counters"},
		{"--scenario=combined --stock=10 --strategy=atomic", "counters"},
		{"--scenario=combined --stock=10 --strategy=gate-then-issue", "grants"},
	}, func(collection string, sale scenarios.Sale) {
		_, err := db.Collection(mongosale.Prefix(sale)+collection).DeleteMany(t.Context(), bson.M{})
		check(t, err)
	})
}

func TestDeletedRowsAccuseNobody(t *testing.T) {
	t.Parallel()
	deletions := []deletion{
		{"--scenario=per-user --strategy=atomic", "TRUNCATE TABLE %sgrants"},
		{"--scenario=combined --stock=10 --strategy=atomic", "DELETE FROM %sgrants"},
		{"--scenario=stock --stock=10 --strategy=atomic", "DROP TABLE %sstock"},
		{"--scenario=stock --stock=10 --strategy=skip-locked", "TRUNCATE TABLE %scoupons"},
	}
	test := func(t *testing.T, flag, driver, source string) {
		t.Helper()
		db, err := sql.Open(driver, source)
		check(t, err)
		defer func() { _ = db.Close() }()
		for _, table := range []string{"grants", "stock", "coupons"} {
			_, err := db.ExecContext(t.Context(), "CREATE TABLE seckill_another_"+table+" (id INT)")
			check(t, err)
		}
		testDeletions(t, flag, "dropped or emptied", deletions, func(statement string, sale scenarios.Sale) {
			_, err := db.ExecContext(t.Context(), fmt.Sprintf(statement, sqlsale.Prefix(sale)))
			check(t, err)
		})
	}

	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		server := testenv.Postgres(t)
		test(t, "--postgres="+server.URL, "pgx", server.URL)
	})
	t.Run("mysql", func(t *testing.T) {
		t.Parallel()
		server := testenv.MySQL(t)
		address, err := url.Parse(server.URL)
		check(t, err)
		test(t, "--mysql="+server.URL, "mysql", fmt.Sprintf("%s@tcp(%s)/%s", address.User, address.Host, strings.TrimPrefix(address.Path, "/")))
	})
}
