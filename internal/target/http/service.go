// Package http holds sales at a user's own HTTP service.
package http

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/sys/limits"
	"seckill/internal/target"
	"seckill/internal/target/hook"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/scenarios"
)

// site is the target: the service, and what its sales have in common.
type site struct {
	*service
	load        spec.Load
	clients     int // of this process
	nextUser    int64
	environment *Environment // nil in a worker
	out         console.Console

	// hunted is true if sales come in such numbers that they share their connections.
	hunted        bool
	shared        map[request.Origin]*client
	sharedSecrets []string

	// answered is when a request last got a reply, on the clock that began at opened.
	opened   time.Time
	answered atomic.Int64
}

// Open is the target.Opener of a run with a service.
func Open(run *spec.Run, load store.Load, out console.Console) (*target.Target, error) {
	return openIn(nil, run, load, out)
}

func openIn(env *Environment, run *spec.Run, load store.Load, out console.Console) (*target.Target, error) {
	s, err := compile(run.Service)
	if err != nil {
		return nil, err
	}
	first := firstNumber(run.Users() * int64(run.Rounds))
	if run.Hunt > 0 {
		first = lowestNumber + (first-lowestNumber)/2 // leaves room for half a billion users
	}
	b := &site{
		service: s, load: run.Load, clients: load.Clients, nextUser: first, environment: env, out: out,
		opened: time.Now(), hunted: run.Hunt > 0,
	}
	return &target.Target{Reach: b.Reach, Join: b.Join, Close: b.Close}, nil
}

