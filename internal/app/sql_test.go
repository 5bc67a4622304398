package app_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"seckill/internal/lesson"
	"seckill/internal/store/throwaway"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// sqlServer is a real one, and what differs in speaking to it.
type sqlServer struct {
	*throwaway.Server
	backend scenarios.Backend
	admin   *sql.DB
	flag    string
	// addReader makes a user who can log in and do no more.
	addReader []string
}

func (s sqlServer) strategies() []catalogue.Entry {
	return slices.DeleteFunc(catalogue.All(), func(e catalogue.Entry) bool { return e.Backend != s.backend })
}

func (s sqlServer) flagAs(t *testing.T, user, password string) string {
	t.Helper()
	address, err := url.Parse(s.URL)
	check(t, err)
	address.User = url.UserPassword(user, password)
	return fmt.Sprintf(" --%s=%s", s.backend, address)
}

func TestOnPostgres(t *testing.T) {
	t.Parallel()
	server := testenv.Postgres(t)
	admin, err := sql.Open("pgx", server.URL)
	check(t, err)
	testSQL(t, sqlServer{Server: server, backend: scenarios.Postgres, admin: admin, addReader: []string{
		"CREATE USER reader PASSWORD 'open-sesame'", "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
	}})
}

func TestOnMySQL(t *testing.T) {
	t.Parallel()
	server := testenv.MySQL(t)
	address, err := url.Parse(server.URL)
	check(t, err)
	admin, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s", address.User, address.Host, address.Path))
	check(t, err)
	testSQL(t, sqlServer{Server: server, backend: scenarios.MySQL, admin: admin, addReader: []string{
		"CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'open-sesame'", "GRANT SELECT ON seckill.* TO reader@'127.0.0.1'",
	}})
}

func testSQL(t *testing.T, s sqlServer) {
	t.Helper()
	defer func() { _ = s.admin.Close() }()
	s.flag = fmt.Sprintf(" --%s=%s", s.backend, s.URL)

	t.Run("bursts", func(t *testing.T) { testCatalogue(t, s.backend, s.flag) })
	t.Run("orderings", func(t *testing.T) { testExplaining(t, s.strategies(), s.flag) })
	t.Run("a blocked statement", s.testBlocking)
	t.Run("a deadlock", s.testDeadlock)
	t.Run("faults", s.testFaults)
	t.Run("more clients than connections", s.testPool)
	t.Run("URLs as frameworks keep them", s.testFrameworkURLs)
	t.Run("behind PgBouncer", s.testPgBouncer)
	t.Run("no table is left", s.testNoTables)
	t.Run("serve", func(t *testing.T) { testJoining(t, s.strategies(), s.flag) })
	t.Run("long sale names", s.testLongSaleNames)
	t.Run("a refused user", s.testRefusals)
	t.Run("a server that dies", s.testDeath)
}

func lanes(t *testing.T, l *lesson.Lesson) string {
	t.Helper()
	var text strings.Builder
	check(t, lesson.Text(&text, l))
	return text.String()
}

// Both claims read, and the second one's UPDATE waits for the first to commit.
func (s sqlServer) testBlocking(t *testing.T) {
	l := learn(t, explanation(t, "--scenario=stock --strategy=repeatable-read --order=1,1,2,2,1,2,1,2"+s.flag))
	blocked, woke := l.Shown.Steps[5], l.Shown.Steps[7]
	if !blocked.Blocked || blocked.Reply != "" || !woke.Woke || woke.Command != blocked.Command {
		t.Fatal(lanes(t, l))
	}
	want := map[scenarios.Backend]string{scenarios.Postgres: "could not serialize", scenarios.MySQL: "changed"}[s.backend]
	if !strings.Contains(woke.Reply, want) || (l.Broken > 0) != (s.backend == scenarios.MySQL) {
		t.Error(lanes(t, l))
	}
}

func (s sqlServer) testDeadlock(t *testing.T) {
	if s.backend != scenarios.MySQL {
		t.Skip("only MySQL's SERIALIZABLE locks what it reads")
	}
	l := learn(t, explanation(t, "--scenario=stock --strategy=serializable --order=1,1,2,2,1,2"+s.flag))
	lost := slices.ContainsFunc(l.Shown.Steps, func(step lesson.Step) bool { return strings.Contains(step.Reply, "Deadlock") })
	if !l.Shown.Steps[4].Blocked || !lost || l.Broken > 0 || *l.Shown.Issued != 1 {
		t.Error(lanes(t, l))
	}
}

