package mongosale

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"seckill/internal/retry"
	"seckill/scenarios"
)

// Transaction is Naive inside a transaction, and safe: every grant writes the
// counter, so of two that read the same count, one meets a write conflict and
// starts over. It needs a replica set.
type Transaction struct{ *Base }

// Claim repeats the transaction after a write conflict, and after nothing else.
// The driver's WithTransaction would also repeat it after a network error, and
// would not keep to the claim's deadline.
func (s Transaction) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	return retry.WhileBusy(ctx, 100*time.Millisecond, 4*time.Second, func() (scenarios.Outcome, error) {
		outcome, err := s.attempt(ctx, c)
		if hasCode(err, codeWriteConflict) {
			return scenarios.Failed, retry.ErrBusy
		}
		return outcome, err
	})
}

func (s Transaction) attempt(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	session, err := s.counters.Database().Client().StartSession()
	if err != nil {
		return scenarios.Failed, err
	}
	defer end(ctx, session)
	if err := session.StartTransaction(); err != nil {
		return scenarios.Failed, err
	}
	outcome, err := Naive(s).Claim(mongo.NewSessionContext(ctx, session), c)
	if err != nil {
		return scenarios.Failed, err // nothing counts before the commit
	}
	if err := session.CommitTransaction(ctx); err != nil {
		return scenarios.Unknown, err
	}
	return outcome, nil
}

// end aborts an open transaction, which would block the others, even after the
// claim's deadline.
func end(ctx context.Context, session *mongo.Session) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	session.EndSession(ctx)
}
