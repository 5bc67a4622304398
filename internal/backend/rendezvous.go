package backend

import (
	"context"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
	"seckill/scenarios/redissale"
)

// Rendezvous is the Redis where a run and its workers meet. Its client resends nothing.
type Rendezvous struct {
	Client *redis.Client
	Prefix string // of the meeting's keys
	URL    string // of a throwaway server
	Close  func()
}

// OpenRendezvous connects to the node that has a meeting's keys. Without a URL it
// starts a server, with room for that many workers.
func OpenRendezvous(ctx context.Context, url *RedisURL, id string, workers int) (*Rendezvous, error) {
	opened, info, err := openRedis(ctx, url, Load{Others: workers * WorkerConns})
	if err != nil {
		return nil, err
	}
	b, meeting := opened.(*redisStore), scenarios.Sale{ID: id}
	if err := b.findNode(ctx, meeting); err != nil {
		b.Close()
		return nil, err
	}
	return &Rendezvous{Client: b.admin, Prefix: redissale.Prefix(meeting), URL: info.URL, Close: b.Close}, nil
}
