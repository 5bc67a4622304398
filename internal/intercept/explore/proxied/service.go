package proxied

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
	"seckill/internal/sale"
	"seckill/internal/target"
	"seckill/scenarios"
)

const (
	// listening is how long it listens for the commands that a service sends by itself.
	listening = 400 * time.Millisecond
	// lingering is how long a claim may go on sending after its reply.
	lingering = 30 * time.Millisecond
)

// Service is a user's own, with what has been learnt of it.
type Service struct {
	Owner *sale.Owner
	Proxy *proxy.Proxy

	// These are known after Learn.
	Unreached   Unreached
	BreaksAlone bool // it needs no overlap to break a rule

	profile    profile
	explorer   *explore.Explorer
	latest     *trial
	serialRuns []*matcher // of the orderings with one claim at a time
	watching   bool       // during one of those
	listened   bool
}

func (s *Service) explorerOf(users []string, leeway time.Duration) *explore.Explorer {
	return &explore.Explorer{Owner: s.Owner, Source: s.source, Users: users, Opaque: true, Leeway: leeway}
}

// Learn sends the claims one at a time, to find out their commands. It returns their explorer,
// and one of those orderings. Each user goes first twice, so that a command by chance stands out.
func (s *Service) Learn(ctx context.Context, users []string) (*explore.Explorer, *explore.Ordering, error) {
	var ordering *explore.Ordering
	for _, first := range []int{1, len(users), 1, len(users)} {
		var err error
		ordering, err = s.OneAtATime(ctx, users, first)
		if err != nil {
			return nil, nil, err
		}
		outcomes := ordering.Verdict.Found.Outcomes
		if outcomes[scenarios.Granted]+outcomes[scenarios.Queued] == 0 && s.Owner.Run.Stock > 0 {
			return nil, nil, s.whyNoGrant()
		}
	}

	s.profile = profileOf(s.serialRuns)
	s.Unreached = s.profile.unreached(s.serialRuns)
	if len(s.profile.times) == 0 && !s.profile.lingers && ordering.Verdict.Found.Outcomes[scenarios.Queued] == 0 {
		return nil, nil, target.ErrNoCommand
	}
	s.explorer, s.BreaksAlone = s.explorerOf(users, s.profile.slowest), len(ordering.Broken()) > 0
	return s.explorer, ordering, nil
}

func (s *Service) whyNoGrant() error {
	const noGrant = "with one claim at a time, none was granted"
	claimLogs, _ := s.serialRuns[len(s.serialRuns)-1].history()
	if slices.ContainsFunc(claimLogs, func(t *claimLog) bool { return len(t.commands) > 0 }) {
		return errors.New(noGrant + "; check that --setup makes a fresh sale, and try 'seckill probe'")
	}
	return fmt.Errorf("%s, and %w; 'seckill probe' shows its replies", noGrant, target.ErrNoCommand)
}

// OneAtATime sends claims that never overlap, beginning with the one of that number. No command is held.
func (s *Service) OneAtATime(ctx context.Context, users []string, first int) (*explore.Ordering, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s.watching = true
	defer func() { s.watching = false }()
	return s.explorerOf(users, explore.OrderingLimit).Try(ctx, []explore.Move{{Claim: first}})
}
