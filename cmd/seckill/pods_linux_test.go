package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"seckill/internal/testenv"
)

// podRunner stands in for the nodes of one namespace. It runs each pod that the Job
// controller creates as a local process, with only that pod's arguments and
// variables, and reports how it ended. No image is pulled and no container is made.
type podRunner struct {
	*testing.T
	cluster *testenv.Cluster
	path    string // of the namespace

	// programs replaces seckill for some indexes. An empty one's image cannot be pulled.
	programs map[int64]string

	mu        sync.Mutex
	pods      map[string]gjson.Result // all that there have been, by name
	processes map[string]*exec.Cmd
	running   sync.WaitGroup
}

// runPods makes a namespace that enforces the "restricted" Pod Security Standard.
func runPods(t *testing.T, cluster *testenv.Cluster, namespace string, programs map[int64]string) *podRunner {
	t.Helper()
	r := &podRunner{T: t, cluster: cluster, path: "/api/v1/namespaces/" + namespace, programs: programs, pods: map[string]gjson.Result{}, processes: map[string]*exec.Cmd{}}
	r.call("POST", "/api/v1/namespaces", fmt.Sprintf(`{"metadata": {"name": %q, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`, namespace))
	eventually(t, "the namespace has its account", func() bool { return r.call("GET", r.path+"/serviceaccounts", "").Get("items.#").Int() > 0 })
	r.running.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			r.sync(t.Context())
		}
	})
	t.Cleanup(r.running.Wait)
	return r
}

func (r *podRunner) call(method, path, body string) gjson.Result {
	result, err := r.cluster.Call(method, path, body)
	if err != nil {
		r.Error(err)
	}
	return result
}

func (r *podRunner) jobs() string { return strings.Replace(r.path, "api/", "apis/batch/", 1) + "/jobs" }

func index(pod gjson.Result) int64 {
	return pod.Get(`metadata.annotations.batch\.kubernetes\.io/job-completion-index`).Int()
}

func (r *podRunner) sync(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := map[string]bool{}
	for _, pod := range r.call("GET", r.path+"/pods", "").Get("items").Array() {
		name := pod.Get("metadata.name").String()
		if wanted[name] = !pod.Get("metadata.deletionTimestamp").Exists(); !r.pods[name].Exists() {
			r.pods[name] = pod
			r.start(ctx, name, pod)
		}
	}
	for name, cmd := range r.processes {
		if !wanted[name] {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			delete(r.processes, name)
		}
	}
}

func (r *podRunner) start(ctx context.Context, name string, pod gjson.Result) {
	report := func(phase, state string) { // the pod may be gone by then
		_, _ = r.cluster.Call("PATCH", r.path+"/pods/"+name+"/status", fmt.Sprintf(`{"status": {"phase": %q, "containerStatuses": [{"name": "worker", "state": %s}]}}`, phase, state))
	}
	program, replaced := r.programs[index(pod)]
	if !replaced {
		program = "seckill"
	} else if program == "" {
		report("Pending", `{"waiting": {"reason": "ImagePullBackOff"}}`)
		return
	}
	container, said := pod.Get("spec.containers.0"), new(strings.Builder)
	cmd := exec.CommandContext(ctx, program)
	for _, arg := range container.Get("args").Array() {
		cmd.Args = append(cmd.Args, arg.String())
	}
	for key, value := range r.call("GET", r.path+"/secrets/"+container.Get("envFrom.0.secretRef.name").String(), "").Get("data").Map() {
		text, _ := base64.StdEncoding.DecodeString(value.String())
		cmd.Env = append(cmd.Env, key+"="+string(text))
	}
	for _, variable := range container.Get("env").Array() {
		if strings.Contains(variable.Get("valueFrom.fieldRef.fieldPath").String(), "job-completion-index") {
			cmd.Env = append(cmd.Env, fmt.Sprint(variable.Get("name"), "=", index(pod)))
		}
	}
	cmd.Stderr = said
	if err := cmd.Start(); err != nil {
		r.Error(err)
		return
	}
	r.processes[name] = cmd
	report("Running", `{"running": {}}`)
	r.running.Go(func() {
		phase, reason := "Succeeded", "Completed"
		if cmd.Wait() != nil {
			phase, reason = "Failed", "Error"
		}
		message, _ := json.Marshal(said.String())
		report(phase, fmt.Sprintf(`{"terminated": {"exitCode": %d, "reason": %q, "message": %s}}`, cmd.ProcessState.ExitCode()&0xff, reason, message))
	})
}

func (r *podRunner) kill(worker int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, cmd := range r.processes {
		if index(r.pods[name]) == worker {
			_ = cmd.Process.Kill()
		}
	}
}

// finish requires that nothing is left, and that there were that many pods, none of which shows the secret.
func (r *podRunner) finish(pods int, secret string) {
	r.Helper()
	for _, path := range []string{r.path + "/pods", r.path + "/secrets", r.jobs()} {
		if left := r.call("GET", path, "").Get("items.#.metadata.name").Array(); len(left) > 0 {
			r.Errorf("%s still has %v", path, left)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pods) != pods {
		r.Errorf("%d pods, want %d", len(r.pods), pods)
	}
	for _, pod := range r.pods {
		if strings.Contains(pod.Raw, secret) || !pod.Get("spec.containers.0.resources.requests.cpu").Exists() {
			r.Error(pod.Raw)
		}
	}
}
