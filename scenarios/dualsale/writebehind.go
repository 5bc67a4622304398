package dualsale

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/scenarios"
	"seckill/scenarios/redissale"
)

// WriteBehind is safe: the script that grants also appends to a stream, and an
// entry stays there until its record is in MongoDB. The record's id is the
// claim's, so an entry that is delivered twice is written once.
type WriteBehind struct{ *Base }

const (
	group     = "issuers"
	batch     = 1000
	abandoned = 100 * time.Millisecond // an entry that is unacknowledged for this long is taken over
)

var appendScript = redis.NewScript(`
local counter, holders, claims, stream = unpack(KEYS)
local claim, user, scenario, stock, ttl = unpack(ARGV)
if redis.call('SISMEMBER', claims, claim) == 1 then
  return 'granted'
end
if scenario ~= 'stock' and redis.call('SISMEMBER', holders, user) == 1 then
  return 'already_claimed'
end
if scenario ~= 'per-user' and tonumber(redis.call('GET', counter)) >= tonumber(stock) then
  return 'sold_out'
end
redis.call('INCR', counter)
redis.call('SADD', holders, user)
redis.call('SADD', claims, claim)
redis.call('XADD', stream, '*', 'claim', claim, 'user', user)
redis.call('EXPIRE', holders, ttl)
redis.call('EXPIRE', claims, ttl)
return 'granted'`)

// Setup also creates the stream and its consumer group.
func (s WriteBehind) Setup(ctx context.Context) error {
	if err := s.rdb.XGroupCreateMkStream(ctx, s.stream, group, "0").Err(); err != nil && !redis.HasErrorPrefix(err, "BUSYGROUP") {
		return err
	}
	return errors.Join(s.rdb.Expire(ctx, s.stream, ttl).Err(), s.setup(ctx, appendScript))
}

// Claim runs the script, and does not wait for MongoDB.
func (s WriteBehind) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	keys := []string{s.counter, s.holders, s.claims, s.stream}
	return redissale.ScriptOutcome(appendScript.Run(ctx, s.rdb, keys, c.ID, c.User, string(s.scenario), s.stock, int64(ttl.Seconds())))
}

// Consume joins the group, and moves entries to MongoDB.
func (s WriteBehind) Consume(ctx context.Context) error {
	for name := rand.Text(); ; {
		entries, err := s.take(ctx, name)
		if len(entries) > 0 {
			err = s.issue(ctx, entries)
		}
		if err != nil {
			return err
		}
	}
}

// take prefers what a dead consumer left to what is new.
func (s WriteBehind) take(ctx context.Context, name string) ([]redis.XMessage, error) {
	left, _, err := s.rdb.XAutoClaim(ctx, &redis.XAutoClaimArgs{
		Stream: s.stream, Group: group, Consumer: name, MinIdle: abandoned, Start: "0", Count: batch,
	}).Result()
	if err != nil || len(left) > 0 {
		return left, err
	}
	fresh, err := s.rdb.XReadGroup(ctx, &redis.XReadGroupArgs{
		Streams: []string{s.stream, ">"}, Group: group, Consumer: name, Count: batch, Block: abandoned / 4,
	}).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return fresh[0].Messages, nil
}

// issue writes the records, and only then acknowledges the entries.
func (s WriteBehind) issue(ctx context.Context, entries []redis.XMessage) error {
	ids, records := make([]string, len(entries)), make([]grant, len(entries))
	for i, entry := range entries {
		claim, err := strconv.ParseInt(fmt.Sprint(entry.Values["claim"]), 10, 64)
		if err != nil {
			return err
		}
		ids[i], records[i] = entry.ID, grant{Claim: claim, User: fmt.Sprint(entry.Values["user"])}
	}
	if _, err := s.grants.InsertMany(ctx, records, options.InsertMany().SetOrdered(false)); err != nil && !onlyDuplicates(err) {
		return err
	}
	_, err := s.rdb.TxPipelined(ctx, func(multi redis.Pipeliner) error {
		multi.XAck(ctx, s.stream, group, ids...)
		multi.XDel(ctx, s.stream, ids...)
		return nil
	})
	return err
}

func onlyDuplicates(err error) bool {
	bulk, ok := errors.AsType[mongo.BulkWriteException](err)
	return ok && bulk.WriteConcernError == nil &&
		!slices.ContainsFunc(bulk.WriteErrors, func(e mongo.BulkWriteError) bool { return !mongo.IsDuplicateKeyError(e.WriteError) })
}

// Backlog is the length of the stream.
func (s WriteBehind) Backlog(ctx context.Context) (int64, error) {
	return s.rdb.XLen(ctx, s.stream).Result()
}
