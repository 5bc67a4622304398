package lua

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/target/reply"
	"seckill/scenarios"
)

//go:embed trial.lua
var harness string

// shebang is the line of flags that may begin a script, and is no Lua.
var shebang = regexp.MustCompile(`^#!.*`)

// trial is what a script did with the first claim of a fresh sale.
type trial struct {
	reply       string
	usesStock   bool // it read or wrote KEYS[1]
	usesOwnKeys bool // outside the sale's prefix
	wrote       bool
	misled      bool // a write was left out, and its answer made up
}

// try makes a claim that leaves no trace outside the sale's own keys, so that every
// claim which counts is one of the sale's.
func (s *script) try(ctx context.Context) error {
	guarded := strings.NewReplacer(
		"--[[PREFIX]]", s.prefix, "--[[RESETS]]", strconv.FormatBool(!s.HasOwnLayout()),
		"--[[SCRIPT]]", shebang.ReplaceAllString(s.Source, ""),
	).Replace(harness)
	keys, args := s.arguments(s.rules.SampleClaim("1"))
	returned, err := s.redis.Script(guarded)(ctx, keys, args...)
	if err != nil {
		return fmt.Errorf("the script gave no reply to a first claim: %w", err)
	}
	said := returned.Texts()
	s.trial = trial{
		reply: said[0], usesStock: said[1] == "1", usesOwnKeys: said[2] == "1", wrote: said[3] == "1", misled: said[4] == "1",
	}
	return s.checkCodes()
}

// checkCodes catches a script that returns 0 for success, as many do. Read by
// the default codes, it would be accused of everything.
func (s *script) checkCodes() error {
	code, notACode := strconv.Atoi(s.trial.reply)
	reading, _ := s.replies.Read(reply.Reply{Body: []byte(s.trial.reply)})
	if notACode != nil || reading.Given || !reading.Outcome.Decided() || s.rules.Of(s.rules.SampleClaim("").Item).Stock < s.rules.Units().Least {
		return nil //nolint:nilerr // Words say what they mean.
	}

	// The made-up answer of a command such as SETBIT says that the user was there before.
	if s.trial.misled && reading.Outcome == scenarios.AlreadyClaimed {
		return nil
	}

	// On its own keys the sale may be over, so there the code must agree with what the script did.
	shouldGrant := !s.trial.usesOwnKeys && !s.HasOwnLayout() || s.trial.wrote
	if shouldGrant == (reading.Outcome == scenarios.Granted) {
		return nil
	}
	if shouldGrant && !s.trial.wrote && !s.trial.usesStock && s.rules.HasStock() {
		return spec.Bad("lua", fmt.Errorf("the script returned %d to the first claim without looking at KEYS[1], "+
			"so it does not follow the key layout: KEYS[1] is the stock that is left, and KEYS[2] the holders", code))
	}
	when := "to the first claim of a fresh sale"
	if !shouldGrant {
		when = "to a first claim, without writing anything"
	}
	return spec.Bad("lua", fmt.Errorf("the script returned %d %s, and by default that means %s; "+
		"name its codes, as in --granted=0 --sold-out=1 --already-claimed=2", code, when, reading.Outcome))
}

// departure says how the script departs from the key layout, if it does. seckill then does
// not know what stock or holders it had, and can hold only its grants against it.
func (s *script) departure() target.Disturbance {
	departure := s.misuse
	stockFromArgument := strings.Contains(s.Source, "ARGV[3]") && !s.trial.usesOwnKeys
	if departure == "" && s.rules.HasStock() && !s.trial.usesStock && !stockFromArgument {
		departure = "it never touches KEYS[1]"
	}
	if departure == "" || s.HasOwnLayout() || s.Commands.Setup != "" {
		return target.Disturbance{}
	}
	return target.Disturbance{
		Cause: "the script does not follow the key layout: " + departure +
			"; KEYS[1] is the stock that is left and KEYS[2] the holders, unless --lua-key, --lua-arg and --setup give another",
		Rules: []scenarios.Rule{scenarios.Undersells, scenarios.FalseRefusals, scenarios.LostGrants, scenarios.PhantomGrants},
	}
}
