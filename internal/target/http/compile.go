package http

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	"seckill/internal/spec"
	"seckill/internal/target/accounts"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
)

// service is a spec.Service that has been read: how to claim from it, and how to read its replies.
type service struct {
	*spec.Service

	requests  []*request.Template // the claim, for each instance
	captures  []reply.Capture
	anonymous bool // nothing that is sent names a user
	needsItem bool // something is sent with {{item}}
	signsUp   bool // the log-in makes up a user with {{uuid}}

	logIn, before []step
	cancel        *cancelStep // nil unless grants are cancelled
	raced         []step      // the requests of a race's participants and observers

	sites []string // that the config names
	links []string // the captures that give a whole URL

	tls      *tls.Config
	resolved map[string]string // an address to dial, by host:port

	poll *request.Template // nil unless queued claims are polled

	rules                 *reply.Rules
	grantID, grantedUnits *reply.Field // nil unless they were given
	unique                *reply.Unique

	accounts *accounts.File // nil for made-up users
	public   []string       // its columns that are no secret
}

// Check says what is wrong with a run's service, as a spec.BadInput. Sweeps is how many
// runs differ from this one only in their concurrency, itself included.
//
// With readsUsers it also reads the users file ahead of its sale, unless a set-up may yet write it.
func Check(run *spec.Run, sweeps int, readsUsers bool) error {
	s, err := compile(run.Service)
	if err != nil {
		return err
	}
	if err := s.checkMentions(run.Rich); err != nil {
		return err
	}

	fresh := s.Setup != "" || s.sends("sale")
	switch {
	case s.anonymous && (run.Rules(run.Jobs[0]).HasLimit() || s.accounts != nil):
		return errNobody
	case run.Hunt > 0 && !fresh:
		return errors.New("a hunt needs a fresh sale each time; give --setup, or put {{sale}} in the request")
	case run.Rounds > 1 && !fresh:
		return spec.Badf("rounds", "needs a fresh sale each time; give --setup, or put {{sale}} in the request")
	case sweeps > 1 && !fresh:
		return errors.New("a sweep needs a fresh sale at each --c; give --setup, or put {{sale}} in the request")
	case readsUsers && s.accounts != nil && s.Setup == "":
		_, err = s.readAccounts(run.Load)
	}
	return err
}

func compile(given *spec.Service) (_ *service, err error) {
	s := &service{Service: given, sites: sitesOf(given)}
	if s.rules, err = reply.ParseRules(reply.Service, given.Replies); err != nil {
		return nil, err
	}
	if s.tls, err = tlsOf(given); err != nil {
		return nil, err
	}
	if s.grantID, err = fieldOf("grant-id", given.GrantID); err != nil {
		return nil, err
	}
	if s.grantedUnits, err = fieldOf("granted-units", given.GrantedUnits); err != nil {
		return nil, err
	}

	if s.unique, err = reply.ParseUnique(given.Unique, reply.Service); err != nil {
		return nil, err
	}
	if s.resolved, err = parseResolve(given.Resolve); err != nil {
		return nil, err
	}

	if given.Race != nil {
		return s, s.compileRace()
	}
	if err := s.compileRequests(); err != nil {
		return nil, err
	}
	if s.logIn, err = s.compileSteps("login", given.Login); err != nil {
		return nil, err
	}
	if s.before, err = s.compileSteps("before", given.Before); err != nil {
		return nil, err
	}
	if s.cancel, err = s.compileCancel(); err != nil {
		return nil, err
	}
	return s, s.resolvePlaceholders()
}

// fieldOf returns nil for an empty text.
func fieldOf(setting, text string) (*reply.Field, error) {
	if text == "" {
		return nil, nil
	}
	field, ok := reply.ParseID(text)
	if !ok {
		return nil, spec.Badf(setting, "has no %q; give json.PATH, header.NAME or body", text)
	}
	return &field, nil
}

