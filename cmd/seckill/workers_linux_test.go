package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"seckill/internal/sys/process"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

const endless = "--scenario=stock --strategy=atomic --n=1000000000"

// begun is a run in a process group of its own, as in a terminal.
type begun struct {
	*exec.Cmd
	stdout, stderr *bytes.Buffer
}

func begin(t *testing.T, args string, whole ...string) begun {
	t.Helper()
	return beginWith(t, nil, args, whole...)
}

// beginWith adds variables to the run's environment.
func beginWith(t *testing.T, variables []string, args string, whole ...string) begun {
	t.Helper()
	b := begun{process.Command(t.Context(), "seckill", append(strings.Fields("run --format=json "+args), whole...)...), new(bytes.Buffer), new(bytes.Buffer)}
	b.Env = append(os.Environ(), variables...)
	b.Stdout, b.Stderr = b.stdout, b.stderr
	must(t, b.Start())
	return b
}

type ended struct {
	report.Report
	code   int
	output string
}

func (b begun) wait(t *testing.T) ended {
	t.Helper()
	_ = b.Wait()
	e := ended{code: b.ProcessState.ExitCode(), output: b.stderr.String() + b.stdout.String()}
	if err := json.Unmarshal(b.stdout.Bytes(), &e.Report); err != nil {
		t.Fatalf("%v\n%s", err, e.output)
	}
	return e
}

// workers returns the ids of the run's worker processes, by index.
func (b begun) workers() map[int]int {
	pids := map[int]int{}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", b.Process.Pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			variables, _ := os.ReadFile("/proc/" + child + "/environ")
			if _, rest, ok := strings.Cut(string(variables), "JOB_COMPLETION_INDEX="); ok {
				pids[int(rest[0]-'0')], _ = strconv.Atoi(child)
			}
		}
	}
	return pids
}

// awaitClaims returns once a sale is well under way. It counts the server's commands, since
// a racy strategy's own counter loses most of its updates.
func awaitClaims(t *testing.T, rdb *redis.Client) {
	t.Helper()
	commands := func() int {
		n, _ := strconv.Atoi(rdb.InfoMap(t.Context(), "stats").Item("Stats", "total_commands_processed"))
		return n
	}
	eventually(t, "the sale begins", func() bool { return len(rdb.Keys(t.Context(), "*:issued").Val()) == 1 })
	before := commands()
	eventually(t, "claims arrive", func() bool { return commands() >= before+10_000 })
}

func (e ended) requireNaiveBrokeAndAtomicHeld(t *testing.T, claims int64) {
	t.Helper()
	if e.code != 0 || len(e.Results) != 6 {
		t.Fatalf("exit %d\n%s", e.code, e.output)
	}
	for _, res := range e.Results {
		var sum int64
		for _, n := range res.Outcomes {
			sum += n
		}
		want := map[string]scenarios.Status{"naive": scenarios.Broken, "atomic": scenarios.Held}[res.Strategy]
		if res.Status != want || sum != claims || res.Histogram.HDR.TotalCount() != claims || res.Workers != 4 || res.StartSkewMS == nil {
			t.Errorf("%v is %s (%s), with %v", res.Subject, res.Status, res.Reason, res.Outcomes)
		}
		inSlots := map[scenarios.Outcome]int64{}
		for _, slot := range res.Rounds[0].Timeline {
			for outcome, n := range slot.Outcomes {
				inSlots[outcome] += n
			}
		}
		for outcome, n := range res.Rounds[0].Outcomes {
			if inSlots[outcome] != n {
				t.Errorf("%v: the timeline has %d of the %d claims that were %s", res.Subject, inSlots[outcome], n, outcome)
			}
		}
	}
}

func (e ended) requireInconclusive(t *testing.T, words ...string) {
	t.Helper()
	ok := e.code == 3 && e.Verdict == report.Inconclusive
	for _, res := range e.Results {
		ok = ok && len(res.Witnesses) == 0
	}
	for _, word := range words {
		ok = ok && strings.Contains(e.output, word)
	}
	if !ok {
		t.Errorf("exit %d; want 3, no accusation, and %q\n%s", e.code, words, e.output)
	}
}

func TestWorkersOnEveryBackend(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "redis-server", "mongod")
	e := begin(t, "--workers=3 --scenario=combined --strategy=atomic,write-behind,queue --fault=crash:0.05 --c=12 --n=301 --stock=20").wait(t)
	for _, res := range e.Results {
		if res.Status != scenarios.Held || res.Claims != 301 || res.Injected.Fired[scenarios.Crash] < 3 {
			t.Errorf("%v is %s (%s), with %v", res.Subject, res.Status, res.Reason, res.Injected)
		}
	}
	if e.code != 0 || len(e.Results) != 4 {
		t.Errorf("exit %d\n%s", e.code, e.output)
	}
}

