package run

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"seckill/internal/backend"
	"seckill/internal/config"
	"seckill/internal/fleet"
	"seckill/internal/redact"
	"seckill/scenarios"
)

// Manifests is what --dry-run prints.
func Manifests(suite *config.Suite) string {
	var documents []string
	for _, cfg := range suite.Runs {
		if cfg.Fleet != nil && cfg.Fleet.Cluster != nil {
			ticket := fleet.NewTicket(newID(), cfg.Fleet.Target, cfg.Load).Masked()
			secret, job := cfg.Fleet.Cluster.Manifests(ticket.ID, cfg.Workers, ticket.JSON())
			documents = append(documents, secret, job)
		}
	}
	return strings.Join(documents, "---\n")
}

// muster starts the run's workers, if it has any and there is work for them.
func (r *runner) muster(ctx context.Context, stores stores) {
	if r.Fleet == nil || ctx.Err() != nil || !slices.ContainsFunc(r.Jobs, func(job config.Job) bool { return stores.of(job).unusable == nil }) {
		return
	}
	target, opening := r.Fleet.Target, fleet.Opening{Files: r.Fleet.Target.Files, Proofs: map[scenarios.Backend]string{}}
	for name, s := range stores {
		target = target.At(string(name), s.URL)
		if s.unusable == nil && (name == scenarios.Redis || name == scenarios.Mongo) {
			id := newID()
			defer s.prove(ctx, name, id)()
			if s.unusable == nil {
				opening.Proofs[name] = id
			}
		}
	}
	r.fleet = fleet.New(r.Run)
	stop := r.console.Progress(r.fleet.Status)
	err := r.fleet.Launch(ctx, r.Fleet.Rendezvous, fleet.NewTicket(newID(), target, r.Load), opening)
	if stop(); err != nil && ctx.Err() == nil {
		r.console.Note(redact.Excerpt(err.Error()))
	}
}

func (r *runner) dismiss() {
	if r.fleet == nil {
		return
	}
	stop := r.console.Progress(func() string { return "ending the workers" })
	err := r.fleet.Close()
	if stop(); err != nil {
		r.console.Note(redact.Excerpt(err.Error()))
	}
}

// A worker that claimed from another server than the audit reads would have any
// strategy accused of losing its grants. So each must first find a tiny sale.

const proofLimit = 30 * time.Second

func joinProof(ctx context.Context, store backend.Backend, name scenarios.Backend, id string) (*backend.Sale, error) {
	entry, _ := findEntry(scenarios.Stock, name, "capped")
	return store.Join(ctx, entry, scenarios.Sale{ID: id, Scenario: entry.Scenario, Stock: 1})
}

// prove holds that sale, and returns what removes it.
func (s *store) prove(ctx context.Context, name scenarios.Backend, id string) (remove func()) {
	ctx = context.WithoutCancel(ctx)
	proof, err := joinProof(ctx, s, name, id)
	if s.unusable = err; err != nil {
		return func() {}
	}
	if s.unusable = proof.Setup(ctx); s.unusable == nil {
		limited, cancel := context.WithTimeout(ctx, proofLimit)
		defer cancel()
		_, s.unusable = proof.Claim(limited, scenarios.Claim{User: "proof"})
	}
	return func() { _ = proof.Remove(ctx) } // a server that has gone shows in the first sale
}

// findProof is a worker's part.
func findProof(ctx context.Context, servers backend.Servers, name scenarios.Backend, id string) error {
	store, _, err := servers.Open(ctx, name, backend.Load{Clients: 1})
	if err != nil {
		return err
	}
	defer store.Close()
	proof, err := joinProof(ctx, store, name, id)
	if err != nil {
		return err
	}
	audit, err := proof.Audit(ctx)
	if err == nil && audit.Issued != 1 {
		err = fmt.Errorf("its address for --%s is of another server or database than the run's; correct --worker-%[1]s", name)
	}
	return err
}
