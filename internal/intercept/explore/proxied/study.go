package proxied

import (
	"context"

	"seckill/internal/intercept/explore"
	"seckill/internal/redact"
)

// trial is an ordering of a service, with all that its claims sent.
type trial struct {
	*explore.Ordering
	matcher   *matcher
	claimLogs []*claimLog
	tidy      func(string) string
}

// exchangeOf returns the zero one for a request.
func (t *trial) exchangeOf(step int) exchange {
	if t.Steps[step].Role == explore.Request || t.Steps[step].Shape == "" {
		return exchange{}
	}
	return t.claimLogs[t.Steps[step].Claim-1].commands[t.Steps[step].Index]
}

// stepOf returns the step with the reply to a claim's command, or -1.
func (t *trial) stepOf(claim int, at place) int {
	for i, step := range t.Steps {
		if step.Claim == claim && !step.Blocked && step.Role == explore.Major && t.exchangeOf(i).place == at {
			return i
		}
	}
	return -1
}

// study fills in what only the ordering that is shown needs.
func (s *Service) study(ctx context.Context, t *trial) {
	for i, step := range t.Steps {
		if !step.Blocked {
			step.Gist = t.gistOf(t.exchangeOf(i), s.profile.contrasts)
		}
	}
	t.listFolded()
	if len(t.Broken()) == 0 || s.BreaksAlone {
		return
	}
	t.Crossings = s.crossings(ctx, t)
	for _, crossing := range t.Crossings {
		for _, read := range crossing.Reads {
			t.Steps[read].Gist = crossing.Same
		}
	}
}

// gistOf is the columns of a reply that depend on the other claims, or else the size of one with many columns.
func (t *trial) gistOf(e exchange, contrasts []contrast) string {
	const fewFields = 3

	if len(e.reply.Fields) <= 1 {
		return ""
	}
	for _, c := range contrasts {
		if fields := c.fieldsIn(e); c.shape == e.Shape && c.changes[0].before.Name != "" && fields != "" {
			return t.reply(e, fields)
		}
	}
	if len(e.reply.Fields) <= fewFields {
		return ""
	}
	return t.reply(e, e.reply.Fields[0].Text)
}

// listFolded gives each step the commands of its claim that follow it and are no steps.
func (t *trial) listFolded() {
	for claim, log := range t.claimLogs {
		var last *explore.Step
		for i, command := range log.commands {
			for _, step := range t.Steps {
				isRequest := step.Role == explore.Request
				if step.Claim == claim+1 && (isRequest && last == nil || !isRequest && step.Index == i) {
					last = step
				}
			}
			if command.isMinor && last != nil {
				last.Asides = append(last.Asides, explore.Aside{Text: t.tidy(command.Text), Reply: t.reply(command, command.reply.Text)})
			}
		}
	}
}

// reply makes a reply to a command, or a part of one, fit to show.
func (t *trial) reply(to exchange, text string) string { return t.tidy(redact.Stored(to.Text, text)) }
