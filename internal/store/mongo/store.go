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
	b := &mongoStore{Chosen: server, url: url}
	return b, b.connect(ctx)
}

func (b *mongoStore) connect(ctx context.Context) (err error) {
	if b.url.unresolved != nil {
		return fmt.Errorf("cannot use MongoDB: %w", b.url.unresolved)
	}
	if b.admin, err = newMongoClient(b.url.options(store.AdminConns).SetTimeout(store.AdminLimit), b.Load.Gated); err != nil {
		return store.MaskPassword(b.url.password, err)
	}
	if err := b.ping(ctx); err != nil {
		return b.unusable(err)
	}
	var about struct {
		SetName string `bson:"setName"`
		Message string `bson:"msg"`
		Version string `bson:"version"`
	}
	if err := b.command(ctx, "hello").Decode(&about); err != nil {
		return err
	}
	b.Info.Standalone = about.SetName == "" && about.Message != "isdbgrid" // a router has transactions
	_ = b.command(ctx, "buildInfo").Decode(&about)                         // the run does not depend on the version
	b.Info.Server = strings.TrimSpace("mongodb " + about.Version)
	return nil
}

func (b *mongoStore) command(ctx context.Context, name string) *mongo.SingleResult {
	return b.admin.Database("admin").RunCommand(ctx, bson.M{name: 1})
}

// Ping waits out an election.
func (b *mongoStore) Ping(ctx context.Context) error {
	if err := retry.WhileTransient(ctx, store.AdminLimit, b.awaitsPrimary, b.ping); err != nil {
		return b.unusable(err)
	}
	return nil
}

func (b *mongoStore) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
	defer cancel()
	return b.admin.Ping(ctx, nil)
}

// unusable words a failed ping.
func (b *mongoStore) unusable(err error) error {
	// The driver's own message is a dump of the topology.
	if selection, ok := errors.AsType[topology.ServerSelectionError](err); ok {
		err = fmt.Errorf("no primary answered within %v", sockets.ReachLimit)
		for _, server := range selection.Desc.Servers {
			if server.LastError != nil {
				err = server.LastError
			}
		}
	}
	return fmt.Errorf("cannot use MongoDB at %s: %w", b.admin.hosts, store.MaskPassword(b.url.password, err))
}

func (b *mongoStore) ClientsFor(ctx context.Context, sale scenarios.Sale, _ bool) (*store.SaleClients, error) {
	if err := b.openClaims(ctx); err != nil {
		return nil, err
	}

	prefix, admin := mongosale.Prefix(sale), b.admin.Database(b.url.database)
	clients := &store.SaleClients{
		Claims: store.Client{Native: b.claims.Database(b.url.database)}, Admin: store.Client{Native: admin},
		Prefix: prefix, Data: fmt.Sprintf("collections %s* in database %s", prefix, b.url.database),
		Warm: b.warm, Cut: b.claims.sockets.Cut, IsTransient: b.awaitsPrimary,
		Restart: b.Restart, Ping: func(ctx context.Context) error { return b.claims.Ping(ctx, nil) },
	}
	if !b.Info.Throwaway {
		clients.Watch = watch(admin, sale)
	}
	return clients, nil
}

// openClaims keeps the last sale's connections unless they were cut.
func (b *mongoStore) openClaims(ctx context.Context) (err error) {
	if b.claims != nil && !b.claims.sockets.WasCut() {
		return nil
	}
	b.closeClaims()
	if err := b.checkLimits(ctx, b.Load.Clients); err != nil {
		return err
	}
	b.claims, err = newMongoClient(b.url.options(b.Load.Clients), b.Load.Gated)
	return store.MaskPassword(b.url.password, err)
}

func (b *mongoStore) warm(ctx context.Context) error {
	if err := b.claims.warm(ctx, b.Load.Clients); err != nil {
		b.closeClaims()
		return fmt.Errorf("opening %d connections to MongoDB: %w", b.Load.Clients, store.MaskPassword(b.url.password, err))
	}
	return nil
}

func (b *mongoStore) checkLimits(ctx context.Context, conns int) error {
	if err := limits.CheckFiles(conns); err != nil {
		return err
	}
	var status struct {
		Connections struct {
			Available int64 `bson:"available"`
		} `bson:"connections"`
	}
	if err := b.command(ctx, "serverStatus").Decode(&status); err != nil {
		return nil //nolint:nilerr // A server that does not tell will refuse the warm-up instead.
	}
	const monitors = 1 // the driver's own connection
	return limits.CheckRoom(conns+monitors, status.Connections.Available, "MongoDB", "maxIncomingConnections")
}

func (b *mongoStore) closeClaims() {
	if b.claims != nil {
		b.claims.close()
		b.claims = nil
	}
}

func (b *mongoStore) Close() {
	b.closeClaims()
	if b.admin != nil {
		b.admin.close()
	}
	b.Stop()
}
