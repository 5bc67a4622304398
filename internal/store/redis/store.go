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
	s := &redisStore{Chosen: server, url: url, nodes: map[string]*redisNode{}}
	return s, s.connect(ctx)
}

// connect takes the first of the URL's nodes that answers.
func (s *redisStore) connect(ctx context.Context) (err error) {
	for _, node := range s.url.nodes {
		s.moveTo(node)
		if err = s.ping(ctx, sockets.ReachLimit/time.Duration(len(s.url.nodes))); err == nil {
			break
		}
	}
	if err != nil || s.Info.Embedded {
		return err
	}
	about := readInfo(ctx, s.admin, "default")
	s.Info.Server = about.server()
	return about.refuseSentinel(s.admin.Options().Addr)
}

func (s *redisStore) moveTo(node string) {
	if !s.Load.ManySales {
		s.closeClients()
	}
	if s.nodes[node] == nil {
		s.nodes[node] = &redisNode{admin: redis.NewClient(s.url.optionsFor(node, store.AdminConns, store.AdminLimit))}
		s.nodes[node].admin.AddHook(hook{}) // for a consumer
	}
	s.redisNode = s.nodes[node]
}

func (s *redisStore) Ping(ctx context.Context) error { return s.ping(ctx, sockets.ReachLimit) }

func (s *redisStore) ping(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := store.MaskPassword(s.url.options.Password, s.admin.Ping(ctx).Err())
	if err != nil {
		return fmt.Errorf("cannot use Redis at %s: %w", s.admin.Options().Addr, err)
	}
	return nil
}

func (s *redisStore) ClientsFor(ctx context.Context, sale scenarios.Sale, dedicated bool) (*store.SaleClients, error) {
	if err := s.findNode(ctx, sale); err != nil {
		return nil, err
	}
	if err := s.openClaims(ctx, s.Load.Dedicated || dedicated); err != nil {
		return nil, err
	}

	prefix := redissale.Prefix(sale)
	clients := &store.SaleClients{
		Claims: clientOf(s.claims.commands), Admin: clientOf(s.admin),
		Prefix: prefix, Data: fmt.Sprintf("keys %s* on %s", prefix, s.admin.Options().Addr),
		Warm: s.warm, Cut: s.claims.sockets.Cut, IgnoresDeadlines: !s.claims.dedicated,
		Restart: s.Restart, Ping: func(ctx context.Context) error { return s.claims.client.Ping(ctx).Err() },
	}
	clients.Admin.Address = s.URL
	if !s.Info.Throwaway {
		clients.Watch = watch(s.admin, sale)
	}
	return clients, nil
}

// findNode follows a cluster's redirect to the one node that has all of the
// sale's keys. A cluster client would do that too, but it also resends commands.
func (s *redisStore) findNode(ctx context.Context, sale scenarios.Sale) error {
	err := s.admin.Exists(ctx, redissale.Prefix(sale)).Err()
	node, moved := redis.IsMovedError(err)
	if !moved {
		return err
	}
	if port, sameHost := strings.CutPrefix(node, ":"); sameHost {
		host, _, _ := net.SplitHostPort(s.admin.Options().Addr)
		node = net.JoinHostPort(host, port)
	}
	s.moveTo(node)
	return s.Ping(ctx)
}

// openClaims keeps the last sale's connections if they will do.
func (s *redisStore) openClaims(ctx context.Context, dedicated bool) error {
	if s.claims != nil && s.claims.dedicated == dedicated && !s.claims.sockets.WasCut() {
		return nil
	}
	s.closeClaims()
	conns := min(sharedConns, s.Load.Clients)
	if dedicated {
		conns = s.Load.Clients
	}
	if err := s.checkLimits(ctx, conns); err != nil {
		return err
	}
	opts := s.url.optionsFor(s.admin.Options().Addr, conns, s.Load.Timeout)
	s.claims = newRedisClaims(opts, dedicated, s.Load.Clients)
	if s.Load.Gated {
		s.claims.client.AddHook(hook{})
	}
	return nil
}

func (s *redisStore) warm(ctx context.Context) error {
	if err := s.claims.warm(ctx); err != nil {
		s.closeClaims()
		return fmt.Errorf("opening connections to Redis: %w", store.MaskPassword(s.url.options.Password, err))
	}
	return nil
}

func (s *redisStore) checkLimits(ctx context.Context, conns int) error {
	if s.Info.Embedded {
		return limits.CheckFiles(2 * conns) // both ends are in this process
	}
	if err := limits.CheckFiles(conns); err != nil {
		return err
	}
	info := s.admin.InfoMap(ctx, "clients")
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

func (s *redisStore) closeClients() {
	for _, node := range s.nodes {
		node.closeClaims()
		_ = node.admin.Close()
	}
	clear(s.nodes)
}

func (s *redisStore) Close() {
	s.closeClients()
	s.Stop()
}
