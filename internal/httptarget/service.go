// Package httptarget holds sales at a user's own HTTP service.
package httptarget

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"seckill/internal/accounts"
	"seckill/internal/backend"
	"seckill/internal/hook"
	"seckill/internal/redact"
	"seckill/internal/reply"
	"seckill/internal/request"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

// Service is the user's own HTTP service: how to claim from it, and how to read it.
type Service struct {
	Request *request.Template
	TLS     *tls.Config

	// Poll is nil unless claims are queued. Tickets are its placeholders that
	// quote the claim's own reply.
	Poll    *request.Template
	Tickets map[string]reply.Field

	Rules   *reply.Rules
	GrantID *reply.Field

	Accounts     *accounts.File // nil for made-up users
	Setup, Audit string         // shell commands, or empty
}

type target struct {
	*Service
	load     backend.Load
	nextUser int64

	// answered is when a claim last ran its course, on the clock that began at opened.
	opened   time.Time
	answered atomic.Int64
}

// Open touches nothing, since the set-up may be what starts the service.
func Open(service *Service, load backend.Load) (backend.Backend, backend.Info) {
	b := &target{Service: service, load: load, nextUser: firstNumber(load.Users() * load.Sales), opened: time.Now()}
	return b, backend.Info{Server: service.Request.Origin.String(), AuditedApart: true}
}

// Ping sends no request, which the service might count. A port that accepts
// proves little, so a whole time-out without an answer counts as gone too.
func (b *target) Ping(ctx context.Context) error {
	conn, err := (&net.Dialer{Timeout: backend.ReachLimit}).DialContext(ctx, "tcp", b.Request.Origin.Addr())
	if err != nil {
		return err
	}
	_ = conn.Close()
	if time.Since(b.opened)-time.Duration(b.answered.Load()) > b.load.Timeout {
		return fmt.Errorf("no claim got its answer in %v", b.load.Timeout)
	}
	return nil
}

func (b *target) noteAnswer() { b.answered.Store(int64(time.Since(b.opened))) }

// Close has nothing to do: each sale has its own connections.
func (b *target) Close() {}

// sale is one sale at the service.
type sale struct {
	*target
	about         scenarios.Sale
	users         users
	secrets       []string // of the requests, apart from the accounts
	claims, polls *client
}

func (b *target) Join(_ context.Context, _ catalogue.Entry, about scenarios.Sale) (*backend.Sale, error) {
	s := &sale{target: b, about: about, users: users{Users: backend.Users{First: b.nextUser, Count: b.load.Users()}}, secrets: b.Request.Secrets}
	b.nextUser += s.users.Count
	s.claims = newClient(b.Request.Origin, b.TLS, b.load.Clients)
	s.polls = s.claims
	conns := b.load.Clients
	if b.Poll != nil {
		s.secrets = slices.Concat(s.secrets, b.Poll.Secrets)
		if b.Poll.Origin != b.Request.Origin {
			s.polls, conns = newClient(b.Poll.Origin, b.TLS, conns), 2*conns
		}
	}
	s.secrets = spellings(s.secrets)
	return &backend.Sale{
		Setup: s.setup, Warm: s.warm, Claim: s.claim, Audit: s.audit, Cut: s.cut, Leave: s.cut,
		Remove: func(context.Context) error { return nil },
		User:   s.users.name, Users: &s.users.Users, Mask: s.mask,
	}, backend.CheckFiles(conns)
}

func (s *sale) command(line string) hook.Command {
	return hook.Command{Line: line, Limit: max(time.Minute, s.load.Timeout), Mask: s.mask}
}

// setup reads the accounts last, since the command may be what writes them.
func (s *sale) setup(ctx context.Context) error {
	if s.Setup != "" {
		command := s.command(s.Setup)
		command.Mask = s.maskSetup
		if err := command.Run(ctx, s.about); err != nil {
			return err
		}
	}
	if s.Accounts == nil {
		return nil
	}
	listed, err := readAccounts(*s.Accounts, s.load)
	if err != nil {
		return backend.BadInput{Err: fmt.Errorf("--users-file: %w", err)}
	}
	s.users = listed
	return nil
}

// warm leaves it to the claims to meet a service that refuses, or that takes
// only some connections: both are results.
func (s *sale) warm(ctx context.Context) error {
	defer s.noteAnswer()
	s.users.index()
	for _, c := range slices.Compact([]*client{s.claims, s.polls}) {
		err := c.warm(ctx)
		if err != nil && c.idle.empty() && !errors.Is(err, syscall.ECONNREFUSED) {
			return fmt.Errorf("cannot connect to %s: %w", c.origin, err)
		}
	}
	return nil
}

func (s *sale) cut() {
	s.claims.sockets.Cut()
	s.polls.sockets.Cut()
}

func (s *sale) audit(ctx context.Context) (scenarios.Audit, error) {
	if s.Audit == "" {
		return scenarios.Audit{}, fmt.Errorf("%w; give --audit", backend.ErrNoAudit)
	}
	audit, err := s.command(s.Audit).Audit(ctx, s.about)
	if err != nil {
		return audit, err
	}
	audit, allStrangers := s.users.rename(audit)
	if allStrangers {
		return audit, backend.ErrStrangers
	}
	return audit, nil
}

// mask hides every secret of the sale. It is too slow for each claim.
func (s *sale) mask(text string) string {
	return redact.Values(text, s.secrets, s.users.secrets)
}

// maskSetup hides the accounts that a failed set-up may have quoted, as far as
// the file can be read.
func (s *sale) maskSetup(text string) string {
	if s.Accounts != nil {
		s.users, _ = readAccounts(*s.Accounts, s.load)
	}
	return s.mask(text)
}

func spellings(values []string) (all []string) {
	for _, value := range values {
		all = append(all, request.Spellings(value)...)
	}
	return all
}
