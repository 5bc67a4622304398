package app_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/sys/console"
	"seckill/internal/testenv"
	"seckill/scenarios"
)

func TestAnUnreadableAuditCostsNoStock(t *testing.T) {
	t.Parallel()
	for _, audit := range []string{"echo hello", "echo 0; echo 20", `printf 'sold\tleft\n0\t20'`} {
		s := openShop(t, correct)
		cfg := configure(t, s.flags(), "--audit="+audit)
		_, err := app.Run(t.Context(), cfg.Suite, cfg.open, console.Console{Out: io.Discard})
		if !strings.Contains(fmt.Sprint(err), "tried before the sale") || len(s.seen) > 0 {
			t.Errorf("%s: got %v, after %d claims", audit, err, len(s.seen))
		}
	}
}

func TestAnAuditMayHaveNothingToShowOnlyBeforeTheSale(t *testing.T) {
	t.Parallel()
	for _, otherwise := range []string{"true", "echo '(nil)'", "echo NULL", "exit 1"} {
		s := openShop(t, correct)
		if res := only(t, seckill(t, s.flags(), s.audit()+" || "+otherwise)); res.Status != scenarios.Held {
			t.Errorf("%s: %s (%s)", otherwise, res.Status, res.Reason)
		}
	}
	res := only(t, seckill(t, openShop(t, correct).flags()+" --timeout=2s", "--audit=echo NULL"))
	if res.Status != scenarios.Inconclusive || !strings.Contains(res.Reason, "printed nothing, nil or NULL") {
		t.Errorf("%s (%s)", res.Status, res.Reason)
	}
}

func TestACountOfWhatIsLeftAccusesNobody(t *testing.T) {
	t.Parallel()
	s := openShop(t, correct)
	res := only(t, seckill(t, s.flags()+" --timeout=2s", "--audit=test -f "+s.ledger+" && echo 0 || echo $SECKILL_STOCK"))
	if res.Status != scenarios.Inconclusive || !strings.Contains(res.Reason, "what is left") {
		t.Errorf("%s (%s)", res.Status, res.Reason)
	}
}

func TestAHuntTriesItsAuditOnce(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	s := openShop(t, func(_ *shop, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })
	args := []string{"--for=500ms", "--scenario=stock", "--stock=0", "--url=" + s.url, "--setup=printf s >>" + log, "--audit=printf a >>" + log + "; echo 0"}
	execute(t.Context(), resolve(t, cli.BindHunt, args))
	logged, err := os.ReadFile(log)
	check(t, err)
	if !regexp.MustCompile(`^saa(sa)*$`).Match(logged) {
		t.Errorf("the set-ups and audits ran as %s", logged)
	}
}

// The one winner has a small number for a name, and is all that the list prints.
func TestALoneHolderIsNotTakenForACount(t *testing.T) {
	t.Parallel()
	var accounts strings.Builder
	for user := 2; user < 50; user++ {
		fmt.Fprintln(&accounts, user)
	}
	for header, want := range map[string]string{"": "could be the count or the only holder", "user_id": ""} {
		list, sold := write(t, "list", header+"\n"), false
		s := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
			s.locked(func() {
				if sold {
					w.WriteHeader(http.StatusGone)
					return
				}
				sold = os.WriteFile(list, []byte(header+"\n"+r.FormValue("user")), 0o600) == nil
			})
		})
		res := only(t, seckill(t, "--scenario=stock --stock=1 --n=48 --clicks=1 --users-columns=user --url="+s.url+"?user={{user}}",
			"--users-file="+write(t, "users", accounts.String()), "--audit=cat "+list))
		if len(res.Witnesses) > 0 || !strings.Contains(res.Reason, want) || want == "" && res.Violations[scenarios.LostGrants] == nil {
			t.Errorf("under %q: %s (%s), with %v", header, res.Status, res.Reason, res.Witnesses)
		}
	}
}

// Its list is empty until the queue has stored something. One queue stores too few.
func TestAQueueAuditedWithRedisCLI(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "redis-cli")
	server := testenv.Redis(t)
	rdb := redisClient(t, server)
	for stores, want := range map[int64]string{shopStock: "held", shopStock - 3: "came to rest 3 short"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			key := fmt.Sprint("winners", stores)
			s := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
				s.locked(func() {
					if rdb.SCard(r.Context(), key).Val() < stores {
						rdb.SAdd(r.Context(), key, r.FormValue("user"))
					}
				})
				w.WriteHeader(http.StatusAccepted)
			})
			res := only(t, seckill(t, s.flags()+" --queued=status=202 --timeout=2s", "--audit=redis-cli -u "+server.URL+" SMEMBERS "+key))
			if got := fmt.Sprint(res.Status, res.Reason); !strings.Contains(got, want) || strings.Contains(got, "raise") {
				t.Error(got)
			}
		})
	}
}
