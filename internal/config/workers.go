package config

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/backend"
	"seckill/internal/launch"
	"seckill/internal/plan"
	"seckill/scenarios"
)

const mostWorkers = 256

// WorkerOptions is the flags of a run that several processes share.
type WorkerOptions struct {
	Workers       int64
	WorkerTimeout time.Duration
	Cluster       launch.Cluster
	DryRun        bool
}

var clusterFlags = []string{
	"namespace", "kube-context", "worker-cpu", "worker-memory", "worker-limits", "worker-redis", "worker-mongo", "worker-kafka", "worker-rendezvous", "dry-run",
}

func (o *WorkerOptions) bind(flags *pflag.FlagSet) {
	flags.Var((*count)(&o.Workers), "workers", "divide each sale among this many processes, up to 256: on this machine, or pods with --image")
	flags.String("rendezvous", "", "`URL` of the Redis where the workers meet; also SECKILL_RENDEZVOUS (default: --redis)")
	flags.DurationVar(&o.WorkerTimeout, "worker-timeout", 2*time.Minute, "how long the workers may take to start, from 1s to 1h")
	flags.StringVar(&o.Cluster.Image, "image", "", "run the workers from this `image`, as a Kubernetes Job, through kubectl")
	flags.StringVar(&o.Cluster.Namespace, "namespace", "", "the Job's `namespace` (default: kubectl's)")
	flags.StringVar(&o.Cluster.Context, "kube-context", "", "kubectl's `context` (default: the current one)")
	flags.StringVar(&o.Cluster.CPU, "worker-cpu", "1", "the `CPU` that each pod requests")
	flags.StringVar(&o.Cluster.Memory, "worker-memory", "256Mi", "the `memory` that each pod requests")
	flags.BoolVar(&o.Cluster.Limits, "worker-limits", false, "give each pod limits equal to its requests, as some quotas require")
	for _, server := range []string{"redis", "mongo", "kafka", "rendezvous"} {
		flags.String("worker-"+server, "", fmt.Sprintf("the pods' `address` for --%s, if it differs; also %s", server, variable("worker-"+server)))
	}
	flags.BoolVar(&o.DryRun, "dry-run", false, "print the Job's manifests, with secrets masked, and run nothing")
}

// Fleet is the workers of a run.
type Fleet struct {
	StartLimit time.Duration
	Cluster    *launch.Cluster   // nil for processes on this machine
	Rendezvous *backend.RedisURL // nil for a throwaway one
	Target     Target
}

func (o *Options) resolveFleet(r *Run) (err error) {
	if !o.given("workers") {
		return o.refuse("needs --workers", append([]string{"image", "rendezvous", "worker-timeout"}, clusterFlags...)...)
	}
	if err := cmp.Or(within("workers", o.Workers, 1, mostWorkers), withinAnHour("worker-timeout", o.WorkerTimeout, time.Second)); err != nil {
		return err
	}
	if r.Faults.Has(scenarios.Restart) {
		return errors.New("--fault=restart does not go with --workers")
	}
	f := &Fleet{StartLimit: o.WorkerTimeout}
	r.Fleet, r.Workers = f, int(o.Workers)
	if f.Rendezvous, err = parseURL(o.flags.Lookup("rendezvous"), backend.ParseRedis); err != nil {
		return err
	}
	f.Rendezvous = cmp.Or(f.Rendezvous, r.Redis)
	if f.Target, err = o.target(r); err != nil {
		return err
	}
	if !o.given("image") {
		return o.refuse("needs --image", clusterFlags...)
	}
	f.Cluster, o.Cluster.Deadline = &o.Cluster, int((f.StartLimit + 2*time.Minute).Seconds())
	return cmp.Or(o.checkCluster(), f.checkReach(r))
}

var clusterValues = []struct {
	flag, example string
	form          *regexp.Regexp
}{
	{"image", "example.com/seckill:1.0", regexp.MustCompile(`^[\w][\w./:@-]*$`)},
	{"namespace", "load-tests", regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)},
	{"kube-context", "staging", regexp.MustCompile(`\S`)},
	{"worker-cpu", "2 or 500m", regexp.MustCompile(`^(\d*\.?\d+|\d+m)$`)},
	{"worker-memory", "512Mi or 2Gi", regexp.MustCompile(`^\d*\.?\d+[MG]i?$`)},
}

func (o *Options) checkCluster() error {
	for _, v := range clusterValues {
		if text := o.flags.Lookup(v.flag).Value.String(); o.given(v.flag) && !v.form.MatchString(text) {
			return fmt.Errorf("--%s is %.80q; write it as in %s", v.flag, text, v.example)
		}
	}
	if _, err := exec.LookPath("kubectl"); err != nil && !o.DryRun {
		return errors.New("--image needs kubectl on PATH")
	}
	return nil
}

// checkReach refuses a server that seckill would start, since no pod could reach it.
func (f *Fleet) checkReach(r *Run) error {
	for _, job := range r.Jobs {
		for _, name := range job.Uses() {
			if name != scenarios.HTTP && r.Starts(name) {
				return fmt.Errorf("--image needs servers that the pods can reach; give --%s for %s, or choose another --backend or --strategy", name, job.Name)
			}
		}
	}
	if f.Rendezvous == nil || f.Rendezvous.Embedded {
		return errors.New("--image needs a Redis where the pods can meet; give --rendezvous=URL")
	}
	return nil
}

// checkShares refuses a worker that would have nothing to race.
func (r *Run) checkShares() error {
	if r.Concurrency < 2*r.Workers {
		return fmt.Errorf("--concurrency is %d, and %d workers need %d or more, so that each can send two clicks at once", r.Concurrency, r.Workers, 2*r.Workers)
	}
	for i := range int64(r.Workers) {
		if (plan.Plan{Claims: r.Claims, Clicks: r.Clicks, Share: plan.Share{Worker: i, Workers: int64(r.Workers)}}).Count() == 0 {
			return fmt.Errorf("--workers is %d, and %d claims would leave one of them idle; lower it, or raise --claims", r.Workers, r.Claims)
		}
	}
	return nil
}
