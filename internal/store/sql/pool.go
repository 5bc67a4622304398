package sql

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/internal/store"
	"seckill/internal/sys/limits"
	"seckill/internal/sys/sockets"
)

// pool is connections that can be opened ahead and cut.
type pool struct {
	*sql.DB
	size    int
	sockets *sockets.Set
}

func newPool(url *address, size int) (*pool, error) {
	dialer := &net.Dialer{Timeout: sockets.ReachLimit}
	p := &pool{size: size, sockets: &sockets.Set{Dial: dialer.DialContext}}
	connector, err := url.connector(p.sockets.DialContext)
	if err != nil {
		return nil, err
	}
	p.DB = sql.OpenDB(connector)
	p.SetMaxOpenConns(size)
	p.SetMaxIdleConns(size)
	return p, nil
}

// warm holds every connection at once, which opens any that is missing.
func (p *pool) warm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, store.AdminLimit+time.Duration(p.size)*10*time.Millisecond)
	defer cancel()
	held := make([]*sql.Conn, p.size-p.Stats().InUse)
	openers, ctx := errgroup.WithContext(ctx)
	openers.SetLimit(sockets.Openers)
	for i := range held {
		openers.Go(func() (err error) {
			held[i], err = p.Conn(ctx)
			return err
		})
	}
	err := openers.Wait()
	for _, conn := range held {
		if conn != nil {
			_ = conn.Close() // that only gives it back
		}
	}
	return err
}

// dropIdle is for connections whose server has gone.
func (p *pool) dropIdle() {
	p.SetMaxIdleConns(0)
	p.SetMaxIdleConns(p.size)
}

// close does nothing to a nil pool.
func (p *pool) close() {
	if p != nil {
		_ = p.Close() // a dead server cannot be told goodbye
		p.sockets.Cut()
	}
}

// sizePool gives each client a connection if the server has room. Otherwise they share what it has, as an application's would.
func (s *sqlStore) sizePool(ctx context.Context) error {
	room := s.Load.Pool
	if room == 0 {
		free, err := s.room(ctx, s.admin.DB)
		if err != nil {
			return s.unusable(err)
		}
		room = s.ourPart(free)
	}
	if room < 1 {
		return fmt.Errorf("%s at %s has no room for more connections; raise its max_connections, or lower --workers", s.Title, s.url.host)
	}

	if room < s.Load.Clients+s.Load.WorkersClients {
		s.Info.Pool = room
	}
	s.conns = min(s.Load.Clients, room)
	if s.Load.Gated && s.conns < room { // explain asks on a spare one which claim is blocked
		s.conns++
	}
	return limits.CheckFiles(s.conns)
}

// ourPart is how many of the free connections the claims may take.
func (s *sqlStore) ourPart(free int) int {
	forOthers := min(free/10, 5) // such as whoever wants to look at the tables
	free -= forOthers + store.AdminConns*(1+s.Load.Workers)
	if s.Load.ManySales { // it serves, perhaps as one of several instances
		return (free + 1) / 2
	}
	return free
}
