package redis

import (
	"context"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckill/internal/store"
	"seckill/internal/sys/sockets"
	"seckill/scenarios"
	"seckill/scenarios/redissale"
)

func watch(node *redis.Client, sale scenarios.Sale) func(context.Context) store.LossCheck {
	return func(ctx context.Context) store.LossCheck {
		before := readInfo(ctx, node, "all")
		lost := redissale.Join(node, sale).Mark(ctx)
		return func(ctx context.Context) string {
			if slotLeft(ctx, node, sale) {
				return "the cluster moved the sale's slot to another node; run again when it is not resharding or failing over"
			}
			isLost := lost(ctx)
			if cause := readInfo(ctx, node, "all").lossSince(before); cause != "" || !isLost {
				return cause
			}
			return "keys of the sale were deleted during it; run again when nothing else touches them"
		}
	}
}

// slotLeft reports whether the sale's keys are on another node, or on their way there.
func slotLeft(ctx context.Context, node *redis.Client, sale scenarios.Sale) bool {
	ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
	defer cancel()
	err := node.Exists(ctx, redissale.Prefix(sale)).Err() // no key has this name
	_, moved := redis.IsMovedError(err)
	_, moving := redis.IsAskError(err)
	return moved || moving
}

// lossSince names a way in which the server may have lost keys. INFO cannot tell whose they were.
func (i redisInfo) lossSince(before redisInfo) string {
	if len(before) == 0 || len(i) == 0 {
		return ""
	}
	if i["run_id"] != before["run_id"] {
		return "Redis restarted or was replaced during the sale (run_id changed); run again"
	}
	if i["role"] != before["role"] {
		return "Redis failed over during the sale (its role changed); run again on the new master"
	}
	for _, command := range []string{"flushall", "flushdb", "swapdb"} {
		field := "cmdstat_" + command
		if rise(before.part(field, "calls"), i.part(field, "calls")) > 0 {
			return fmt.Sprintf("Redis ran %s during the sale; run again when nothing else empties it", strings.ToUpper(command))
		}
	}
	evicted := rise(before["evicted_keys"], i["evicted_keys"])
	if evicted > 0 {
		return fmt.Sprintf("Redis evicted keys during the sale (evicted_keys rose by %d); "+
			"raise its maxmemory or lower --claims", evicted)
	}
	return ""
}
