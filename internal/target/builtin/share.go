package builtin

import (
	"context"
	"fmt"

	"seckill/internal/store"
	"seckill/internal/target"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// A worker that claimed from another server than the audit reads would have any
// strategy accused of losing its grants. So each must first find a tiny sale.

// joinProof returns nil for a store that has no plain strategy to hold that sale with.
func (t *stores) joinProof(ctx context.Context, name scenarios.Backend, s *server, id string) (*session, error) {
	for _, plain := range []string{"capped", "atomic"} {
		if entry, found := catalogue.Find(scenarios.Stock, name, plain); found {
			return t.join(ctx, entry, []*server{s}, scenarios.Sale{ID: id, Scenario: entry.Scenario, Stock: 1})
		}
	}
	return nil, nil
}

func (t *stores) Offer(ctx context.Context) (target.Offer, func()) {
	ctx = context.WithoutCancel(ctx)
	offer := target.Offer{Addresses: map[scenarios.Backend]string{}, Proofs: map[scenarios.Backend]string{}}
	offer.Pools = map[scenarios.Backend]int{}
	var proofs []*session
	for name, s := range t.servers {
		if s.unusable != nil {
			continue
		}
		offer.Addresses[name] = s.Address
		if s.Pool > 0 {
			offer.Pools[name] = max(s.Pool/t.run.Workers, 1)
		}

		var proof *session
		proof, s.unusable = t.joinProof(ctx, name, s, target.NewID())
		if proof == nil {
			continue
		}
		proofs = append(proofs, proof)
		s.unusable = proof.grantOne(ctx)
		if s.unusable == nil {
			offer.Proofs[name] = proof.sale.ID
		}
	}

	return offer, func() {
		for _, proof := range proofs {
			_ = proof.remove(ctx) // a server that has gone shows in the first sale
		}
	}
}

func (s *session) grantOne(ctx context.Context) error {
	if err := s.Setup(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, store.AdminLimit)
	defer cancel()
	_, err := s.claimer.Claim(ctx, scenarios.Claim{User: "proof"})
	return err
}

func (t *stores) Accept(ctx context.Context, offer target.Offer) error {
	t.started, t.pools = offer.Addresses, offer.Pools
	for name, id := range offer.Proofs {
		if err := t.findProof(ctx, name, id); err != nil {
			return err
		}
	}
	return nil
}

func (t *stores) findProof(ctx context.Context, name scenarios.Backend, id string) error {
	s := t.open(ctx, name, store.Load{Clients: 1})
	if s.unusable != nil {
		return s.unusable
	}
	defer s.Close()

	proof, err := t.joinProof(ctx, name, s, id)
	if err != nil {
		return err
	}
	audit, err := proof.Audit(ctx)
	if err == nil && audit.Issued != 1 {
		err = fmt.Errorf("its address for --%s is of another server or database than the run's; correct --worker-%[1]s", name)
	}
	return err
}
