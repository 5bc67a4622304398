// Package redissale holds the Redis strategies, one to a file.
//
// A sale's keys are seckill:{ID}: followed by issued, user:USER, lock, grants
// or holders. All expire, and their hash tag keeps them on one cluster node.
package redissale

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
)

const ttl = scenarios.SaleTTL

// Base is one sale's keys on one client. A strategy embeds it, which supplies
// the usual Setup and Audit.
type Base struct {
	rdb      redis.UniversalClient
	scenario scenarios.Scenario
	stock    int64
	lockTTL  time.Duration

	counter, lock, users, grants, holders, marker string
}

// Join names the sale's keys. The client must not resend commands: a second
// INCR after a lost reply would be counted against the strategy.
func Join(rdb redis.UniversalClient, sale scenarios.Sale) *Base {
	prefix := Prefix(sale)
	return &Base{
		rdb: rdb, scenario: sale.Scenario, stock: sale.Stock, lockTTL: cmp.Or(sale.LockTTL, scenarios.DefaultLockTTL),
		counter: prefix + "issued", lock: prefix + "lock", users: prefix + "user:", grants: prefix + "grants", holders: prefix + "holders",
		marker: Marker(sale),
	}
}

// Prefix is what all of a sale's keys begin with.
func Prefix(sale scenarios.Sale) string { return "seckill:{" + sale.ID + "}:" }

func (s *Base) userKey(c scenarios.Claim) string { return s.users + c.User }

// Setup creates the counter, so that it has a TTL for INCR to keep.
func (s *Base) Setup(ctx context.Context) error {
	if !s.scenario.LimitsStock() {
		return nil
	}
	return s.rdb.SetNX(ctx, s.counter, 0, ttl).Err()
}

func (s *Base) setupWith(ctx context.Context, script *redis.Script) error {
	if err := script.Load(ctx, s.rdb).Err(); err != nil {
		return err
	}
	return s.Setup(ctx)
}

// Audit reads the counter, then the users' keys. In that order, a timed-out
// claim that lands in between cannot look like a coupon without a holder.
func (s *Base) Audit(ctx context.Context) (audit scenarios.Audit, err error) {
	if s.scenario.LimitsStock() {
		audit.Issued, err = s.rdb.Get(ctx, s.counter).Int64()
		if err != nil && !errors.Is(err, redis.Nil) {
			return audit, err
		}
		audit.Counter = new(audit.Issued)
	}
	if !s.scenario.LimitsUsers() {
		return audit, nil
	}
	audit.Holders = map[string]int64{}
	err = s.scanUsers(ctx, func(keys []string) error {
		for _, key := range keys {
			user := strings.Clone(strings.TrimPrefix(key, s.users)) // lets go of the longer key
			audit.Holders[user] = 1                                 // SCAN may repeat a key
		}
		return nil
	})
	if !s.scenario.LimitsStock() {
		audit.Issued = int64(len(audit.Holders))
	}
	return audit, err
}

// Remove deletes the sale's keys.
func (s *Base) Remove(ctx context.Context) error {
	if err := s.rdb.Del(ctx, s.counter, s.lock, s.grants, s.holders, s.marker).Err(); err != nil || !s.scenario.LimitsUsers() {
		return err
	}
	return s.scanUsers(ctx, func(keys []string) error { return s.rdb.Del(ctx, keys...).Err() })
}

func (s *Base) scanUsers(ctx context.Context, page func(keys []string) error) error {
	var node redis.Cmdable = s.rdb
	if cluster, ok := s.rdb.(*redis.ClusterClient); ok { // SCAN sees only one node
		master, err := cluster.MasterForKey(ctx, s.counter)
		if err != nil {
			return err
		}
		node = master
	}
	for cursor := uint64(0); ; {
		keys, next, err := node.Scan(ctx, cursor, s.users+"*", 1000).Result()
		if err == nil && len(keys) > 0 {
			err = page(keys)
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}
