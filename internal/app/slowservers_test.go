package app_test

import (
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

// The broker is kfake, made to deny its topics for a while after it has created them.
func TestTheSetUpWaitsForNewKafkaTopics(t *testing.T) {
	t.Parallel()
	for _, denied := range [][]kmsg.Key{{kmsg.Metadata}, {kmsg.ListOffsets, kmsg.Produce, kmsg.Fetch}} {
		broker, err := kfake.NewCluster(kfake.NumBrokers(1))
		check(t, err)
		t.Cleanup(broker.Close)
		unknown := broker.Fault(kfake.Fault{Keys: denied, Err: kerr.UnknownTopicOrPartition, Count: -1})
		announce := sync.OnceFunc(func() { time.AfterFunc(300*time.Millisecond, unknown.Remove) })
		broker.ControlKey(kmsg.CreateTopics.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
			announce()
			return nil, nil, false
		})

		r := seckill(t, "--scenario=stock --strategy=queue --c=64 --n=300 --kafka="+broker.ListenAddrs()[0])
		passes(t, r)
		if res := only(t, r); len(res.Errors) > 0 || unknown.Hits() == 0 {
			t.Errorf("%v were denied %d times: %v", denied, unknown.Hits(), res.Errors)
		}
	}
}

// The pause outlasts one time-out but not two, so the batches that queued behind the first get their replies.
func TestTheTimeOutIsPerClaimOnSharedConnections(t *testing.T) {
	server := testenv.Redis(t)
	rdb := redisClient(t, server)
	cfg := configure(t, "--scenario=stock --strategy=atomic --rate=500 --duration=1s --timeout=1s --redis="+server.URL)
	res := only(t, execute(t.Context(), at(cfg, 50, func() { rdb.ClientPause(t.Context(), 1700*time.Millisecond) })))
	if res.Outcomes[scenarios.Unknown] < 20 || len(res.Witnesses) > 0 {
		t.Errorf("%v, %v; want the claims that waited out the pause to be unknown", res.Outcomes, res.Witnesses)
	}
}
