package redis

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
	"golang.org/x/sync/errgroup"

	"seckill/internal/store"
	"seckill/internal/sys/sockets"
)

// sharedConns adds spares for MULTI/EXEC, which cannot join a pipeline.
const sharedConns = pipelines + 2

func init() { logging.Disable() } // errors are reported with their claims

// optionsFor takes the address and credentials from the URL and nothing else,
// so that no parameter in it can turn retries on or cap the concurrency.
func (u *address) optionsFor(node string, conns int, timeout time.Duration) *redis.Options {
	return &redis.Options{
		Network: u.options.Network, Addr: node, DB: u.options.DB, TLSConfig: u.options.TLSConfig,
		Username: u.options.Username, Password: u.options.Password, ClientName: u.options.ClientName,

		MaxRetries:    -1, // 0 means three
		DialerRetries: 1,  // attempts, in fact

		DialTimeout: sockets.ReachLimit, ReadTimeout: timeout, WriteTimeout: timeout, PoolTimeout: timeout,
		ContextTimeoutEnabled: true,

		PoolSize: conns, PipelinePoolSize: -1, ConnMaxIdleTime: -1,

		Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
}

// redisClaims is the client that claims go through.
type redisClaims struct {
	commands  redis.UniversalClient
	client    *redis.Client
	sockets   *sockets.Set
	dedicated bool
}

func newRedisClaims(opts *redis.Options, dedicated bool, clients int) *redisClaims {
	c := &redisClaims{sockets: &sockets.Set{Dial: redis.NewDialer(opts)}, dedicated: dedicated}
	opts.Dialer = c.sockets.DialContext
	if dedicated {
		opts.ReadBufferSize, opts.WriteBufferSize = 1024, 1024 // the default is 64 KB a connection
	}
	c.client = redis.NewClient(opts)
	c.commands = c.client
	if !dedicated {
		c.commands = newSharedClient(c.client, clients)
	}
	return c
}

// warm holds every connection of the pool at once, which opens any that is missing.
func (c *redisClaims) warm(ctx context.Context) error {
	unhurried := c.client.WithTimeout(store.AdminLimit) // the same pool, without a claim's time-out
	pings, ctx := errgroup.WithContext(ctx)
	pings.SetLimit(sockets.Openers)
	for range c.client.Options().PoolSize {
		conn := unhurried.Conn()
		defer func() { _ = conn.Close() }() // returns it to the pool
		pings.Go(func() error { return conn.Ping(ctx).Err() })
	}
	return pings.Wait()
}

func (c *redisClaims) close() {
	c.sockets.Cut()
	_ = c.client.Close()
	_ = c.commands.Close()
}
