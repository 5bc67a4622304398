package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"seckill/internal/spec"
	"seckill/internal/sys/process"
)

const (
	changeLimit = 30 * time.Second
	lookLimit   = 5 * time.Second
)

// Job is the Launcher of an Indexed Job, through the user's kubectl.
type Job struct {
	spec.Cluster

	name    string
	workers int
	made    []string // as kubectl names them
}

// Start creates the Secret and the Job. An interruption waits for a request that
// is on its way, or the object could appear after Stop.
func (j *Job) Start(ctx context.Context, id string, workers int, ticket string) error {
	j.name, j.workers = objectName(id), workers
	if j.Context == "" { // the user may switch to another during the run; in a pod there is none
		j.Context, _ = j.kubectl(ctx, lookLimit, "", "config", "current-context")
	}
	secret, job := Manifests(j.Cluster, id, workers, ticket)
	var created string
	for _, object := range [][2]string{{"secret", secret}, {"job", job}} {
		err := ctx.Err()
		if err == nil {
			created, err = j.kubectl(context.WithoutCancel(ctx), changeLimit, object[1], "create", "--filename=-", "--output=json")
		}
		if err == nil || errors.Is(err, context.DeadlineExceeded) {
			j.made = slices.Insert(j.made, 0, object[0]+"/"+j.name)
		}
		if err != nil {
			return fmt.Errorf("the %s could not be created: %w", object[0], err)
		}
		j.Namespace = gjson.Get(created, "metadata.namespace").String()
	}
	// If seckill is killed, the Job expires, and with this takes the Secret along. The run does not depend on it.
	owner := fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"batch/v1","kind":"Job","name":%q,"uid":%s}]}}`, j.name, gjson.Get(created, "metadata.uid").Raw)
	_, _ = j.kubectl(ctx, lookLimit, "", "patch", "secret", j.name, "--patch="+owner)
	return nil
}

// Started lifts the deadline that ends a Job whose pods never start, even if seckill has been killed.
func (j *Job) Started(ctx context.Context) error {
	_, err := j.kubectl(ctx, changeLimit, "", "patch", "job", j.name, `--patch={"spec":{"activeDeadlineSeconds":null}}`)
	return err
}

// Look reads the pods, and for a worker that has none, the Job's last warning.
func (j *Job) Look(ctx context.Context) map[int]State {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	pods, err := j.kubectl(ctx, lookLimit, "", "get", "pods", "--selector=app.kubernetes.io/instance="+j.name, "--output=json")
	if err != nil {
		return nil
	}
	states := map[int]State{}
	for _, pod := range gjson.Get(pods, "items").Array() {
		states[int(pod.Get(`metadata.annotations.batch\.kubernetes\.io/job-completion-index`).Int())] = podState(pod)
	}
	if len(states) == j.workers {
		return states
	}
	events, _ := j.kubectl(ctx, lookLimit, "", "get", "events", "--field-selector=type=Warning,involvedObject.name="+j.name, "--output=json")
	podless := State{Detail: strings.TrimSuffix("no pod: "+gjson.Get(events, "items|@reverse|0.message").String(), ": ")}
	for i := range j.workers {
		states[i] = cmp.Or(states[i], podless)
	}
	return states
}

func podState(pod gjson.Result) State {
	status := pod.Get("status")
	phase := status.Get("phase").String()
	words := []string{"pod " + pod.Get("metadata.name").String(), phase}
	const worker = `containerStatuses.#(name=="worker").state.` // a service mesh may have added another container
	for _, path := range []string{worker + "terminated", worker + "waiting", `conditions.#(status=="False")`} {
		if cause := status.Get(path); cause.Exists() {
			words = append(words, cause.Get("reason").String(), firstLine(cause.Get("message").String()))
			break
		}
	}
	ended := phase == "Failed" || phase == "Succeeded" || status.Get(worker+"terminated").Exists() // that one keeps the pod running
	return State{Ended: ended, Detail: strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ": ")}
}

// Stop deletes what Start made, and waits for the pods to go.
func (j *Job) Stop() error {
	if j.made == nil {
		return nil
	}
	_, err := j.kubectl(context.Background(), changeLimit, "", append([]string{"delete", "--ignore-not-found", "--cascade=foreground"}, j.made...)...)
	if err != nil {
		return fmt.Errorf("check that %s are gone: %w", strings.Join(j.made, " and "), err)
	}
	return nil
}

func (j *Job) kubectl(ctx context.Context, limit time.Duration, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := process.Command(ctx, "kubectl", append(args, "--context="+j.Context, "--namespace="+j.Namespace)...)
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(input), time.Second
	output, err := cmd.Output()
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("kubectl did not finish in %v: %w", limit, ctx.Err())
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		lines := strings.Split(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = errors.New("kubectl: " + cmp.Or(lines[len(lines)-1], exit.Error()))
	}
	return strings.TrimSpace(string(output)), err
}
