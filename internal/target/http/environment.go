package http

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"time"

	"seckill/internal/intercept/proxy"
	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/sys/sockets"
	"seckill/internal/target"
	"seckill/internal/target/hook"
	"seckill/internal/target/request"
)

// Environment is the proxy and the process of a service, which last from its first sale to the last of all runs.
// The zero value is ready, and starts nothing until a service needs it.
type Environment struct {
	Proxy *proxy.Proxy // nil without one

	process *hook.Process
	out     console.Console
	tried   bool
	err     error
}

// Around returns an opener that opens services in the environment, and leaves other targets to open.
func (r *Environment) Around(open target.Opener) target.Opener {
	return func(run *spec.Run, load store.Load, out console.Console) (*target.Target, error) {
		if run.Service == nil {
			return open(run, load, out)
		}
		r.out = out
		return openIn(r, run, load, out)
	}
}

// Close stops the service, and then the proxy.
func (r *Environment) Close() {
	if r.process != nil {
		r.process.Stop()
	}
	if r.Proxy != nil {
		r.Proxy.Close()
	}
}

// Blame returns what the user must change about the proxy, if there is something, in place of an error that it may have caused.
func (r *Environment) Blame(err error) error {
	if r == nil || r.Proxy == nil || err == nil {
		return err
	}
	return cmp.Or(r.Proxy.Err(), err)
}

// up returns when the service takes connections.
func (r *Environment) up(ctx context.Context, b *site) error {
	if r == nil || !b.IsProxied() && b.Start == "" {
		return nil
	}
	if !r.tried {
		r.tried, r.err = true, r.start(ctx, b)
	}
	if r.err == nil {
		r.err = r.Blame(r.await(ctx, b))
	}
	return r.err
}

func (r *Environment) start(ctx context.Context, b *site) error {
	if b.Start != "" && b.accepts(ctx) == nil {
		return fmt.Errorf("something listens at %s already; stop it, so that it is not tested in place of --start's", b.requests[0].Origin)
	}
	if b.IsProxied() {
		if err := r.listen(ctx, b.Proxies); err != nil {
			return err
		}
	}
	if b.Start == "" {
		return nil
	}
	return r.startProcess(b)
}

func (r *Environment) startProcess(b *site) (err error) {
	mask := func(text string) string { return redact.Values(text, b.Secrets) }
	r.process, err = hook.Command{Line: b.Start, Mask: mask}.Start()
	return err
}

func (r *Environment) listen(ctx context.Context, given []string) (err error) {
	routes := make([]proxy.Route, len(given))
	for i, text := range given {
		if routes[i], err = proxy.ParseRoute(text); err != nil {
			return err
		}
	}
	if r.Proxy, err = proxy.Listen(routes); err != nil {
		return err
	}
	return r.Proxy.Reach(ctx)
}

func (r *Environment) await(ctx context.Context, b *site) error {
	origin, began := b.requests[0].Origin, time.Now()
	if r.process == nil && b.accepts(ctx) != nil {
		r.out.Note(fmt.Sprintf("the proxy is up; waiting for the service at %s", origin))
	}
	for {
		refusal := b.accepts(ctx)
		switch {
		case refusal == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case r.process != nil && r.process.Failure() != nil:
			return fmt.Errorf("--start failed: %w", r.process.Failure())
		case time.Since(began) > b.load.Timeout:
			return fmt.Errorf("the service did not answer in %v (--timeout): %w", b.load.Timeout, refusal)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// accepts returns nil if each instance takes a connection.
func (b *site) accepts(ctx context.Context) error {
	for _, claim := range b.requests {
		if err := b.acceptsAt(ctx, claim.Origin); err != nil {
			return err
		}
	}
	return nil
}

func (b *site) acceptsAt(ctx context.Context, origin request.Origin) error {
	conn, err := (&net.Dialer{Timeout: sockets.ReachLimit}).DialContext(ctx, "tcp", b.addressOf(origin))
	if err == nil {
		_ = conn.Close()
	}
	return err
}
