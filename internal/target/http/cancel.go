package http

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	nethttp "net/http"

	"seckill/internal/spec"
	"seckill/internal/target/reply"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// cancelStep gives a grant back.
type cancelStep struct {
	step
	replies *reply.Rules // they only sort its replies into kinds
}

func (s *service) compileCancel() (*cancelStep, error) {
	if s.Cancel == nil {
		return nil, nil
	}
	steps, err := s.compileSteps("cancel", []spec.Step{*s.Cancel})
	if err != nil {
		return nil, err
	}

	replies, err := reply.NewRules(reply.Service, nil, nil)
	return &cancelStep{steps[0], replies}, err
}

// read says what a cancel's reply means. One that is not done, and not plainly turned down, may yet take effect.
func (c *cancelStep) read(r reply.Reply) scenarios.Outcome {
	doneByDefault := c.done == nil && r.Status/100 == 2 && r.Status != nethttp.StatusAccepted && !r.Said().SaysNo()
	switch {
	case doneByDefault || r.MeetsAny(c.done):
		return scenarios.Granted
	case r.Status == nethttp.StatusAccepted || r.Status >= 500:
		return scenarios.Unknown
	}
	return scenarios.Failed
}

// canceller returns what cancels the claim's grant. Its clicks overlap, so each has a conversation of its own.
func (t conversation) canceller(missing *reply.Capture) load.CancelFunc {
	return func(ctx context.Context) (answer load.Answer, err error) {
		if missing != nil {
			return load.Answer{Outcome: scenarios.Failed}, fmt.Errorf("capture %s found no %s in the grant's reply", missing.Name, missing.Source)
		}
		click := t
		click.captured = maps.Clone(t.captured)

		sendErr := click.send(ctx, t.cancel.name, t.cancel.request, func(r reply.Reply) {
			answer = t.cancel.replies.Answer(r, reply.Reading{Outcome: t.cancel.read(r), Given: true}, click.excerpt)
			if answer.Outcome != scenarios.Granted {
				err = click.unwanted("the reply is", r)
			}
		})
		if _, neverSent := errors.AsType[unsent](sendErr); neverSent {
			answer.Outcome = scenarios.Failed
		}
		return answer, cmp.Or(sendErr, err)
	}
}