func TestALostWorkerIsNeverAPass(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer func() { _ = rdb.Close() }()
	lose := func(signal syscall.Signal, args string) ended {
		run := begin(t, "--workers=4 --redis="+server.URL+" "+endless+" "+args)
		awaitClaims(t, rdb)
		must(t, syscall.Kill(run.workers()[1], signal))
		return run.wait(t)
	}
	sales := t.TempDir()
	lose(syscall.SIGKILL, "--history="+sales+" --stock=5000 --rate=10000 --n=10000000 --threshold=claims_per_second>9999").requireInconclusive(t, "worker 1 died (signal: killed)")
	if said, _ := exec.Command("seckill", "check", sales).Output(); !strings.HasPrefix(string(said), "INCONCLUSIVE") {
		t.Errorf("from its history:\n%s", said)
	}
	lose(syscall.SIGSTOP, "--rate=10000 --n=10000000").requireInconclusive(t, "worker 1 fell silent for 10s")
	lose(syscall.SIGTERM, "").requireInconclusive(t, "worker 1 got a signal to stop")
	if e := lose(syscall.SIGKILL, "--strategy=naive --expect=safe --stock=20000 --allow=oversells"); e.code != 1 || e.Results[0].Witnesses[scenarios.LostGrants].Detail == "" {
		t.Errorf("exit %d; want the lost grants that did come in\n%s", e.code, e.output)
	}
	if left := rdb.Keys(t.Context(), "*").Val(); len(left) > 0 {
		t.Errorf("keys left: %v", left)
	}
}

func TestARendezvousThatDiesIsNeverAPass(t *testing.T) {
	t.Parallel()
	server, rendezvous := testenv.Redis(t), testenv.Redis(t)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer func() { _ = rdb.Close() }()
	run := begin(t, "--workers=4 --redis="+server.URL+" --rendezvous="+rendezvous.URL+" "+endless+" --rate=10000 --n=10000000")
	awaitClaims(t, rdb)
	rendezvous.Stop()
	e := run.wait(t)
	if e.requireInconclusive(t, "the rendezvous failed"); e.Results[0].ClaimsPerSecond > 10001 {
		t.Errorf("%g claims a second, of 10,000 that arrived", e.Results[0].ClaimsPerSecond)
	}
}

func TestWorkersClaimFromAServiceWithItsAccounts(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	clicks := map[string]int{}
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		who := r.Header.Get("Authorization") + " " + r.FormValue("user")
		clicks[who]++
		_, _ = fmt.Fprintf(w, `{"order": %q}`, who)
	}))
	defer shop.Close()
	dir, accounts := t.TempDir(), "user,token\n"
	for i := range 50 {
		accounts += fmt.Sprintf("u%d,token-%d-hunter\n", i, i)
	}
	must(t, os.WriteFile(dir+"/body", []byte("user={{user}}\n"), 0o600))
	must(t, os.WriteFile(dir+"/accounts", []byte(accounts), 0o600))
	e := begin(t, "--workers=4 --scenario=per-user --c=16 --n=200 --grant-id=json.order --url="+shop.URL+" --data=@"+dir+"/body --users-file="+dir+"/users.csv",
		"--header=Authorization: Bearer {{token}}", "--setup=mv "+dir+"/accounts "+dir+"/users.csv", "--audit=echo 50").wait(t)
	mu.Lock()
	defer mu.Unlock()
	if res := e.Results[0]; res.Outcomes[scenarios.Granted] != 50 || res.Replies[0].Count != 50 {
		t.Errorf("%v with %v; want each order counted once", res.Outcomes, res.Replies)
	}
	if e.code != 0 || len(clicks) != 50 || clicks["Bearer token-49-hunter u49"] != 4 || strings.Contains(e.output, "hunter") {
		t.Errorf("exit %d, with %v\n%s", e.code, clicks, e.output)
	}
}

func TestAJourneyOnWorkers(t *testing.T) {
	t.Parallel()
	shop := testenv.OpenCheckout(t)
	e := begin(t, "--workers=4 --c=32 --n=400 --config="+shop.Config(t)).wait(t)
	shop.Agrees(t, e.Results[0].Outcomes, 100, e.output)
	if steps := e.Results[0].Steps; e.code != 0 || len(steps) != 2 || steps[0].Sent != 100 || steps[1].Sent != 400 {
		t.Errorf("exit %d\n%s", e.code, e.output)
	}
}
