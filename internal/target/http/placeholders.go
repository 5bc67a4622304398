package http

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"seckill/internal/spec"
	"seckill/internal/target/accounts"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
)

var errNobody = spec.BadInput{Setting: "url", Err: errors.New("the request does not say who is claiming; " +
	"put {{user}}, or a column of --users-file, in the URL, a header or the data")}

// yielding is the built-in placeholders that give way to a users file's column of the same name.
var yielding = []string{"uuid", "item", "quantity", request.Now, request.NowMS}

// sends reports whether the claim, or a step that leads to it, has a placeholder.
func (s *service) sends(name string) bool {
	return slices.Contains(s.requests[0].Names(), name) ||
		slices.ContainsFunc(slices.Concat(s.logIn, s.before), func(st step) bool { return slices.Contains(st.request.Names(), name) })
}

// checkMentions refuses items and quantities that the service would never hear of, and the other way round.
func (s *service) checkMentions(rich spec.Rich) error {
	inClaim := func(name string) bool {
		return slices.Contains(s.requests[0].Names(), name) ||
			slices.ContainsFunc(s.before, func(st step) bool { return slices.Contains(st.request.Names(), name) })
	}
	inLogIn := func(name string) bool {
		return slices.ContainsFunc(s.logIn, func(st step) bool { return slices.Contains(st.request.Names(), name) })
	}
	isCaptured := slices.ContainsFunc(slices.Concat(s.logIn, s.before), func(st step) bool {
		return slices.ContainsFunc(st.captures, func(c reply.Capture) bool { return c.Name == "item" })
	})

	switch {
	case rich.Items != nil && !inClaim("item"):
		return spec.Badf("stock", "is by item, but no request has {{item}}; put it in the URL, a header or the data")
	case rich.Units().Most > 1 && !inClaim("quantity"):
		return spec.Badf("quantity", "is given, but no request has {{quantity}}; put it in the URL, a header or the data")
	case s.UsersFile != "" || isCaptured: // a column or a capture may fill them
	case inLogIn("item") || inLogIn("quantity"):
		return spec.BadInput{Setting: "login", Err: errors.New("a log-in has no {{item}} or {{quantity}}; use them in a before step")}
	case rich.Items == nil && inClaim("item"):
		return spec.BadInput{Setting: "url", Err: errors.New("there is no {{item}} without a stock by item, as in --stock A=10,B=100")}
	}
	return nil
}

// checkColumns is checkMentions for a users file, whose columns win over seckill's own placeholders.
func (s *service) checkColumns(used []string, rich spec.Rich) error {
	switch {
	case rich.Items != nil && slices.Contains(used, "item"), rich.Units().Most > 1 && slices.Contains(used, "quantity"):
		return errors.New("its item or quantity column would take the place of the sale's own; rename the column")
	case rich.Items == nil && s.needsItem && !slices.Contains(used, "item"):
		return errors.New("it has no column for {{item}}; add one, or give a stock by item, as in --stock A=10,B=100")
	}
	return nil
}

// placeholders follows a journey, to find what fills each of them.
type placeholders struct {
	hasFile           bool
	known             []string // by now: seckill's own, and what has been captured
	columns, optional []string
	links             []string
}

func (p *placeholders) take(t *request.Template, captures []reply.Capture) error {
	for _, name := range t.Names() {
		switch {
		case strings.Contains(name, "|"):
			return spec.BadInput{Setting: t.Where(name), Err: fmt.Errorf("{{%s}} has an unknown filter; the only one is raw, as in {{name|raw}}", name)}
		case slices.Contains(p.known, name) || slices.Contains(p.columns, name):
		case slices.Contains(yielding, name):
			p.optional = append(p.optional, name)
		case name == "user" || p.hasFile && name != "claim":
			p.columns = append(p.columns, name)
		case name == request.Signature:
			return spec.BadInput{Setting: t.Where(name), Err: errors.New("there is no {{signature}} without sign; give this request one, in a config")}
		default:
			return spec.BadInput{Setting: t.Where(name), Err: fmt.Errorf("there is no {{%s}} for its %s; use {{%s}}, "+
				"a column of --users-file, or an earlier step's capture", name, t.Where(name),
				strings.Join(slices.Concat([]string{"user"}, p.known, yielding), "}}, {{"))}
		}
	}
	if link := t.Link(); link != "" {
		p.links = append(p.links, link)
	}
	for _, capture := range captures {
		p.known = append(p.known, capture.Name)
	}
	return nil
}

func (p *placeholders) takeSteps(steps []step) error {
	for _, st := range steps {
		if err := p.take(st.request, st.captures); err != nil {
			return st.bad(err)
		}
	}
	return nil
}

// resolvePlaceholders refuses those that nothing fills, and finds out what the users file must have.
func (s *service) resolvePlaceholders() error {
	for _, other := range s.requests[1:] {
		if !slices.Equal(slices.Sorted(slices.Values(other.Names())), slices.Sorted(slices.Values(s.requests[0].Names()))) {
			return spec.Badf("url", "is given several times, with different placeholders; each instance needs the same")
		}
	}

	p := placeholders{hasFile: s.UsersFile != "", known: []string{"sale"}}
	if err := p.takeSteps(s.logIn); err != nil {
		return err
	}
	s.signsUp = slices.Contains(p.optional, "uuid")
	p.known = append(p.known, "claim")
	if err := p.takeSteps(s.before); err != nil {
		return err
	}
	if err := p.take(s.requests[0], s.captures); err != nil {
		return err
	}
	s.needsItem = slices.Contains(p.optional, "item")
	// Whether the file has an optional column is known only when it is read.
	s.anonymous = len(p.columns) == 0 && !s.signsUp && (!p.hasFile || len(p.optional) == 0)

	for _, name := range s.poll.Names() {
		if _, isField := reply.ParseField(name); isField && !strings.Contains(name, "|") && !slices.Contains(p.known, name) && !slices.Contains(p.columns, name) {
			ticket, _ := reply.ParseCapture("ticket: " + name)
			ticket.Name = name
			s.captures, p.known = append(s.captures, ticket), append(p.known, name)
		}
	}
	if err := p.take(s.poll, nil); err != nil {
		return spec.Bad("poll-url", err)
	}

	if s.cancel != nil {
		if err := p.takeSteps([]step{s.cancel.step}); err != nil {
			return err
		}
	}

	s.links = p.links
	if !p.hasFile {
		return nil
	}
	return s.resolveColumns(p.columns, p.optional)
}

func (s *service) resolveColumns(used, optional []string) error {
	s.accounts = &accounts.File{Path: s.UsersFile, Used: used, Optional: optional}
	for _, column := range s.PublicColumns {
		s.public = append(s.public, request.Name(column))
	}
	for _, column := range s.UsersColumns {
		s.accounts.Columns = append(s.accounts.Columns, request.Name(column))
	}

	for _, name := range used {
		if s.accounts.Columns != nil && name != "user" && !slices.Contains(s.accounts.Columns, name) {
			return spec.BadInput{Setting: "users-columns", Err: fmt.Errorf("there is no {{%s}}; --users-columns names %s",
				name, strings.Join(s.accounts.Columns, ", "))}
		}
	}
	return nil
}
