package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seckill/internal/redact"
	"seckill/internal/retry"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/target"
	"seckill/internal/target/consumer"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// What a strategy may have beyond the Strategy interface. Each has several implementations.
type (
	remover interface{ Remove(context.Context) error }
	emptier interface{ Empty(context.Context) error }
)

// session is a strategy joined to one sale: once to claim, and once for everything else.
type session struct {
	target *stores
	entry  catalogue.Entry
	sale   scenarios.Sale

	servers []*server // the one that decides first
	clients []*store.SaleClients

	claimer, admin scenarios.Strategy
	listening      *consumer.Consumer
}

func (t *stores) Join(ctx context.Context, job spec.Job, sale scenarios.Sale) (*target.Session, error) {
	entry, _ := t.find(job) // Reach has found it
	var servers []*server
	for _, name := range job.Uses {
		servers = append(servers, t.servers[name])
	}
	s, err := t.join(ctx, entry, servers, sale)
	if err != nil {
		return nil, err
	}

	f := target.NewSession(load.Plain(s.claimer.Claim), s.Audit)
	f.Setup, f.Reset, f.Watch, f.Warm, f.Ping, f.Restart = s.Setup, s.Reset, s.Watch, s.Warm, s.Ping, s.Restart
	f.Cut, f.Close, f.Remove = s.Cut, s.Close, s.Remove
	f.Server = &target.Server{Answers: s.Answers, GiveUp: s.GiveUp}
	f.Background, _ = s.admin.(scenarios.Background)
	if t.extend != nil {
		t.extend(f, s.claimer, s.admin)
	}
	if s.clients[0].IgnoresDeadlines {
		f.Claim = onTime(f.Claim)
	}
	return f, nil
}

func (t *stores) join(ctx context.Context, entry catalogue.Entry, servers []*server, sale scenarios.Sale) (*session, error) {
	s := &session{target: t, entry: entry, sale: sale, servers: servers}
	forClaims, forAdmin := catalogue.Clients{}, catalogue.Clients{}
	for i, server := range servers {
		clients, err := server.ClientsFor(ctx, sale, entry.Needs.Dedicated)
		if err != nil {
			return nil, err
		}
		s.clients = append(s.clients, clients)
		forClaims[entry.Uses()[i]], forAdmin[entry.Uses()[i]] = clients.Claims, clients.Admin
	}

	s.claimer, s.admin = entry.Join(forClaims, sale), entry.Join(forAdmin, sale)
	return s, nil
}

// retry repeats a step that does no harm twice, for as long as its error will pass by itself.
func (s *session) retry(ctx context.Context, step func(context.Context) error) error {
	return retry.WhileTransient(ctx, store.AdminLimit, func(err error) bool {
		return slices.ContainsFunc(s.clients, func(c *store.SaleClients) bool { return c.IsTransient != nil && c.IsTransient(err) })
	}, step)
}

func (s *session) Setup(ctx context.Context) error {
	// A set-up that was abandoned could still land, after the clean-up.
	return s.retry(ctx, func(ctx context.Context) error { return s.admin.Setup(context.WithoutCancel(ctx)) })
}

func (s *session) Audit(ctx context.Context) (audit scenarios.Audit, err error) {
	err = s.retry(ctx, func(ctx context.Context) (err error) {
		audit, err = s.admin.Audit(ctx)
		return err
	})
	return audit, err
}

func (s *session) Warm(ctx context.Context) (err error) {
	if listen := s.entry.Listen; listen != nil {
		s.listening = consumer.Start(func(ctx context.Context) error { return listen(ctx, s.claimer) })
	}
	for _, clients := range s.clients {
		err = errors.Join(err, clients.Warm(ctx))
	}
	return err
}

func (s *session) Cut() {
	for _, clients := range s.clients {
		clients.Cut()
	}
}

func (s *session) Close() {
	if s.listening != nil {
		s.listening.Stop()
	}
}

func (s *session) Reset(ctx context.Context) error {
	empty := s.remove
	if own, ok := s.admin.(emptier); ok {
		empty = own.Empty
	}
	if err := empty(ctx); err != nil {
		return err
	}
	return s.Setup(ctx)
}

// remove does nothing for a strategy that has no way to.
func (s *session) remove(ctx context.Context) error {
	if own, ok := s.admin.(remover); ok {
		return s.retry(ctx, own.Remove)
	}
	return nil
}

func (s *session) Remove(ctx context.Context) {
	if s.lost() { // it may only have been slow, so it gets one short try
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	var places []string
	for _, clients := range s.clients {
		places = append(places, clients.Data)
	}
	data := strings.Join(places, " and ")
	throwaway := !slices.ContainsFunc(s.servers, func(s *server) bool { return !s.Throwaway })

	switch {
	case s.lost() && throwaway:
	case s.target.run.Keep && !throwaway:
		s.target.out.Note(fmt.Sprintf("kept %s/%s: %s", s.entry.Scenario, s.entry.Name, data))
	default:
		if err := s.remove(ctx); err != nil {
			s.target.out.Note(redact.Excerpt(fmt.Sprintf("could not remove the %s: %v", data, err)))
		}
	}
}
