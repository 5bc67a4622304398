package explore

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"seckill/internal/intercept"
	"seckill/internal/retry"
	"seckill/internal/sale"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Hooks is the Source of a strategy in this process, whose commands are held at its driver's hooks.
// Its sale is reset for each ordering, so the owner must end it after the last.
func Hooks(owner *sale.Owner) Source {
	return func(users []string, to *Scheduler) Claims {
		return Claims{
			Users:   func() iter.Seq[string] { return slices.Values(users) },
			Prepare: func(context.Context) error { return nil },
			Claim: func(ctx context.Context, number int) (scenarios.Record, error) {
				return claimAtHooks(ctx, owner, scenarios.Claim{ID: int64(number), User: users[number-1]}, to)
			},
			Ended:  func(context.Context, *Ordering) {},
			Outage: func(context.Context) error { return nil }, // the claims would have failed
			Judged: func(context.Context) {},
		}
	}
}

func claimAtHooks(ctx context.Context, owner *sale.Owner, claim scenarios.Claim, to *Scheduler) (scenarios.Record, error) {
	gate := &gate{scheduler: to, claim: int(claim.ID)}
	ctx = retry.Instead(ctx, func() bool { return to.lose(gate.claim) })
	answer, err := load.Resend(owner.Run.Retries, func() (attempt load.Answer, err error) {
		err = intercept.Run(ctx, gate, func(ctx context.Context) (err error) {
			attempt, err = owner.Session.Claim(ctx, claim)
			return err
		})
		return attempt, err
	})
	if err != nil {
		err = fmt.Errorf("%w; check that the server is up, and that nothing else changes the sale", err)
	}
	return answer.Ended(claim).Record, err
}

// gate is the intercept.Gate and Watcher of one claim.
type gate struct {
	scheduler *Scheduler
	claim     int
	coming    Command
	ticket    *Ticket
}

func (g *gate) Coming(s intercept.Statement) {
	g.coming = Command{Text: s.Text, Shape: s.Shape, MayBlock: true, IsBlocked: s.IsBlocked}
}

func (g *gate) Before(bool) scenarios.Fault {
	g.ticket, g.coming = g.scheduler.Hold(g.claim, g.coming), Command{}
	return g.ticket.Await()
}

func (g *gate) After(spell func() (command, reply string)) { g.ticket.Answer(spell()) }