func (s sqlServer) testFaults(t *testing.T) {
	underFaults(t, s.flag, map[string]scenarios.Rule{
		"--scenario=combined --strategy=atomic,for-update --fault=lost-reply:0.02 --fault=crash:0.02": held,
		"--scenario=stock --strategy=skip-locked,optimistic --fault=pause:5ms:0.05":                   held,
		"--scenario=stock --strategy=atomic --retries=2 --fault=lost-reply:0.000001":                  scenarios.PhantomGrants,
	})

	// The COMMIT has been applied, and nothing sends it again.
	l := learn(t, explanation(t, "--scenario=stock --strategy=for-update --order=1,1,1,1:lost-reply"+s.flag))
	if commit := l.Shown.Steps[3]; commit.Command != "COMMIT" || *commit.Outcome != scenarios.Unknown || *l.Shown.Issued != 1 || l.Broken > 0 {
		t.Error(lanes(t, l))
	}
	// No strategy here survives a resend, so there is no fix to name.
	l = learn(t, explanation(t, "--scenario=stock --strategy=atomic --fault=lost-reply --retries=1"+s.flag))
	if l.Broken == 0 || l.Fix != nil {
		t.Error(lanes(t, l))
	}
}

func (s sqlServer) testPool(t *testing.T) {
	r := seckill(t, "--scenario=stock --c=500 --n=600"+s.flag)
	if r.Verdict != report.Pass || len(r.Results) != 2 || !strings.Contains(r.Results[1].Server, "sharing a pool of") {
		t.Errorf("%s, on %+v", r.Headline, r.Results)
	}
}

func (s sqlServer) testNoTables(t *testing.T) {
	var left int
	const tables = "SELECT COUNT(*) FROM information_schema.tables WHERE table_name LIKE 'seckill%'"
	check(t, s.admin.QueryRowContext(t.Context(), tables).Scan(&left))
	if left > 0 {
		t.Errorf("%d are", left)
	}
}

func (s sqlServer) testRefusals(t *testing.T) {
	for _, statement := range s.addReader {
		_, err := s.admin.ExecContext(t.Context(), statement)
		check(t, err)
	}
	for password, causes := range map[string][]string{
		"shut-sesame": {"password authentication failed", "Access denied"},
		"open-sesame": {"permission denied", "command denied"},
	} {
		r := seckill(t, "--scenario=stock --strategy=atomic --c=4"+s.flagAs(t, "reader", password))
		var printed strings.Builder
		check(t, report.JSON(&printed, r))
		names := func(cause string) bool { return strings.Contains(printed.String(), cause) }
		if r.Verdict != report.Inconclusive || !slices.ContainsFunc(causes, names) || names("sesame") {
			t.Errorf("with %s: %s", password, &printed)
		}
	}
}

func (s sqlServer) testDeath(t *testing.T) {
	cfg := configure(t, "--scenario=stock --strategy=atomic --c=8 --n=100000"+s.flag)
	r := execute(t.Context(), at(cfg, 300, s.Stop))
	if res := only(t, r); r.Verdict != report.Inconclusive || !strings.Contains(res.Reason, "cannot use") {
		t.Errorf("%s: %s", r.Verdict, res.Reason)
	}
}

// The other tests here hold the catalogue to what the servers do.
func TestTheLessonsTableOfTransactions(t *testing.T) {
	expected := map[string]scenarios.Expect{}
	for _, e := range catalogue.All() {
		expected[fmt.Sprint(e.Name, e.Backend, e.Scenario)] = e.Expect
	}
	var table string
	for _, name := range []string{"naive", "read-committed", "repeatable-read", "serializable", "for-update", "atomic", "optimistic", "skip-locked"} {
		table += "| `" + name + "` |"
		for _, backend := range []scenarios.Backend{scenarios.Postgres, scenarios.MySQL} {
			for _, scenario := range scenarios.All() {
				table += " " + string(cmp.Or(expected[fmt.Sprint(name, backend, scenario)], "-")) + " |"
			}
		}
		table += "\n"
	}

	page, err := os.ReadFile("../../docs/lesson.md")
	check(t, err)
	if !strings.Contains(string(page), "---|\n"+table+"\n") {
		t.Errorf("docs/lesson.md lacks these rows:\n%s", table)
	}
}
