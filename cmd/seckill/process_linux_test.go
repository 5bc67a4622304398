package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"seckill/internal/testenv"
	"seckill/report"
)

// start begins a run that lasts until it is stopped, with its files under dir.
func start(t *testing.T, dir string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "seckill", append(strings.Fields("run --scenario=stock --strategy=atomic --n=1000000000 --format=json"), args...)...)
	stdout := new(bytes.Buffer)
	cmd.Env, cmd.Stdout = append(os.Environ(), "TMPDIR="+dir), stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd, stdout
}

func TestSignalGivesAPartialReportAndCleansUp(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer func() { _ = rdb.Close() }()
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		cmd, stdout := start(t, t.TempDir(), "--redis="+server.URL)
		awaitClaims(t, rdb)
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()

		var r report.Report
		if err := json.Unmarshal(stdout.Bytes(), &r); err != nil {
			t.Fatal(err)
		}
		res, left := r.Results[0], rdb.DBSize(t.Context()).Val()
		if cmd.ProcessState.ExitCode() != code || !r.Partial || r.Verdict != report.Inconclusive || *res.Counter != res.Claims || left != 0 {
			t.Errorf("%v: %v with %d keys left\n%s", signal, cmd.ProcessState, left, stdout)
		}
	}
}

// runningIn counts the processes whose working directory is under dir.
func runningIn(dir string) (n int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if cwd, _ := os.Readlink(link); strings.HasPrefix(cwd, dir) {
			n++
		}
	}
	return n
}

func TestNoServerOutlivesAKill(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "redis-server", "mongod")
	dir := t.TempDir()
	cmd, _ := start(t, dir)
	eventually(t, "both servers run", func() bool { return runningIn(dir) >= 2 })
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	eventually(t, "the servers and their files are gone", func() bool {
		files, _ := os.ReadDir(dir)
		return runningIn(dir) == 0 && len(files) == 0
	})
}

func TestTooFewFileDescriptors(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("sh", "-c", "ulimit -n 200 && exec seckill run --redis=embedded --redis-connections=dedicated --c=500").Output()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 3 || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), "its own limit is 200") {
		t.Errorf("%v\n%s", err, out)
	}
}
