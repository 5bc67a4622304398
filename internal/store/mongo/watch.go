package mongo

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"seckill/internal/store"
	"seckill/internal/sys/sockets"
	"seckill/scenarios"
	"seckill/scenarios/mongosale"
)

func watch(db *mongo.Database, sale scenarios.Sale) func(context.Context) store.LossCheck {
	return func(ctx context.Context) store.LossCheck {
		ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
		defer cancel()
		lost := mongosale.Join(db, sale).Mark(ctx)

		return func(ctx context.Context) string {
			ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
			defer cancel()
			if lost(ctx) {
				return "a MongoDB collection of the sale was dropped or emptied during it; run again when nothing else touches them"
			}
			return ""
		}
	}
}
