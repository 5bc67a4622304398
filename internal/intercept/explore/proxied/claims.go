package proxied

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"seckill/internal/intercept/explore"
	"seckill/internal/redact"
	"seckill/internal/retry"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// claims is those of one ordering.
type claims struct {
	*Service
	claimants []string // as in A and B
	scheduler *explore.Scheduler
	matcher   *matcher

	planned []scenarios.Claim
	names   map[string]string // the claimants', by the service's name for the user
	renamer *strings.Replacer
	mask    func(string) string
}

// source is the service's explore.Source. The set-up and the log-ins pass the proxy freely.
func (s *Service) source(claimants []string, to *explore.Scheduler) explore.Claims {
	c := &claims{Service: s, claimants: claimants, scheduler: to}
	return explore.Claims{Users: c.users, Prepare: c.prepare, Claim: c.claim, Ended: c.ended, Judged: c.judged, Outage: s.Proxy.Reach}
}

// userOf is the service's name for a claimant.
func (c *claims) userOf(claimant string) string {
	distinct := slices.Compact(slices.Sorted(slices.Values(c.claimants)))
	return c.Owner.Session.Users.Name(int64(slices.Index(distinct, claimant)))
}

// users has only one for a service that names none.
func (c *claims) users() iter.Seq[string] {
	c.names = map[string]string{}
	pairs := []string{c.Owner.Log.Sale, "S"}
	for _, claimant := range c.claimants {
		user := c.userOf(claimant)
		c.names[user] = claimant
		if user != "" {
			pairs = append(pairs, user, claimant)
		}
	}
	c.renamer = strings.NewReplacer(pairs...)
	return slices.Values(slices.Sorted(maps.Keys(c.names)))
}

func (c *claims) prepare(ctx context.Context) error {
	c.mask = c.Owner.Session.Proxy.MaskCommand
	var users []string
	for i, claimant := range c.claimants {
		claim := c.Owner.Log.Terms().SampleClaim(c.userOf(claimant))
		claim.ID = int64(i + 1)
		c.planned = append(c.planned, claim)
		users = append(users, claim.User)
	}
	c.useClaimantsNames()

	c.matcher = newMatcher(c.scheduler, c.profile, c.watching, users, c.mask, c.renamer.Replace)
	c.Proxy.Handle(c.matcher.take)
	if c.watching {
		c.serialRuns = append(c.serialRuns, c.matcher)
	}
	if c.listened {
		return nil
	}
	c.listened = true
	return retry.Sleep(ctx, listening)
}

// useClaimantsNames has the audit and the invariants speak of A and B, as the records do.
func (c *claims) useClaimantsNames() {
	session := c.Owner.Session
	readAudit, inspect := session.Audit, session.Inspect
	session.Mask = c.tidy
	session.Audit = func(ctx context.Context) (scenarios.Audit, error) {
		audit, err := readAudit(ctx)
		audit.Holders = c.renamed(audit.Holders)
		for name, item := range audit.Items {
			item.Holders = c.renamed(item.Holders)
			audit.Items[name] = item
		}
		return audit, err
	}
	session.Inspect = func(ctx context.Context) (target.Inspection, error) {
		found, err := inspect(ctx)
		found.First = c.tidy(found.First)
		return found, err
	}
}

func (c *claims) renamed(holders map[string]int64) map[string]int64 {
	if holders == nil {
		return nil
	}
	byName := map[string]int64{}
	for user, units := range holders {
		byName[cmp.Or(c.names[user], user)] += units
	}
	return byName
}

// tidy hides the secrets in a command or a reply, and makes it read the same in every ordering.
func (c *claims) tidy(text string) string {
	return c.renamer.Replace(c.mask(text))
}

// claim sends the before steps too. It fails if no reply comes, since the claim might then still
// land in the next sale, and if a step fails with no other claim under way.
func (c *claims) claim(ctx context.Context, number int) (scenarios.Record, error) {
	request := c.scheduler.Hold(number, explore.Command{Text: "request", Shape: "request", Role: explore.Request})
	request.Await()
	request.Answer("", "")
	c.matcher.begin(number)

	claim := c.planned[number-1]
	approach := c.Owner.Approach(ctx, claim)
	began := time.Now()
	answer, err := load.Resend(0, func() (load.Answer, error) { return approach.Claim(ctx, claim) })
	slowest := time.Since(began)
	for _, step := range approach.Steps {
		slowest = max(slowest, step.Took)
	}
	c.matcher.answered(number, answer.Outcome, slowest)
	if c.watching {
		_ = retry.Sleep(ctx, lingering) // an interruption ends the ordering anyway
	}

	record := answer.Ended(claim).Record
	record.Reserved = approach.Reserved
	if record.User != "" {
		record.User = c.claimants[number-1]
	}
	_, stepWasAnswered := errors.AsType[load.UnwantedReply](err)
	if answer.Reply != nil || err == nil || stepWasAnswered && !c.watching {
		return record, nil
	}
	return record, errors.New(redact.Excerpt(c.tidy(err.Error())) + "; check that the service is up")
}

func (c *claims) ended(ctx context.Context, tried *explore.Ordering) {
	c.Proxy.Handle(nil)
	for _, step := range tried.Steps { // the claims' replies may have brought more secrets
		step.Text, step.Reply = c.tidy(step.Text), c.tidy(step.Reply)
	}
	if d := tried.Deadlock; d != nil {
		d.Loser.Text = c.tidy(d.Loser.Text)
		for i := range d.Others {
			d.Others[i].Text = c.tidy(d.Others[i].Text)
		}
	}
	claimLogs, _ := c.matcher.history()
	t := &trial{Ordering: tried, matcher: c.matcher, claimLogs: claimLogs, tidy: c.tidy}
	c.latest = t
	tried.Study = func(ctx context.Context) { c.study(ctx, t) }
	if c.profile.lingers { // no audit need show such a write, and it must not land in the next sale
		_ = retry.Sleep(ctx, lingering)
	}
}

// judged ends the sale, since each ordering has one of its own.
func (c *claims) judged(ctx context.Context) {
	c.Proxy.Handle(nil)
	c.Owner.End(ctx)
}
