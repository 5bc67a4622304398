//go:build unix

package app_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckill/report"
	"seckill/scenarios"
)

func TestSetupRunsBeforeEachSaleAndMayWriteTheUsers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	users, log := filepath.Join(dir, "users"), filepath.Join(dir, "log")
	s := openShop(t, func(_ *shop, w http.ResponseWriter, r *http.Request) {
		if r.FormValue("user") != r.FormValue("sale")+"-1" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	res := only(t, seckill(t, "--scenario=stock --n=4 --rounds=2 --users-columns=user --users-file="+users+" --url="+s.url+" -d user={{user}} -d sale={{sale}}",
		fmt.Sprintf("--setup=echo $SECKILL_SALE-1 >%s; echo $SECKILL_SALE $SECKILL_STOCK >>%s", users, log), "--audit=echo $SECKILL_SALE >>"+log+"; echo 4"))
	logged, err := os.ReadFile(log)
	check(t, err)
	want := fmt.Sprintf("%[1]s 100\n%[1]s\n%[1]s\n%[2]s 100\n%[2]s\n", res.Rounds[0].Sale, res.Rounds[1].Sale) // only the first audit is tried beforehand
	if string(logged) != want || res.Outcomes[scenarios.Granted] != 8 {
		t.Errorf("the commands logged %q, and the outcomes are %v", logged, res.Outcomes)
	}
}

func TestFailedSetupSendsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, correct)
	r := seckill(t, s.flags(), "--setup=echo no such table for ann >&2; exit 7", "--users-file="+write(t, "users.csv", "user\nann\n"))
	if res := only(t, r); r.Verdict != report.Inconclusive || !strings.Contains(res.Reason, "exit status 7: no such table for ***") || len(s.seen) > 0 {
		t.Errorf("%s (%s), after %d claims", r.Verdict, res.Reason, len(s.seen))
	}
}

func TestWithASetupGrantingNothingIsBroken(t *testing.T) {
	t.Parallel()
	s := openShop(t, func(_ *shop, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })
	if res := only(t, seckill(t, s.flags()+" --setup=true")); count(res, scenarios.Undersells) != shopStock {
		t.Errorf("%s with %v", res.Status, res.Witnesses)
	}
}

func TestAudits(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		`echo "  20"`:                                 "held",
		`echo '"20"'`:                                 "held",
		`echo 19`:                                     "broken map[lost_grants",
		`echo '{"issued": 21}'`:                       "broken map[phantom_grants",
		`echo '{"issued": 20, "holders": null}'`:      "held",
		`sed 's/"\([0-9]*\)"/\1/g' LEDGER`:            "held",
		`sed 's/"issued": 20,//' LEDGER`:              "held",
		`sed 's/\["[0-9]*"/["somebody"/' LEDGER`:      "broken map[lost_grants",
		`sed 's/"\([0-9]\)/"id\1/g' LEDGER`:           "none of its holders",
		`printf ' count\n-----\n 20\n(1 row)\n'`:      "held",
		`echo -1`:                                     "no count",
		`echo '{"error": "no such sale"}'`:            "no count",
		`echo '{"issued": 20, "holders": [{}]}'`:      "neither",
		`echo 20; exit 1`:                             "exit status 1",
		`yes 111111111111111111111111111111111 | cat`: "more than 64 MiB",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel() // an audit that disagrees waits for late writes
			s := openShop(t, correct)
			afterwards := "test -f LEDGER || exit; " + command // before the sale it fails, which is not held against it
			res := only(t, seckill(t, s.flags()+" --n=120", "--audit="+strings.ReplaceAll(afterwards, "LEDGER", s.ledger)))
			got := fmt.Sprint(res.Status, " ", res.Witnesses, res.Reason)
			if !strings.Contains(got, want) || res.Unhealthy != (res.Status == scenarios.Inconclusive) {
				t.Errorf("%s: %s; want %s", command, got, want)
			}
		})
	}
}

func TestSettleWaitsForLateWrites(t *testing.T) {
	t.Parallel()
	late := func(s *shop, w http.ResponseWriter, r *http.Request) {
		if r.FormValue("claim") == "402" {
			time.AfterFunc(100*time.Millisecond, func() { _ = os.Rename(s.ledger, s.ledger+".late") })
		}
		correct(s, w, r)
	}
	s := openShop(t, late)
	if res := only(t, seckill(t, s.flags()+" --settle=2s", s.audit()+".late")); res.Status != scenarios.Held {
		t.Errorf("%s: %s", res.Status, res.Reason)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s = openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
		correct(s, w, r)
		if r.FormValue("claim") == "402" {
			interrupt()
		}
	})
	if res := only(t, execute(ctx, configure(t, s.flags()+" --settle=1h", "--audit=echo 0"))); !strings.Contains(res.Reason, "interrupted") || len(res.Witnesses) > 0 {
		t.Errorf("interrupted before it settled: %s (%s)", res.Status, res.Reason)
	}
}