// Reach touches nothing unless there is an environment to start, since the set-up may be what starts the service.
func (b *site) Reach(ctx context.Context, _ spec.Job) (target.Info, error) {
	var origins []string
	for _, claim := range b.requests {
		if origin := claim.Origin.String(); !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	return target.Info{Server: strings.Join(origins, " + ")}, b.environment.up(ctx, b)
}

// Ping sends no request, which the service might count. A port that accepts
// proves little, so a whole time-out without an answer counts as gone too.
func (b *site) Ping(ctx context.Context) error {
	if err := b.accepts(ctx); err != nil {
		return err
	}
	if time.Since(b.opened)-time.Duration(b.answered.Load()) > b.load.Timeout {
		return fmt.Errorf("no claim got its answer in %v", b.load.Timeout)
	}
	return nil
}

// noteAnswer seldom writes, since every claim would contend for that.
func (b *site) noteAnswer(at time.Time) {
	if since := int64(at.Sub(b.opened)); since > b.answered.Load()+int64(time.Millisecond) {
		b.answered.Store(since)
	}
}

func (b *site) Close() {
	for _, c := range b.shared {
		c.sockets.Cut()
	}
}

// session is one sale at the service.
type session struct {
	*site
	about    scenarios.Sale
	hasLimit bool // on what one user may hold
	users    users
	secrets  []string // of the requests, apart from the accounts
	pools    map[request.Origin]*client

	browsers browsers
	heldBack atomic.Bool // a Secure cookie was not sent
	winners  reply.Winners
	show     func(target.Exchange) // nil unless the sale is traced
}

func (b *site) Join(_ context.Context, job spec.Job, about scenarios.Sale) (*target.Session, error) {
	s := &session{site: b, about: about, hasLimit: job.Scenario.LimitsUsers(), secrets: slices.Clone(b.Secrets), pools: map[request.Origin]*client{}}
	s.users = users{roster: roster{First: b.nextUser, Count: b.load.Users()}, service: b.service}
	b.nextUser += s.users.Count
	if b.shared != nil {
		s.pools, s.secrets = b.shared, b.sharedSecrets
		return s.functions(), nil
	}

	for _, claim := range b.requests {
		s.connect(claim, (b.clients+len(b.requests)-1)/len(b.requests))
	}
	if b.poll != nil {
		s.connect(b.poll, b.clients)
	}
	for _, st := range b.logIn {
		s.connect(st.request, 0)
	}
	for _, st := range slices.Concat(b.before, b.raced) {
		s.connect(st.request, b.clients)
	}
	files := b.clients * len(s.pools) // each may have all the claims at some time
	if b.cancel != nil {
		s.connect(b.cancel.request, b.clients)
		files += int(min(int64(b.clients), b.load.Users()) * (b.load.Cancel.Clicks - 1))
	}
	if b.hunted {
		b.shared, b.sharedSecrets = s.pools, s.secrets
	}
	return s.functions(), limits.CheckFiles(files)
}

func (s *session) functions() *target.Session {
	f := target.NewSession(s.Claim, s.Audit)
	f.Setup, f.Warm, f.Ping, f.Cut, f.Close = s.Setup, s.Warm, s.Ping, s.Cut, s.Close
	f.Inspect, f.MayWriteLate, f.Mask, f.Trace, f.Journey = s.Inspect, true, s.Mask, s.Trace, s.Journey()
	f.AuditIsCommand = s.Commands.Audit != ""
	f.Users = &target.Users{Name: s.User, Export: s.ExportUsers, Import: s.ImportUsers}
	if s.environment != nil && s.Start != "" {
		f.Restart = s.Restart
	}
	if s.Race != nil {
		f.Enter = s.Enter
	}
	if s.environment != nil && s.IsProxied() {
		f.Proxy = &target.Proxy{Strike: s.Strike, MaskCommand: s.MaskCommand}
		f.Watch = s.Watch
	}
	return f
}

// connect plans that many more connections to where a request goes.
func (s *session) connect(t *request.Template, conns int) {
	if s.pools[t.Origin] == nil {
		s.pools[t.Origin] = newClient(t.Origin, s.addressOf(t.Origin), s.tls)
	}
	c := s.pools[t.Origin]
	if s.Race != nil {
		c.largest = spec.LargestObservation
	}
	c.conns = min(c.conns+conns, s.clients)
	s.secrets = append(s.secrets, t.Secrets...)
}

func (s *session) command(line string) hook.Command {
	return hook.Command{Line: line, Limit: max(time.Minute, s.load.Timeout), Env: hook.Variables(s.load.Rich), Mask: s.Mask}
}

// Setup reads the accounts last, since the command may be what writes them.
func (s *session) Setup(ctx context.Context) error {
	if s.Commands.Setup != "" {
		command := s.command(s.Commands.Setup)
		command.Mask = s.maskSetup
		if err := command.Run(ctx, s.about); err != nil {
			return s.environment.Blame(err)
		}
	}
	if s.accounts == nil {
		return nil
	}
	listed, err := s.readAccounts(s.load)
	if err != nil {
		return err
	}
	s.users = listed
	return nil
}

// Warm leaves it to the claims to meet a service that refuses, or that takes
// only some connections: both are results.
func (s *session) Warm(ctx context.Context) error {
	defer func() { s.noteAnswer(now()) }()
	for _, c := range s.pools {
		if s.hunted && s.Commands.Setup != "" { // it may have restarted the service
			c.dropClosed()
		}
		err := c.warm(ctx)
		if err != nil && c.idle.count() == 0 && !errors.Is(err, syscall.ECONNREFUSED) {
			return fmt.Errorf("cannot connect to %s: %w", c.origin, err)
		}
	}
	return nil
}

func (s *session) Trace(show func(target.Exchange)) { s.show = show }

func (s *session) Close() {
	if s.heldBack.Swap(false) {
		s.out.Note(heldBackNote)
	}
	if !s.hunted {
		s.Cut()
	}
}

func (s *session) Cut() {
	for _, c := range s.pools {
		c.sockets.Cut()
	}
}

func (s *session) Audit(ctx context.Context) (scenarios.Audit, error) {
	if s.Commands.Audit == "" {
		return scenarios.Audit{}, fmt.Errorf("%w; give --audit", target.ErrNoAudit)
	}
	audit, err := s.command(s.Commands.Audit).Audit(ctx, s.about, hook.Reader{Load: s.load, IsUser: s.users.isUser()})
	audit, allStrangers := s.users.rename(audit)
	if err == nil && allStrangers {
		return audit, target.ErrStrangers
	}
	return audit, err
}

func (s *session) Inspect(ctx context.Context) (target.Inspection, error) {
	return s.command("").Inspect(ctx, s.about, s.Invariants)
}
