// Package serve offers a strategy as an HTTP coupon service, behind a gateway.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"seckill/internal/cli"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/internal/target/builtin"
)

const (
	// connections is the most that one instance opens to its store.
	connections = 128

	// clientLimit is how long a client may take to send a request or read a reply.
	clientLimit = 10 * time.Second
)

// Run serves until ctx is cancelled, and then lets the claims in flight end. It
// calls ready once it listens.
func Run(ctx context.Context, cfg *cli.Serve, ready func(url string, on target.Info)) error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: cfg.Port})
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	defer func() { _ = listener.Close() }()

	at, info, err := builtin.OpenOne(ctx, cfg.Run, cfg.Entry, store.Load{
		Clients: int(min(cmp.Or(cfg.MaxInFlight, connections), connections)), Timeout: cfg.Timeout, ManySales: true,
	}, console.Stderr())
	if err != nil {
		return err
	}
	defer at.Close()
	sales := newSales(cfg, at)
	if err := sales.warm(ctx); err != nil {
		return err
	}

	server := &http.Server{
		Handler: newHandler(sales), MaxHeaderBytes: 16 << 10,
		ReadTimeout: clientLimit, WriteTimeout: cfg.Timeout + clientLimit, IdleTimeout: time.Minute,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	ready("http://"+listener.Addr().String(), info)
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("claims were still in flight after %v", server.WriteTimeout), server.Close())
	}
	return nil
}
