package lua

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"seckill/internal/redact"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/sys/console"
	"seckill/internal/target"
	"seckill/internal/target/builtin"
	"seckill/internal/target/hook"
	"seckill/internal/target/reply"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
	"seckill/scenarios/redissale"
)

// Open is the target.Opener of a run with a script.
func Open(run *spec.Run, load store.Load, out console.Console) (*target.Target, error) {
	find, err := Finder(run, out)
	if err != nil {
		return nil, err
	}
	return find.OpenExtended(extend, run, load, out), nil
}

// extend is the builtin.Extension of a script, whose replies are worth showing.
func extend(session *target.Session, claimer, admin scenarios.Strategy) {
	claims, s := claimer.(*script), admin.(*script)
	session.Claim, session.Trace = claims.Answer, claims.Trace
	session.Setup = s.Setup // it may run a command of the user's, which an interruption must end
	session.Inspect, session.MayWriteLate = s.Inspect, s.Commands.Audit != "" || s.Invariants != nil
	session.AuditIsCommand = s.Commands.Audit != ""

	watchServer := session.Watch
	session.Watch = func(ctx context.Context) func(context.Context) target.Disturbance {
		ofServer := watchServer(ctx)
		return func(ctx context.Context) target.Disturbance { return ofServer(ctx).Or(s.departure()) }
	}
}

// Finder presents a run's script as a strategy.
func Finder(run *spec.Run, out console.Console) (builtin.Finder, error) {
	parsed, err := parse(run.Script)
	if err != nil {
		return nil, err
	}
	return func(job spec.Job) (catalogue.Entry, bool) {
		return catalogue.Entry{
			Scenario: job.Scenario, Backend: job.Backend, Name: job.Strategy,
			Join: func(clients catalogue.Clients, sale scenarios.Sale) scenarios.Strategy {
				s := join(run, clients[job.Backend], sale)
				s.settings, s.out = parsed, out
				return s
			},
		}, true
	}, nil
}

type script struct {
	*spec.Script
	settings
	sale   scenarios.Sale
	out    console.Console
	shell  hook.Command // all but its line
	reader hook.Reader
	show   func(target.Exchange) // nil unless the sale is traced

	run   store.Script
	redis store.Commands
	rules spec.Rules

	prefix, stock, holders string

	trial  trial
	misuse string // of the two keys, as the audit found it
}

func join(run *spec.Run, client store.Client, sale scenarios.Sale) *script {
	prefix := redissale.Prefix(sale)
	return &script{
		Script: run.Script, sale: sale, run: client.Commands.Script(run.Script.Source), redis: client.Commands,
		rules: run.Rules(run.Jobs[0]), prefix: prefix, stock: prefix + "stock", holders: prefix + "holders",
		reader: hook.Reader{Load: run.Load, IsUser: plannedUser.MatchString},
		shell: hook.Command{
			Limit: max(time.Minute, run.Timeout), Env: append(hook.Variables(run.Rich), "SECKILL_REDIS="+client.Address),
		},
	}
}

func (s *script) command(line string) hook.Command {
	command := s.shell
	command.Line = line
	return command
}

// Setup loads the script, makes the sale afresh, and tries the script once in a way that leaves no trace.
func (s *script) Setup(ctx context.Context) error {
	_, err := s.redis.Do(ctx, "script", "load", s.Source)
	if err != nil && strings.Contains(err.Error(), "Error compiling") {
		return spec.Bad("lua", err)
	}
	if err != nil {
		return err
	}

	steps := []func(context.Context) error{s.reset, s.try, s.reset, s.runSetup}
	if s.HasOwnLayout() { // only the command knows the keys, and the trial writes none
		steps = []func(context.Context) error{s.runSetup, s.try}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if s.trial.usesOwnKeys {
		s.out.Note("the script has keys of its own; seckill removes only those under its prefix, seckill:{SALE}:")
	}
	return nil
}

func (s *script) runSetup(ctx context.Context) error {
	if s.Commands.Setup == "" {
		return nil
	}
	return s.command(s.Commands.Setup).Run(ctx, s.sale)
}

var ttl = strconv.Itoa(int(scenarios.SaleTTL.Seconds()))

func (s *script) reset(ctx context.Context) error {
	if err := s.Remove(ctx); err != nil {
		return err
	}
	_, err := s.redis.Do(ctx, "set", s.stock, strconv.FormatInt(s.rules.Stock, 10), "ex", ttl)
	return err
}

func (s *script) Inspect(ctx context.Context) (target.Inspection, error) {
	return s.shell.Inspect(ctx, s.sale, s.Invariants)
}

func (s *script) Trace(show func(target.Exchange)) { s.show = show }

// Claim runs the script.
func (s *script) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	answer, err := s.Answer(ctx, c)
	return answer.Outcome, err
}

