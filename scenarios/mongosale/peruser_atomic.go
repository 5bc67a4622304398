package mongosale

import (
	"context"

	"seckill/scenarios"
)

// PerUserAtomic is safe: the unique index lets only one upsert insert.
type PerUserAtomic struct{ *Base }

// Setup creates the unique index.
func (s PerUserAtomic) Setup(ctx context.Context) error { return s.setup(ctx, unique()) }

// Claim is the very same as without the index.
func (s PerUserAtomic) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return PerUserUpsertNoIndex(s).Claim(ctx, c)
}
