package sql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"seckill/internal/store"
	"seckill/internal/store/throwaway"
	"seckill/internal/sys/sockets"
	"seckill/scenarios"
	"seckill/scenarios/sqlsale"
)

// kind is what differs between the servers.
type kind struct {
	store.Driver
	start func(context.Context) (*throwaway.Server, error)
	parse func(url string) (*address, error)
	join  func(*sql.DB, scenarios.Sale) *sqlsale.Base
	// version returns the server's name and version.
	version func(context.Context, *sql.DB) (string, error)
	// room returns how many more connections this user may open.
	room func(context.Context, *sql.DB) (int, error)
}

// address is a URL that has been checked.
type address struct {
	host, database, password string
	connector                func(dial sockets.DialFunc) (driver.Connector, error)

	// suitPooler reports whether a pooler is in the way, and makes later connectors suit it. It may be nil.
	suitPooler func(context.Context, *sql.DB) (bool, error)
}

// driver fills in what the servers have in common.
func (k kind) driver() store.Driver {
	d := k.Driver
	d.OnRequest, d.Explainable = true, true
	d.Shares = func(bool) bool { return true }
	start := func(ctx context.Context, _ store.Load) (*throwaway.Server, error) { return k.start(ctx) }
	return throwaway.Opener[*address]{Start: start, Parse: k.parse, Connect: k.open}.Complete(d)
}

type sqlStore struct {
	kind
	*throwaway.Chosen
	url *address

	admin  *pool
	claims *pool
	conns  int // of the claims
}

func (k kind) open(ctx context.Context, url *address, server *throwaway.Chosen) (store.Store, error) {
	s := &sqlStore{kind: k, Chosen: server, url: url}
	return s, s.connect(ctx)
}

func (s *sqlStore) connect(ctx context.Context) (err error) {
	if s.admin, err = newPool(s.url, store.AdminConns); err != nil {
		return s.unusable(err)
	}
	if err := s.Ping(ctx); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, store.AdminLimit)
	defer cancel()
	pooled, err := s.suitPooler(ctx)
	if err != nil {
		return s.unusable(err)
	}
	if s.Info.Server, err = s.version(ctx, s.admin.DB); err != nil {
		return s.unusable(err)
	}
	if pooled {
		s.Info.Server += " behind a pooler"
	}
	return s.sizePool(ctx)
}

func (s *sqlStore) suitPooler(ctx context.Context) (pooled bool, err error) {
	if s.url.suitPooler == nil {
		return false, nil
	}
	if pooled, err = s.url.suitPooler(ctx, s.admin.DB); err != nil || !pooled {
		return false, err
	}
	if s.Load.Ordered {
		return true, errors.New("it is a pooler, which hides who waits for a lock; give explain the server's own address")
	}
	s.admin.close()
	s.admin, err = newPool(s.url, store.AdminConns)
	return true, err
}

func (s *sqlStore) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
	defer cancel()
	if err := s.admin.PingContext(ctx); err != nil {
		return s.unusable(err)
	}
	return nil
}

// unknownOption is how PostgreSQL, PgBouncer and MySQL refuse one that the driver passed on.
var unknownOption = regexp.MustCompile(`SQLSTATE 42704|unsupported startup parameter|^Error 1193`)

func (s *sqlStore) unusable(err error) error {
	if dial, ok := errors.AsType[*net.OpError](err); ok { // without the driver's account of each attempt
		err = dial
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = refusal
	}
	if unknownOption.MatchString(err.Error()) {
		err = fmt.Errorf("%w; remove that option from the URL", err)
	}
	return fmt.Errorf("cannot use %s at %s: %w", s.Title, s.url.host, store.MaskPassword(s.url.password, err))
}

func (s *sqlStore) ClientsFor(_ context.Context, sale scenarios.Sale, _ bool) (*store.SaleClients, error) {
	if err := s.openClaims(); err != nil {
		return nil, err
	}
	claims, prefix := s.claims, sqlsale.Prefix(sale)
	return &store.SaleClients{
		Claims: store.Client{Native: claims.DB}, Admin: store.Client{Native: s.admin.DB},
		Prefix: prefix, Data: fmt.Sprintf("tables %s* in database %s", prefix, s.url.database),
		Warm: s.warm, Cut: claims.sockets.Cut, Ping: claims.PingContext, Watch: s.watch(sale),
		Restart: func(ctx context.Context) error {
			defer claims.dropIdle()
			defer s.admin.dropIdle()
			return s.Restart(ctx)
		},
	}, nil
}

// openClaims keeps the last sale's connections unless they were cut.
func (s *sqlStore) openClaims() (err error) {
	if s.claims != nil && !s.claims.sockets.WasCut() {
		return nil
	}
	s.claims.close()
	s.claims, err = newPool(s.url, s.conns)
	return store.MaskPassword(s.url.password, err)
}

func (s *sqlStore) warm(ctx context.Context) error {
	err := s.claims.warm(ctx)
	if err != nil && strings.Contains(err.Error(), "max_client_conn") {
		return fmt.Errorf("PgBouncer has no room for %d connections; lower --c, or raise its max_client_conn", s.conns)
	}
	if err != nil {
		return fmt.Errorf("opening %d connections to %s: %w", s.conns, s.Title, store.MaskPassword(s.url.password, err))
	}
	return nil
}

func (s *sqlStore) Close() {
	s.claims.close()
	s.admin.close()
	s.Stop()
}
