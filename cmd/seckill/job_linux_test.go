package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func TestJobOnARealControlPlaneWithPodsAsProcesses(t *testing.T) {
	t.Parallel()
	const password = "hunter2-of-redis"
	server, cluster := testenv.Redis(t, "--requirepass", password), testenv.Kubernetes(t)
	variables := []string{"KUBECONFIG=" + cluster.Kubeconfig, "KUBECACHEDIR=" + t.TempDir()}
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr, Password: password})
	t.Cleanup(func() { _ = rdb.Close() })
	url := "redis://:" + password + "@" + server.Addr

	// job runs in a namespace of its own. Midway, if not nil, happens once claims are arriving.
	job := func(t *testing.T, programs map[int64]string, args string, midway func(*podRunner, *exec.Cmd)) ended {
		t.Helper()
		namespace := strings.ToLower(strings.ReplaceAll(filepath.Base(t.Name()), "_", "-"))
		pods := runPods(t, cluster, namespace, programs)
		run := beginWith(t, variables, "--workers=4 --image=example.com/seckill:test --namespace="+namespace+" --redis="+url+" "+args)
		if midway != nil {
			awaitClaims(t, rdb)
			midway(pods, run.Cmd)
		}
		e := run.wait(t)
		if left := rdb.Keys(t.Context(), "*").Val(); len(left) > 0 || strings.Contains(e.output, password) {
			t.Errorf("keys left: %v\n%s", left, e.output)
		}
		pods.finish(4, password)
		return e
	}

	t.Run("one verdict", func(t *testing.T) {
		job(t, nil, "--n=2003 --worker-limits --worker-redis="+strings.Replace(url, "127.0.0.1", "localhost", 1), nil).requireNaiveBrokeAndAtomicHeld(t, 2003)
	})
	t.Run("a clock a minute off", func(t *testing.T) {
		e := job(t, map[int64]string{1: seckillWithClockOff(t)}, "--n=2000", nil)
		e.requireNaiveBrokeAndAtomicHeld(t, 2000)
		for _, res := range e.Results {
			if *res.StartSkewMS > 50_000 || *res.ClockBoundMS > 50_000 || res.Seconds > 50 {
				t.Errorf("the minute shows in the result:\n%s", e.output)
			}
		}
	})
	t.Run("a pod is killed", func(t *testing.T) {
		job(t, nil, endless, func(pods *podRunner, _ *exec.Cmd) {
			if spec := pods.call("GET", pods.jobs(), "").Get("items.0.spec"); spec.Get("activeDeadlineSeconds").Exists() || spec.Get("completionMode").String() != "Indexed" {
				t.Error(spec)
			}
			if owner := pods.call("GET", pods.path+"/secrets", "").Get("items.0.metadata.ownerReferences.0.kind"); owner.String() != "Job" {
				t.Error("the Secret would outlive the Job")
			}
			pods.kill(2)
		}).requireInconclusive(t, "worker 2 died (pod seckill-")
	})
	t.Run("a pod never starts", func(t *testing.T) {
		job(t, map[int64]string{3: ""}, "--worker-timeout=8s", nil).requireInconclusive(t, "worker 3 did not start within --worker-timeout=8s", "ImagePullBackOff")
	})
	t.Run("another database", func(t *testing.T) {
		job(t, nil, "--worker-redis="+url+"/1 --worker-rendezvous="+url, nil).requireInconclusive(t, "all 4 workers failed", "correct --worker-redis")
	})
	t.Run("Ctrl-C", func(t *testing.T) {
		e := job(t, nil, endless, func(_ *podRunner, cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) })
		if res := e.Results[0]; e.code != 130 || e.Verdict != report.Inconclusive || res.Status != scenarios.Inconclusive || *res.Counter != res.Claims {
			t.Errorf("exit %d\n%s", e.code, e.output)
		}
	})
}
