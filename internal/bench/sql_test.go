package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

var transactionsPerSecond = regexp.MustCompile(`tps = ([\d.]+)`)

func BenchmarkPostgres(b *testing.B) {
	testenv.Need(b, "pgbench")
	server, binary := testenv.Postgres(b), build(b)
	admin, err := pgx.Connect(b.Context(), server.URL)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = admin.Close(b.Context()) }()
	script := filepath.Join(b.TempDir(), "claim.sql")
	if err := os.WriteFile(script, []byte("UPDATE stock SET issued = issued + 1 WHERE id = 1 AND issued < :stock;"), 0o600); err != nil {
		b.Fatal(err)
	}

	pgbench := func() float64 {
		const fresh = `DROP TABLE IF EXISTS stock;
			CREATE TABLE stock (id INT PRIMARY KEY, issued BIGINT NOT NULL, version BIGINT NOT NULL);
			INSERT INTO stock VALUES (1, 0, 0)`
		if _, err := admin.Exec(b.Context(), fresh); err != nil {
			b.Fatal(err)
		}
		printed := output(b, "pgbench", "--no-vacuum", "--protocol=prepared", "--client=50", "--jobs=2", "--transactions=2000",
			"--define=stock=100", "--file="+script, server.URL)
		rate, err := strconv.ParseFloat(string(transactionsPerSecond.FindSubmatch(printed)[1]), 64)
		if err != nil {
			b.Fatal(err)
		}
		return rate
	}
	const claims = 100_000
	var transactions []float64
	rates := medians(b,
		side{"seckill stock/atomic, c=50", func() float64 {
			before := committed(b, admin)
			res := held(b, binary, fmt.Sprint("--scenario=stock --strategy=atomic --c=50 --postgres=", server.URL, " --n=", claims))
			transactions = append(transactions, (committed(b, admin)-before)/claims)
			return res.ClaimsPerSecond
		}},
		side{"pgbench, 50 clients", pgbench})

	// The rate differs too much between machines for a tight gate. What a claim costs the server does not.
	atMost(b, 1.01, median(transactions), "transactions/claim")
	atLeast(b, 0.6, rates[0]/rates[1], "pgbench")
}

// committed is the server's count of transactions, once every other client has left and so handed its own in.
func committed(b *testing.B, admin *pgx.Conn) (transactions float64) {
	b.Helper()
	const query = `SELECT (SELECT sum(xact_commit)::float8 FROM pg_stat_database),
		(SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend')`
	for clients := 2; clients > 1; time.Sleep(100 * time.Millisecond) {
		if err := admin.QueryRow(b.Context(), query).Scan(&transactions, &clients); err != nil {
			b.Fatal(err)
		}
	}
	return transactions
}

// Each racy strategy must break in 20 bursts of 20, and each safe one hold in as many.
func BenchmarkSQLVerdicts(b *testing.B) {
	const sales = 20
	args := fmt.Sprintf("run --strategy=all --c=64 --n=400 --stock=20 --format=json --postgres=%s --mysql=%s", testenv.Postgres(b).URL, testenv.MySQL(b).URL)
	binary := build(b)
	for range sales {
		var r report.Report
		if err := json.Unmarshal(output(b, binary, strings.Fields(args)...), &r); err != nil {
			b.Fatal(err)
		}
		for _, res := range r.Results {
			want := map[scenarios.Expect]scenarios.Status{scenarios.Safe: scenarios.Held, scenarios.Racy: scenarios.Broken}[res.Expect]
			if res.Status != want {
				b.Errorf("%v is %s (%s), and should be %s", res.Subject, res.Status, res.Reason, want)
			}
		}
		b.ReportMetric(float64(len(r.Results)), "strategies")
	}
	b.ReportMetric(0, "ns/op")
}
