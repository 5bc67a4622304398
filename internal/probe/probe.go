// Package probe sends one user's journey twice, and shows what was said and how it was read.
package probe

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"seckill/internal/check"
	"seckill/internal/guess"
	"seckill/internal/redact"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Run probes the user's own code in one run. It reports whether both claims got an
// answer that a sale can use. An error that is a spec.BadInput comes before any claim.
func Run(ctx context.Context, run *spec.Run, open target.Opener, w io.Writer, out console.Console) (understood bool, err error) {
	at, err := open(run, store.Load{Clients: 1, Timeout: run.Timeout, Dedicated: true}, out)
	if err != nil {
		return false, err
	}
	defer at.Close()
	job := run.Jobs[0]
	if _, err := at.Reach(ctx, job); err != nil {
		return false, err
	}

	p := &probe{page: page{w}}
	p.owner = &sale.Owner{Target: at, Run: run, Job: job, Trace: p.show}
	log := sale.NewLog(sale.FactsOf(run, job))
	log.Sale = target.NewID()

	p.line("", "This sends two real claims for one user, and uses up real stock.")
	err = p.owner.Hold(ctx, log, p)
	defer p.owner.End(ctx)
	if log.Unbegun {
		return false, err
	}
	p.showAudit(log, err)
	doubts := p.doubts(log)
	for _, sentence := range append(doubts, p.advise(run.Rules(job))...) {
		p.line("\n", p.owner.Session.Mask(sentence))
	}
	return err == nil && p.first.isUsable() && p.second.isUsable() && !p.cancelFailed && doubts == nil, ctx.Err()
}

// probe is the sale.Sender of one user's two clicks.
type probe struct {
	page
	owner *sale.Owner

	last          target.Exchange
	first, second click
	cancelFailed  bool
	suspected     []guess.Doubt
}

// click is what came of one of the two claims.
type click struct {
	outcome scenarios.Outcome
	cancel  load.CancelFunc
	reply   *load.Reply // nil if there was none
	target.Exchange
}

func (p *probe) show(e target.Exchange) {
	p.last = e
	p.exchange(e)
}

func (c click) isUsable() bool { return c.outcome.Decided() || c.outcome == scenarios.Queued }

func (p *probe) user() string {
	if users := p.owner.Session.Users; users != nil {
		return users.Name(0)
	}
	return "1"
}

func (p *probe) Users() iter.Seq[string] { return slices.Values([]string{p.user()}) }

func (*probe) Prepare(context.Context) error { return nil }

func (p *probe) Send(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.owner.Session.Cut)()
	p.first = p.claim(ctx, 0)
	p.second = p.claim(ctx, 1)
	p.suspected = guess.Suspect(p.owner.Log.Replies(p.owner.Session.Mask))
	if p.first.cancel != nil {
		p.cancelFirst(ctx)
	}
	return nil
}

// now is the time on the sale's clock.
func (p *probe) now() time.Duration { return time.Since(p.owner.Log.Started) }

func (p *probe) claim(ctx context.Context, id int64) click {
	ctx, cancel := context.WithTimeout(ctx, p.owner.Run.Timeout)
	defer cancel()
	p.line("\n", fmt.Sprintf("Click %d", id+1))

	c, began := p.owner.Log.Terms().SampleClaim(p.user()), p.now()
	c.ID = id
	approach := p.owner.Approach(ctx, c)
	answer, err := load.Resend(0, func() (load.Answer, error) { return approach.Claim(ctx, c) })
	ended := answer.Ended(c)
	ended.Start, ended.End, ended.Reserved = began, p.now(), approach.Reserved
	p.owner.Log.Add(&ended, err)

	reading := "= " + answer.Outcome.String()
	switch {
	case err != nil:
		reading += ": " + redact.Excerpt(err.Error())
	case answer.Outcome == scenarios.Unknown:
		reading += ": the reply meets no condition"
	case !p.last.Met:
		reading += ", by default"
	}
	if ended.Withheld > 0 {
		reading += fmt.Sprintf("; %d of the %d units", ended.Units(), ended.Asked())
	}
	if answer.Unique != "" {
		reading += fmt.Sprintf("; unique is %.60q", p.owner.Session.Mask(answer.Unique))
	}
	p.line("  ", reading)
	return click{answer.Outcome, answer.Cancel, answer.Reply, p.last}
}

// cancelFirst gives the first click's grant back.
func (p *probe) cancelFirst(ctx context.Context) {
	ctx, stop := context.WithTimeout(ctx, p.owner.Run.Timeout)
	defer stop()

	p.line("\n", "Cancelling click 1")
	began := p.now()
	answer, err := p.first.cancel(ctx)
	p.owner.Log.Checker.AddCancel(check.Cancel{ID: 2, User: p.user(), Start: began, End: p.now(), Outcome: answer.Outcome})
	p.cancelFailed = err != nil
	if p.cancelFailed {
		p.line("  ", "= not done: "+redact.Excerpt(err.Error()))
	} else {
		p.line("  ", "= done")
	}
}

func (p *probe) showAudit(log *sale.Log, failure error) {
	switch audit := log.Audit; {
	case failure != nil:
		p.line("\n", "Stopped: "+redact.Excerpt(failure.Error()))
	case audit == nil:
	case audit.Holders == nil:
		p.line("\n", fmt.Sprintf("The audit counts %d issued.", audit.Issued))
	default:
		p.line("\n", fmt.Sprintf("The audit counts %d issued, %d to this user.", audit.Issued, audit.Holders[p.user()]))
	}
}
