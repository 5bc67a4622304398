package mongosale

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"seckill/scenarios"
)

// Audit reads the counter, then the grants. In that order, a timed-out claim
// that lands in between cannot look like a coupon without a holder.
func (s *Base) Audit(ctx context.Context) (audit scenarios.Audit, err error) {
	if s.scenario.LimitsStock() {
		audit, err = s.auditCounters(ctx, func(c counter) int64 { return c.Issued })
	}
	if err != nil || !s.scenario.LimitsUsers() {
		return audit, err
	}
	audit.Holders = map[string]int64{}
	err = each(ctx, s.grants, func(g grant) {
		audit.Holders[g.User]++
		if !s.scenario.LimitsStock() {
			audit.Issued++
		}
	})
	return audit, err
}

// auditCounters adds up every counter, since racing upserts can make several.
func (s *Base) auditCounters(ctx context.Context, issued func(counter) int64) (scenarios.Audit, error) {
	audit := scenarios.Audit{Counter: new(int64)}
	err := each(ctx, s.counters, func(c counter) {
		*audit.Counter += c.Issued
		audit.Issued += issued(c)
	})
	return audit, err
}

func each[Doc counter | grant](ctx context.Context, in *mongo.Collection, visit func(Doc)) error {
	cursor, err := in.Find(ctx, Records())
	if err != nil {
		return err
	}
	defer func() { _ = cursor.Close(ctx) }() // everything is read by then, or an error is on its way
	for cursor.Next(ctx) {
		var doc Doc
		if err := cursor.Decode(&doc); err != nil {
			return err
		}
		visit(doc)
	}
	return cursor.Err()
}
