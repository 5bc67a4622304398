package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"seckill/internal/testenv"
	"seckill/report"
)

// intoClosedPipe runs seckill as `2>&1 | true` would, and returns its exit code.
func intoClosedPipe(t *testing.T, args string) int {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	cmd := exec.CommandContext(t.Context(), "seckill", strings.Fields(args)...)
	cmd.Stdout, cmd.Stderr = writer, writer
	_ = cmd.Run()
	must(t, writer.Close())
	return cmd.ProcessState.ExitCode()
}

func TestAClosedPipeStopsNeitherTheFilesNorTheCleanUp(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer func() { _ = rdb.Close() }()
	out := filepath.Join(t.TempDir(), "report.json")
	run := "run --scenario=stock --backend=redis --strategy=atomic --rounds=3 --redis=" + server.URL + " --out=" + out

	for _, c := range []struct {
		flags      string
		code, keys int
	}{
		{"--format=text", 0, 0},
		{"--format=json --expect=racy", 1, 0},
		{"--keep", 0, 3},
	} {
		code := intoClosedPipe(t, run+" "+c.flags)
		saved, err := os.ReadFile(out)
		must(t, err)
		must(t, os.Remove(out))
		var r report.Report
		must(t, json.Unmarshal(saved, &r))
		rounds, keys := len(r.Results[0].Rounds), int(rdb.DBSize(t.Context()).Val())
		if code != c.code || rounds != 3 || keys != c.keys {
			t.Errorf("%s: exit %d after %d rounds, with %d keys left", c.flags, code, rounds, keys)
		}
	}
	if code := intoClosedPipe(t, "list"); code != 141 {
		t.Errorf("list: exit %d", code)
	}
}

// startWithCommand starts a run whose --setup or --audit is a line that runs in dir. Its temporary files go there too.
func startWithCommand(t *testing.T, flag, dir, line string) begun {
	t.Helper()
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(shop.Close)
	return beginWith(t, []string{"TMPDIR=" + dir}, "--scenario=stock --stock=2 --c=2 --n=4 --url="+shop.URL, fmt.Sprintf("%s=cd %s; %s", flag, dir, line))
}

func TestNoRunningCommandOutlivesAKill(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--setup", "--audit"} {
		dir := t.TempDir()
		run := startWithCommand(t, flag, dir, "sleep 100 & sleep 100 & wait")
		eventually(t, "the shell and its children run", func() bool { return runningIn(dir) == 3 })
		must(t, run.Process.Kill())
		_ = run.Wait()
		eventually(t, flag+" and its log are gone", func() bool {
			files, _ := os.ReadDir(dir)
			return runningIn(dir) == 0 && len(files) == 0
		})
	}
}

func TestAServiceFromAFinishedSetupLivesOn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	service := "until [ -e asked ]; do sleep 0.05; done; echo logging >&2 && touch answered"
	startWithCommand(t, "--setup", dir, fmt.Sprintf("timeout --foreground 100 sh -c '%s' &", service)).wait(t)
	must(t, os.WriteFile(filepath.Join(dir, "asked"), nil, 0o600))
	eventually(t, "the service answers", func() bool {
		_, err := os.Stat(filepath.Join(dir, "answered"))
		return err == nil
	})
}

func TestASignalToOneWorkerEndsTheRun(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer func() { _ = rdb.Close() }()
	run := begin(t, "--workers=2 --redis="+server.URL+" "+endless+" --strategy=atomic,lock --threshold=p99<1ns")
	awaitClaims(t, rdb)
	must(t, syscall.Kill(run.workers()[1], syscall.SIGTERM))

	e := run.wait(t)
	e.requireInconclusive(t, "worker 1 got a signal to stop")
	if len(e.Results) != 1 || len(e.Skipped) != 1 || strings.Contains(e.output, "died") {
		t.Fatalf("want the second strategy skipped\n%s", e.output)
	}
	if res := e.Results[0]; *res.Counter != res.Claims {
		t.Errorf("%d of %d claims were handed in", res.Claims, *res.Counter)
	}
}

func TestASignalToAnIdleWorkerIsNamed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer shop.Close()
	run := begin(t, "--workers=2 --scenario=stock --c=4 --n=8 --url="+shop.URL,
		"--setup=cd "+dir+"; until [ -e signalled ]; do sleep 0.05; done")
	eventually(t, "the set-up runs", func() bool { return runningIn(dir) > 0 })
	worker := run.workers()[1]
	must(t, syscall.Kill(worker, syscall.SIGTERM))
	eventually(t, "the worker has gone", func() bool {
		_, err := os.Stat("/proc/" + strconv.Itoa(worker))
		return err != nil
	})
	must(t, os.WriteFile(filepath.Join(dir, "signalled"), nil, 0o600))
	run.wait(t).requireInconclusive(t, "worker 1 got a signal to stop")
}
