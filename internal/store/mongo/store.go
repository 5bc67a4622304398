// Package mongo is the store.Driver of MongoDB.
package mongo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"seckill/internal/retry"
	"seckill/internal/store"
	"seckill/internal/store/throwaway"
	"seckill/internal/sys/limits"
	"seckill/internal/sys/sockets"
	"seckill/scenarios"
	"seckill/scenarios/mongosale"
)

type mongoStore struct {
	*throwaway.Chosen
	url *address

	admin  *mongoClient
	claims *mongoClient
}

// Driver is MongoDB.
var Driver = throwaway.Opener[*address]{Start: startFor, Parse: parse, Connect: open}.Complete(store.Driver{
	Name: scenarios.Mongo, Title: "MongoDB", Help: "`URL` of a MongoDB server",
	Program: "mongod", Remedy: "put mongod on PATH, or give --mongo=URL",
	Explainable: true, Shares: func(bool) bool { return false },
})

func startFor(ctx context.Context, _ store.Load) (*throwaway.Server, error) { return Start(ctx) }

func open(ctx context.Context, url *address, server *throwaway.Chosen) (store.Store, error) {
	s := &mongoStore{Chosen: server, url: url}
	return s, s.connect(ctx)
}

func (s *mongoStore) connect(ctx context.Context) (err error) {
	if s.url.unresolved != nil {
		return fmt.Errorf("cannot use MongoDB: %w", s.url.unresolved)
	}
	if s.admin, err = newMongoClient(s.url.options(store.AdminConns).SetTimeout(store.AdminLimit), s.Load.Gated); err != nil {
		return store.MaskPassword(s.url.password, err)
	}
	if err := s.ping(ctx); err != nil {
		return s.unusable(err)
	}
	var about struct {
		SetName string `bson:"setName"`
		Message string `bson:"msg"`
		Version string `bson:"version"`
	}
	if err := s.command(ctx, "hello").Decode(&about); err != nil {
		return err
	}
	s.Info.Standalone = about.SetName == "" && about.Message != "isdbgrid" // a router has transactions
	_ = s.command(ctx, "buildInfo").Decode(&about)                         // the run does not depend on the version
	s.Info.Server = strings.TrimSpace("mongodb " + about.Version)
	return nil
}

func (s *mongoStore) command(ctx context.Context, name string) *mongo.SingleResult {
	return s.admin.Database("admin").RunCommand(ctx, bson.M{name: 1})
}

// Ping waits out an election.
func (s *mongoStore) Ping(ctx context.Context) error {
	if err := retry.WhileTransient(ctx, store.AdminLimit, s.awaitsPrimary, s.ping); err != nil {
		return s.unusable(err)
	}
	return nil
}

func (s *mongoStore) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
	defer cancel()
	return s.admin.Ping(ctx, nil)
}

// unusable words a failed ping.
func (s *mongoStore) unusable(err error) error {
	// The driver's own message is a dump of the topology.
	if selection, ok := errors.AsType[topology.ServerSelectionError](err); ok {
		err = fmt.Errorf("no primary answered within %v", sockets.ReachLimit)
		for _, server := range selection.Desc.Servers {
			if server.LastError != nil {
				err = server.LastError
			}
		}
	}
	return fmt.Errorf("cannot use MongoDB at %s: %w", s.admin.hosts, store.MaskPassword(s.url.password, err))
}

func (s *mongoStore) ClientsFor(ctx context.Context, sale scenarios.Sale, _ bool) (*store.SaleClients, error) {
	if err := s.openClaims(ctx); err != nil {
		return nil, err
	}

	prefix, admin := mongosale.Prefix(sale), s.admin.Database(s.url.database)
	clients := &store.SaleClients{
		Claims: store.Client{Native: s.claims.Database(s.url.database)}, Admin: store.Client{Native: admin},
		Prefix: prefix, Data: fmt.Sprintf("collections %s* in database %s", prefix, s.url.database),
		Warm: s.warm, Cut: s.claims.sockets.Cut, IsTransient: s.awaitsPrimary,
		Restart: s.Restart, Ping: func(ctx context.Context) error { return s.claims.Ping(ctx, nil) },
	}
	if !s.Info.Throwaway {
		clients.Watch = watch(admin, sale)
	}
	return clients, nil
}

// openClaims keeps the last sale's connections unless they were cut.
func (s *mongoStore) openClaims(ctx context.Context) (err error) {
	if s.claims != nil && !s.claims.sockets.WasCut() {
		return nil
	}
	s.closeClaims()
	if err := s.checkLimits(ctx, s.Load.Clients); err != nil {
		return err
	}
	s.claims, err = newMongoClient(s.url.options(s.Load.Clients), s.Load.Gated)
	return store.MaskPassword(s.url.password, err)
}

func (s *mongoStore) warm(ctx context.Context) error {
	if err := s.claims.warm(ctx, s.Load.Clients); err != nil {
		s.closeClaims()
		return fmt.Errorf("opening %d connections to MongoDB: %w", s.Load.Clients, store.MaskPassword(s.url.password, err))
	}
	return nil
}

func (s *mongoStore) checkLimits(ctx context.Context, conns int) error {
	if err := limits.CheckFiles(conns); err != nil {
		return err
	}
	var status struct {
		Connections struct {
			Available int64 `bson:"available"`
		} `bson:"connections"`
	}
	if err := s.command(ctx, "serverStatus").Decode(&status); err != nil {
		return nil //nolint:nilerr // A server that does not tell will refuse the warm-up instead.
	}
	const monitors = 1 // the driver's own connection
	return limits.CheckRoom(conns+monitors, status.Connections.Available, "MongoDB", "maxIncomingConnections")
}

func (s *mongoStore) closeClaims() {
	if s.claims != nil {
		s.claims.close()
		s.claims = nil
	}
}

func (s *mongoStore) Close() {
	s.closeClaims()
	if s.admin != nil {
		s.admin.close()
	}
	s.Stop()
}