// specOf reads all of a request but its URL.
func (s *service) specOf(given spec.Request) (r request.Spec, captures []reply.Capture, err error) {
	r = request.Spec{User: given.User, Compressed: s.Compressed, Form: given.Form, Sign: given.Sign, Sites: s.sites}
	if r.Method, err = request.ParseMethod(given.Method); err != nil {
		return r, nil, spec.Bad("method", err)
	}
	for i, text := range given.Headers {
		header, err := request.ParseHeader(text)
		if err != nil {
			return r, nil, spec.Badf("header", "number %d: %w", i+1, err)
		}
		r.Headers = append(r.Headers, header)
	}
	r.Data = bodyOf(given.Data, r.Headers)

	for _, text := range given.Captures {
		capture, err := reply.ParseCapture(text)
		if err != nil {
			return r, nil, spec.BadInput{Setting: "capture", Err: err}
		}
		capture.Name = request.Name(capture.Name)
		if slices.Contains([]string{"user", "claim", "sale"}, capture.Name) {
			return r, nil, spec.BadInput{Setting: "capture", Err: fmt.Errorf("{{%s}} is seckill's own; give the capture another name", capture.Name)}
		}
		captures = append(captures, capture)
	}
	return r, captures, nil
}

func (s *service) compileSteps(setting string, given []spec.Step) (steps []step, _ error) {
	for _, each := range given {
		compiled := step{name: each.Name, setting: setting, line: each.Line}
		if err := s.compileStep(&compiled, each); err != nil {
			return nil, compiled.bad(errors.New(strings.TrimPrefix(err.Error(), "--")))
		}
		steps = append(steps, compiled)
	}
	return steps, nil
}

func (s *service) compileStep(into *step, given spec.Step) error {
	r, captures, err := s.specOf(given.Request)
	if err != nil {
		return err
	}
	r.URL, into.captures = given.URL, captures
	if into.request, err = templateOf(r); err != nil {
		return err
	}

	for _, text := range given.Done {
		condition, err := reply.ParseCondition(text, reply.Service)
		if err != nil {
			return fmt.Errorf("done %q: %w", text, err)
		}
		into.done = append(into.done, condition)
	}
	return nil
}

func templateOf(r request.Spec) (*request.Template, error) {
	template, err := request.New(r)
	if err != nil {
		return nil, spec.Bad("url", err)
	}
	if err := template.CheckSignature(); err != nil {
		return nil, spec.BadInput{Setting: "sign", Err: err}
	}
	return template, nil
}

var resolveSyntax = regexp.MustCompile(`^\+?([^:\s]+):(\d{1,5}):\[?([^],\s]+)\]?(,.*)?$`)

// parseResolve reads curl's host:port:address. Of several addresses it takes the first.
func parseResolve(texts []string) (map[string]string, error) {
	resolved := map[string]string{}
	for _, text := range texts {
		parts := resolveSyntax.FindStringSubmatch(strings.TrimSpace(text))
		if parts == nil || net.ParseIP(parts[3]) == nil {
			return nil, spec.Badf("resolve", "is %.80q; write a host, its port and an IP address, as in shop.test:443:127.0.0.1", text)
		}
		resolved[net.JoinHostPort(strings.ToLower(parts[1]), parts[2])] = net.JoinHostPort(parts[3], parts[2])
	}
	return resolved, nil
}

// addressOf is what to dial for an origin.
func (s *service) addressOf(origin request.Origin) string {
	return cmp.Or(s.resolved[strings.ToLower(origin.Addr())], s.resolved["*:"+origin.Port], origin.Addr())
}

func (s *service) compileRequests() error {
	claim, captures, err := s.specOf(s.Request)
	if err != nil {
		return err
	}
	s.captures = captures

	for _, claim.URL = range s.URLs {
		template, err := templateOf(claim)
		if err != nil {
			return err
		}
		s.requests = append(s.requests, template)
	}
	if s.PollURL == "" {
		return nil
	}
	headers := slices.DeleteFunc(claim.Headers, func(h request.Header) bool { return h.Is("Content-Type") })
	s.poll, err = request.New(request.Spec{
		Method: "GET", URL: s.PollURL, Headers: headers, User: s.User, Compressed: s.Compressed, Follows: s.requests[0],
		Sign: s.Sign, Sites: s.sites,
	})
	return spec.Bad("poll-url", err)
}

// bodyOf joins several parts with &, as curl does. It is nil without any.
func bodyOf(data []spec.Data, headers []request.Header) *string {
	if len(data) == 0 {
		return nil
	}
	var parts []string
	for _, part := range data {
		text := string(part.Text)
		if part.FromFile {
			text = request.FileData(text, headers)
		}
		parts = append(parts, text)
	}
	return new(strings.Join(parts, "&"))
}
