package http

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/scenarios"
)

// compileRace reads a service that has participants and observers in place of a claim.
func (s *service) compileRace() (err error) {
	if s.logIn, err = s.compileSteps("login", s.Login); err != nil {
		return err
	}
	if s.before, err = s.compileSteps("before", s.Before); err != nil {
		return err
	}
	participants, err := s.compileSteps("race", requestsOf(s.Race.Participants))
	if err != nil {
		return err
	}
	observers, err := s.compileSteps("observe", requestsOf(s.Race.Observers))
	if err != nil {
		return err
	}
	s.raced = slices.Concat(participants, observers)

	all := slices.Concat(s.raced, s.before, s.logIn)
	if len(all) > 0 { // it says where the service is
		s.requests = []*request.Template{all[0].request}
	} else if s.Start != "" {
		return errors.New("--start needs a request, to know where the service listens")
	}
	namesSale := func(st step) bool { return slices.Contains(st.request.Names(), "sale") }
	hasSale := func(a spec.Action) bool { return strings.Contains(a.Run, "SECKILL_SALE") }
	if s.Setup == "" && !slices.ContainsFunc(all, namesSale) && !slices.ContainsFunc(s.Race.Participants, hasSale) {
		return errors.New("a race needs a fresh sale each time; give setup, or put {{sale}} in the requests")
	}
	return s.resolveRacePlaceholders()
}

func requestsOf(actions []spec.Action) (steps []spec.Step) {
	for _, a := range actions {
		if a.IsRequest() {
			steps = append(steps, a.Step)
		}
	}
	return steps
}

func (s *service) resolveRacePlaceholders() error {
	p := placeholders{hasFile: s.UsersFile != "", known: []string{"sale"}}
	if err := p.takeSteps(s.logIn); err != nil {
		return err
	}
	s.signsUp = slices.Contains(p.optional, "uuid")
	p.known = append(p.known, "claim")
	if err := p.takeSteps(slices.Concat(s.before, s.raced)); err != nil {
		return err
	}
	if slices.Contains(p.optional, "item") && !p.hasFile {
		return errors.New("a race has no {{item}}; name the item, or capture it in a before step")
	}

	for _, a := range slices.Concat(s.Race.Participants, s.Race.Observers) {
		for _, name := range request.ParseText(a.Run).Names() {
			if name == "user" || slices.Contains(p.known, name) {
				return fmt.Errorf(`%s: a command has no {{%s}}; write "$%s"`, a.Name, name, variableOf(name))
			}
		}
	}
	s.links = p.links
	if !p.hasFile {
		return nil
	}
	return s.resolveColumns(p.columns, p.optional)
}

// variableOf names what holds a placeholder's value in a command's environment, where it stays text.
func variableOf(placeholder string) string {
	name := strings.ToUpper(strings.ReplaceAll(placeholder, "-", "_"))
	if slices.Contains([]string{"sale", "user", "claim"}, placeholder) {
		return "SECKILL_" + name
	}
	return "SECKILL_CAPTURED_" + name
}

// Enter sends a user's before steps.
func (s *session) Enter(ctx context.Context, planned scenarios.Claim) (*target.Actor, error) {
	t := s.conversationOf(planned)
	if a := t.approach(ctx); a.Ended {
		_, err := a.Claim(ctx, planned)
		return nil, err
	}

	values := map[string]string{"user": t.value("user"), "claim": t.value("claim")}
	for _, st := range slices.Concat(s.logIn, s.before) {
		for _, capture := range st.captures {
			values[capture.Name] = t.value(capture.Name)
		}
	}
	do := func(ctx context.Context, a spec.Action) (target.Response, error) {
		if a.IsRequest() {
			return t.respond(ctx, a.Name)
		}
		command := s.command(a.Run)
		for name, value := range values {
			command.Env = append(command.Env, variableOf(name)+"="+value)
		}
		return command.Respond(ctx, s.about)
	}
	return &target.Actor{Do: do, Values: values, Mask: s.maskResponse}, nil
}

// respond takes a copy of the conversation, since a user's requests overlap.
func (t conversation) respond(ctx context.Context, name string) (response target.Response, err error) {
	ctx, cancel := context.WithTimeout(ctx, t.load.Timeout)
	defer cancel()
	st := t.raced[slices.IndexFunc(t.raced, func(st step) bool { return st.name == name })]
	err = t.send(ctx, st.name, st.request, func(r reply.Reply) {
		response = target.Response{Status: r.Status, Body: string(r.Body)}
		if r.Status/100 == 3 { // a form's result is where it leads
			response.Body = r.HeaderText("Location")
		}
	})
	return response, err
}

func (s *session) maskResponse(text string) string {
	text = s.Mask(text)
	for _, a := range slices.Concat(s.Race.Participants, s.Race.Observers) {
		if a.Run != "" {
			text = s.command(a.Run).MaskResponse(text)
		}
	}
	return text
}

// CheckRace is Check for a race.
func CheckRace(run *spec.Run) error {
	_, err := compile(run.Service)
	return err
}
