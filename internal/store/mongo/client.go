package mongo

import (
	"context"
	"crypto/tls"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"golang.org/x/sync/errgroup"

	"seckill/internal/store"
	"seckill/internal/sys/sockets"
)

// options overrides whatever in the URL would resend a claim, read stale data,
// cap the concurrency or close a connection that the burst needs.
//
// A command that starts just as the driver finds the server can miss the news
// (Topology.Subscribe reads before it locks). Polling repeats it within half a
// second; streaming would take ten.
func (u *address) options(conns int) *options.ClientOptions {
	return options.Client().ApplyURI(u.text).
		SetRetryWrites(false).SetRetryReads(false).SetMaxAdaptiveRetries(0).
		SetReadPreference(readpref.Primary()).SetReadConcern(readconcern.Local()).
		SetServerSelectionTimeout(sockets.ReachLimit).SetServerMonitoringMode(options.ServerMonitoringModePoll).
		SetMinPoolSize(0).SetMaxPoolSize(uint64(conns)).SetMaxConnecting(sockets.Openers).SetMaxConnIdleTime(0)
}

// mongoClient is a client whose connections can be opened ahead and cut.
type mongoClient struct {
	*mongo.Client
	hosts   string
	direct  bool // to one member of a replica set, whatever its state
	sockets *sockets.Set

	// onCheckOut, if set, runs while a command has its connection.
	onCheckOut atomic.Pointer[func()]
}

func newMongoClient(opts *options.ClientOptions, gated bool) (*mongoClient, error) {
	c := &mongoClient{hosts: strings.Join(opts.Hosts, ","), sockets: &sockets.Set{Dial: new(net.Dialer).DialContext}}
	c.direct = opts.Direct != nil && *opts.Direct
	monitor := &event.PoolMonitor{Event: func(e *event.PoolEvent) {
		if hold := c.onCheckOut.Load(); hold != nil && e.Type == event.ConnectionCheckedOut {
			(*hold)()
		}
	}}
	if opts.SetDialer(c.sockets).SetPoolMonitor(monitor); gated {
		c.gate(opts)
	}
	var err error
	if c.Client, err = mongo.Connect(opts); err != nil {
		return nil, err
	}
	return c, nil
}

// gate lets the client's commands be intercepted. That reads the messages, so it takes TLS over from the driver.
func (c *mongoClient) gate(opts *options.ClientOptions) {
	if opts.TLSConfig != nil {
		c.sockets.Dial, opts.TLSConfig = (&tls.Dialer{Config: opts.TLSConfig}).DialContext, nil
	}
	held := new(gates)
	opts.SetMonitor(held.Monitor()).SetDialer(sockets.DialFunc(func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := c.sockets.DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		return held.Wrap(conn), nil
	}))
}

// warm sends conns pings and holds each on its connection until all have one,
// which opens any that is missing. The driver's own minPoolSize would open only
// ten every ten seconds.
func (c *mongoClient) warm(ctx context.Context, conns int) error {
	ctx, cancel := context.WithTimeout(ctx, store.AdminLimit+time.Duration(conns)*10*time.Millisecond)
	defer cancel()
	pings, ctx := errgroup.WithContext(ctx)
	holding, release := context.WithCancel(ctx)
	defer release()

	var held atomic.Int64
	c.onCheckOut.Store(new(func() {
		if held.Add(1) == int64(conns) {
			release()
		}
		<-holding.Done()
	}))
	defer c.onCheckOut.Store(nil)

	for range conns {
		pings.Go(func() error { return c.Ping(ctx, nil) })
	}
	return pings.Wait()
}

func (c *mongoClient) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_ = c.Disconnect(ctx) // a dead server cannot be told goodbye
	c.sockets.Cut()
}
