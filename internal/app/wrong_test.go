package app_test

import (
	"context"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
	"seckill/scenarios/mongosale"
	"seckill/scenarios/redissale"
)

// Implementations whose store looks fine, or whose replies do.

func grantsAnyway(ctx context.Context, c scenarios.Claim, capped scenarios.Strategy, _ catalogue.Stores, _ scenarios.Sale) (scenarios.Outcome, error) {
	_, err := capped.Claim(ctx, c)
	return scenarios.Granted, err
}

func redisTakesStockFirst(ctx context.Context, c scenarios.Claim, _ scenarios.Strategy, s catalogue.Stores, sale scenarios.Sale) (scenarios.Outcome, error) {
	number, err := s.Redis.Incr(ctx, redissale.Prefix(sale)+"issued").Result()
	if err != nil || number > sale.Stock {
		return scenarios.SoldOut, err
	}
	first, err := s.Redis.SetNX(ctx, redissale.Prefix(sale)+"user:"+c.User, c.ID, scenarios.SaleTTL).Result()
	if !first {
		return scenarios.AlreadyClaimed, err
	}
	return scenarios.Granted, err
}

func mongoTakesStockFirst(ctx context.Context, c scenarios.Claim, _ scenarios.Strategy, s catalogue.Stores, sale scenarios.Sale) (scenarios.Outcome, error) {
	taken, err := s.Mongo.Collection(mongosale.Prefix(sale)+"counters").
		UpdateOne(ctx, bson.M{"issued": bson.M{"$lt": sale.Stock}}, bson.M{"$inc": bson.M{"issued": 1}})
	if err != nil || taken.MatchedCount == 0 {
		return scenarios.SoldOut, err
	}
	_, err = s.Mongo.Collection(mongosale.Prefix(sale)+"grants").InsertOne(ctx, bson.M{"user": c.User})
	if mongo.IsDuplicateKeyError(err) {
		return scenarios.AlreadyClaimed, nil
	}
	return scenarios.Granted, err
}

func testWrong(t *testing.T, server string, takesStockFirst claimFunc) {
	t.Helper()
	r := execute(t.Context(), alter(configure(t, "--scenario=stock --strategy=capped --c=50 --n=300 "+server), grantsAnyway))
	res := only(t, r)
	if r.Verdict != report.Fail || *res.Counter != 100 || count(res, scenarios.Oversells) != 200 || count(res, scenarios.LostGrants) != 200 {
		t.Errorf("granting past a capped counter: %s, counter %d, %v", r.Verdict, *res.Counter, res.Witnesses)
	}

	r = execute(t.Context(), alter(configure(t, "--scenario=combined --strategy=compensate --expect=safe --stock=100 --n=100 --clicks=100 "+server), takesStockFirst))
	res = only(t, r)
	if r.Verdict != report.Fail || res.Outcomes[scenarios.Granted] != 1 || count(res, scenarios.PhantomGrants) != 99 || len(res.Witnesses) != 1 {
		t.Errorf("taking stock before the repeat check: %s, %v, %v", r.Verdict, res.Outcomes, res.Witnesses)
	}
}

func TestWrongImplementationsOnRedis(t *testing.T) {
	t.Parallel()
	testWrong(t, "--redis="+testenv.Redis(t).URL, redisTakesStockFirst)
}

func TestWrongImplementationsOnMongo(t *testing.T) {
	t.Parallel()
	testWrong(t, "--mongo="+sharedMongo(t).URL, mongoTakesStockFirst)
}

func TestAStrategyWithOnlyItsThreeMethods(t *testing.T) {
	t.Parallel()
	bare := func(inner scenarios.Strategy, _ catalogue.Stores, _ scenarios.Sale) scenarios.Strategy {
		return struct{ scenarios.Strategy }{inner}
	}
	passes(t, execute(t.Context(), wrap(configure(t, small+"--scenario=stock --strategy=atomic --redis=embedded"), bare)))
}