// Answer is Claim with the script's reply. Redis does not undo a script that
// ends in an error, so that is unknown unless a condition describes it.
func (s *script) Answer(ctx context.Context, c scenarios.Claim) (load.Answer, error) {
	keys, args := s.arguments(c)
	returned, err := s.run(ctx, keys, args...)
	answer, met, err := s.read(returned, err)
	if s.show != nil {
		shown := target.Exchange{Name: "claim", Request: fmt.Sprintf("KEYS %q\nARGV %q", keys, args), Met: met}
		if answer.Reply != nil {
			shown.Reply = answer.Reply.Text
		}
		s.show(shown)
	}
	return answer, err
}

// read also reports whether the reply met one of the user's conditions.
func (s *script) read(returned store.Reply, err error) (_ load.Answer, met bool, _ error) {
	text := textOf(returned)
	said, isErrorReply := errors.AsType[store.ErrorReply](err)
	switch {
	case isErrorReply && rejection.MatchString(string(said)):
		return load.Answer{Outcome: scenarios.Failed}, false, err
	case isErrorReply:
		text = strings.TrimPrefix(string(said), "ERR ")
	case err != nil:
		return load.Answer{}, false, err
	}

	reading, _ := s.replies.Read(reply.Reply{Body: []byte(text)}) // only a garbled body is an error
	// A condition such as reply!=ok is about what the script returns, not about its crashes.
	if isErrorReply && (!reading.Given || crashed.MatchString(text) && !reading.Named) {
		return load.Answer{}, false, err
	}
	answer := s.replies.Answer(reply.Reply{Body: []byte(text)}, reading, redact.Excerpt)
	if answer.Outcome == scenarios.Granted {
		answer.Unique = s.unique.In(reply.Reply{Body: []byte(text)})
	}
	return answer, reading.Given, nil
}

// crashed matches an error that was raised, where Redis or miniredis adds its place in the script.
var crashed = regexp.MustCompile(`user_script|<string>:\d|^NOPERM|^NOSCRIPT`)

// rejection matches the errors with which Redis turns a script or its first write
// down. Before Redis 7 they come after the place in the script.
var rejection = regexp.MustCompile(`(^|: -)(OOM command|READONLY You|LOADING \w+ is|BUSY \w+ is|MISCONF |NOAUTH |` +
	`NOREPLICAS |MASTERDOWN |CLUSTERDOWN |TRYAGAIN Multiple|(MOVED|ASK) \d+ |ERR max number of clients)`)

// textOf spells a table as JSON, so that conditions can look into it.
func textOf(r store.Reply) string {
	switch r.Kind {
	case store.Nil:
		return "nil"
	case store.List:
		return string(appendJSON(nil, r))
	default:
		return r.Text
	}
}

func appendJSON(text []byte, r store.Reply) []byte {
	switch r.Kind {
	case store.Nil:
		return append(text, "null"...)
	case store.Number:
		return append(text, r.Text...)
	case store.String:
		return gjson.AppendJSONString(text, r.Text)
	default:
		text = append(text, '[')
		for i, item := range r.Items {
			if i > 0 {
				text = append(text, ',')
			}
			text = appendJSON(text, item)
		}
		return append(text, ']')
	}
}
