package http

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/internal/spec"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// step is one request of a journey.
type step struct {
	name     string // as in "login 1"
	request  *request.Template
	captures []reply.Capture
	done     []reply.Condition // nil for the default

	setting string // the list that it is in
	line    int
}

func (st step) bad(err error) error {
	return spec.BadInput{Setting: st.setting, Line: st.line, Err: fmt.Errorf("step %s: %w", st.name, err)}
}

func (s *session) Journey() (j load.Journey) {
	if len(s.logIn) > 0 {
		j.LogIn = s.logInUser
	}
	if len(s.before) > 0 {
		j.Before = s.approach
	}
	return j
}

func (s *session) logInUser(ctx context.Context, user string) (timed []load.Step, err error) {
	t := s.newConversation(user)
	for _, st := range s.logIn {
		began := time.Now()
		sendErr := t.send(ctx, st.name, st.request, func(r reply.Reply) { err = t.pass(st, r) })
		if err := cmp.Or(sendErr, err); err != nil {
			return nil, fmt.Errorf("%s could not log in: step %s: %w", cmp.Or(nameOf(user), "the user"), st.name, err)
		}
		timed = append(timed, load.Step{Name: st.name, Took: time.Since(began)})
	}
	t.browser.logIn(t.captured)
	return timed, nil
}

func nameOf(user string) string {
	if user == "" {
		return ""
	}
	return "user " + user
}

// pass takes a step's captures, or says why the step has failed.
func (t *conversation) pass(st step, r reply.Reply) error {
	switch {
	case st.done == nil && (r.Status < 200 || r.Status >= 400):
		return t.unwanted("the reply is", r)
	case st.done != nil && !r.MeetsAny(st.done):
		return t.unwanted("done is not met by", r)
	}
	if missing := t.capture(st.captures, r); missing != nil {
		return t.unwanted(fmt.Sprintf("capture %s found no %s in", missing.Name, missing.Source), r)
	}
	return nil
}

// approach sends a claim's before steps, up to the first that ends it.
func (s *session) approach(ctx context.Context, planned scenarios.Claim) load.Approach {
	t := s.conversationOf(planned)
	return t.approach(ctx)
}

func (t *conversation) approach(ctx context.Context) load.Approach {
	a := load.Approach{Claim: t.claim}

	for _, st := range t.before {
		var refusal load.Answer
		var failure error
		var status int
		began := time.Now()
		err := t.send(ctx, st.name, st.request, func(r reply.Reply) {
			status = r.Status
			if refusal = t.refusalIn(r); refusal.Reply == nil {
				failure = t.pass(st, r)
			}
		})
		failure = cmp.Or(err, failure)
		a.Steps = append(a.Steps, load.Step{Name: st.name, Took: time.Since(began), Failed: failure != nil})

		// Only a step that was never sent, or was turned down, has surely reserved nothing.
		_, neverSent := errors.AsType[unsent](err)
		a.Reserved = a.Reserved || !neverSent && refusal.Reply == nil && (status/100 != 4 || failure == nil)
		switch {
		case failure != nil:
			return ended(a, load.Answer{Outcome: scenarios.Failed}, load.StepError{Step: st.name, Err: failure})
		case refusal.Reply != nil:
			return ended(a, refusal, nil)
		}
	}
	return a
}

func ended(a load.Approach, answer load.Answer, err error) load.Approach {
	a.Ended = true
	a.Claim = func(context.Context, scenarios.Claim) (load.Answer, error) { return answer, err }
	return a
}

// refusalIn returns the answer of a step's reply that meets a condition which the user gave
// for a refusal, or for shedding. Of any other reply it returns the zero answer.
func (t *conversation) refusalIn(r reply.Reply) load.Answer {
	reading, _ := t.rules.Read(r) // a reply that cannot be read meets nothing
	turnedAway := reading.Outcome.Decided() && reading.Outcome != scenarios.Granted || reading.Outcome == scenarios.Shed
	if !reading.Given || !turnedAway && reading.AlsoMet == scenarios.Unknown {
		return load.Answer{}
	}
	t.met = true
	return t.rules.Answer(r, reading, t.excerpt)
}
