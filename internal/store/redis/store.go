// Package redis is the store.Driver of Redis.
package redis

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/store/throwaway"
	"seckill/internal/sys/limits"
	"seckill/internal/sys/sockets"
	"seckill/scenarios"
	"seckill/scenarios/redissale"
)

type redisStore struct {
	*throwaway.Chosen
	url *address

	*redisNode // the one that holds the current sale
	nodes      map[string]*redisNode
}

// redisNode is the clients of one server, or of one node of a cluster.
type redisNode struct {
	admin  *redis.Client
	claims *redisClaims
}

// Driver is Redis, and servers that speak its protocol.
var Driver = throwaway.Opener[*address]{Start: startFor, Embed: Embedded, Parse: parse, Connect: open}.Complete(store.Driver{
	Name: scenarios.Redis, Title: "Redis", Help: "`URL` of a Redis server or cluster, or embedded",
	Program: "redis-server", Imitation: "miniredis", Remedy: "put redis-server on PATH, or give --redis=URL",
	Explainable: true, Durable: true, Shares: func(dedicated bool) bool { return !dedicated },
})

// startFor starts a server with room for a load.
func startFor(ctx context.Context, load store.Load) (*throwaway.Server, error) {
	args := []string{"--maxclients", strconv.Itoa(load.Clients + load.Others + limits.SpareFiles)}
	if saves := load.Durability; saves == spec.EverySecond || saves == spec.Always {
		args = append(args, "--appendonly", "yes", "--appendfsync", string(saves))
	}
	return Start(ctx, args...)
}

func open(ctx context.Context, url *address, server *throwaway.Chosen) (store.Store, error) {
	b := &redisStore{Chosen: server, url: url, nodes: map[string]*redisNode{}}
	return b, b.connect(ctx)
}

// connect takes the first of the URL's nodes that answers.
func (b *redisStore) connect(ctx context.Context) (err error) {
	for _, node := range b.url.nodes {
		b.moveTo(node)
		if err = b.ping(ctx, sockets.ReachLimit/time.Duration(len(b.url.nodes))); err == nil {
			break
		}
	}
	if err != nil || b.Info.Embedded {
		return err
	}
	about := readInfo(ctx, b.admin, "default")
	b.Info.Server = about.server()
	return about.refuseSentinel(b.admin.Options().Addr)
}

func (b *redisStore) moveTo(node string) {
	if !b.Load.ManySales {
		b.closeClients()
	}
	if b.nodes[node] == nil {
		b.nodes[node] = &redisNode{admin: redis.NewClient(b.url.optionsFor(node, store.AdminConns, store.AdminLimit))}
		b.nodes[node].admin.AddHook(hook{}) // for a consumer
	}
	b.redisNode = b.nodes[node]
}

func (b *redisStore) Ping(ctx context.Context) error { return b.ping(ctx, sockets.ReachLimit) }

func (b *redisStore) ping(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := store.MaskPassword(b.url.options.Password, b.admin.Ping(ctx).Err())
	if err != nil {
		return fmt.Errorf("cannot use Redis at %s: %w", b.admin.Options().Addr, err)
	}
	return nil
}

func (b *redisStore) ClientsFor(ctx context.Context, sale scenarios.Sale, dedicated bool) (*store.SaleClients, error) {
	if err := b.findNode(ctx, sale); err != nil {
		return nil, err
	}
	if err := b.openClaims(ctx, b.Load.Dedicated || dedicated); err != nil {
		return nil, err
	}

	prefix := redissale.Prefix(sale)
	clients := &store.SaleClients{
		Claims: clientOf(b.claims.commands), Admin: clientOf(b.admin),
		Prefix: prefix, Data: fmt.Sprintf("keys %s* on %s", prefix, b.admin.Options().Addr),
		Warm: b.warm, Cut: b.claims.sockets.Cut, IgnoresDeadlines: !b.claims.dedicated,
		Restart: b.Restart, Ping: func(ctx context.Context) error { return b.claims.client.Ping(ctx).Err() },
	}
	clients.Admin.Address = b.URL
	if !b.Info.Throwaway {
		clients.Watch = watch(b.admin, sale)
	}
	return clients, nil
}

// findNode follows a cluster's redirect to the one node that has all of the
// sale's keys. A cluster client would do that too, but it also resends commands.
func (b *redisStore) findNode(ctx context.Context, sale scenarios.Sale) error {
	err := b.admin.Exists(ctx, redissale.Prefix(sale)).Err()
	node, moved := redis.IsMovedError(err)
	if !moved {
		return err
	}
	if port, sameHost := strings.CutPrefix(node, ":"); sameHost {
		host, _, _ := net.SplitHostPort(b.admin.Options().Addr)
		node = net.JoinHostPort(host, port)
	}
	b.moveTo(node)
	return b.Ping(ctx)
}

// openClaims keeps the last sale's connections if they will do.
func (b *redisStore) openClaims(ctx context.Context, dedicated bool) error {
	if b.claims != nil && b.claims.dedicated == dedicated && !b.claims.sockets.WasCut() {
		return nil
	}
	b.closeClaims()
	conns := min(sharedConns, b.Load.Clients)
	if dedicated {
		conns = b.Load.Clients
	}
	if err := b.checkLimits(ctx, conns); err != nil {
		return err
	}
	opts := b.url.optionsFor(b.admin.Options().Addr, conns, b.Load.Timeout)
	b.claims = newRedisClaims(opts, dedicated, b.Load.Clients)
	if b.Load.Gated {
		b.claims.client.AddHook(hook{})
	}
	return nil
}

func (b *redisStore) warm(ctx context.Context) error {
	if err := b.claims.warm(ctx); err != nil {
		b.closeClaims()
		return fmt.Errorf("opening connections to Redis: %w", store.MaskPassword(b.url.options.Password, err))
	}
	return nil
}

func (b *redisStore) checkLimits(ctx context.Context, conns int) error {
	if b.Info.Embedded {
		return limits.CheckFiles(2 * conns) // both ends are in this process
	}
	if err := limits.CheckFiles(conns); err != nil {
		return err
	}
	info := b.admin.InfoMap(ctx, "clients")
	limit, err := strconv.ParseInt(info.Item("Clients", "maxclients"), 10, 64)
	if err != nil {
		return nil //nolint:nilerr // A server that does not tell will refuse the warm-up instead.
	}
	used, _ := strconv.ParseInt(info.Item("Clients", "connected_clients"), 10, 64)
	return limits.CheckRoom(conns, limit-used, "Redis", "maxclients")
}

func (n *redisNode) closeClaims() {
	if n.claims != nil {
		n.claims.close()
		n.claims = nil
	}
}

func (b *redisStore) closeClients() {
	for _, node := range b.nodes {
		node.closeClaims()
		_ = node.admin.Close()
	}
	clear(b.nodes)
}

func (b *redisStore) Close() {
	b.closeClients()
	b.Stop()
}
