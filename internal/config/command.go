package config

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"seckill/internal/redact"
	"seckill/internal/request"
	"seckill/scenarios"
)

// command is the command line that repeats the run. A value that may hold a
// secret gives way to a variable, and if that is unset the command fails at once.
func (o *Options) command(s *Suite) string {
	words := []string{"seckill", "run"}
	if o.sweep {
		words[1] = "sweep"
	}
	o.flags.VisitAll(func(f *pflag.Flag) {
		name := f.Name
		if name == "concurrency" || name == "claims" {
			name = f.Shorthand
		}
		fromEnv := inEnvironment(name) && slices.ContainsFunc(s.Runs, func(r *Run) bool { return r.reads(name) })
		if !f.Changed && !fromEnv || slices.Contains([]string{"seed", "format", "out", "history"}, name) || (name == "mongo" || name == "kafka") && o.given("lua") {
			return
		}
		values := occurrences(f)
		for i, value := range values {
			source := variable(name)
			if len(values) > 1 {
				source += fmt.Sprintf("_%d", i+1)
			}
			if name == "data" { // empty data is no error, so the shell must object
				source = "{" + source + ":?}"
			}
			switch {
			case !f.Changed:
				words = append(words, fmt.Sprintf(`--%s="$%s"`, name, source))
			case f.NoOptDefVal == value && value != "":
				words = append(words, "--"+name)
			default:
				words = append(words, word(name, value, source))
			}
		}
	})
	return strings.Join(append(words, fmt.Sprintf("--seed=%d", s.Seed)), " ")
}

// reads reports whether one of the serverFlags bears on the run.
func (r *Run) reads(flag string) bool {
	server, forPods := strings.CutPrefix(flag, "worker-")
	if forPods && (r.Fleet == nil || r.Fleet.Cluster == nil) {
		return false
	}
	if server == "rendezvous" {
		return r.Fleet != nil
	}
	return r.Service == nil && (!forPods || r.Given(scenarios.Backend(server)))
}

// word spells a flag, with the variable source in place of a value that may be secret.
func word(flag, value, source string) string {
	if mayBeSecret(flag, value) {
		return fmt.Sprintf(`--%s="$%s"`, flag, source)
	}
	return "--" + flag + "=" + shellescape.Quote(value)
}

// occurrences returns a value for each time that the flag must be written.
func occurrences(f *pflag.Flag) []string {
	values, several := f.Value.(pflag.SliceValue)
	switch {
	case !several:
		return []string{f.Value.String()}
	case f.Value.Type() == "stringArray":
		return values.GetSlice()
	}
	return []string{strings.Join(values.GetSlice(), ",")}
}

func mayBeSecret(flag, value string) bool {
	switch flag {
	case "header", "setup", "audit": // no pattern finds the password in a command
		return true
	case "redis", "mongo", "rendezvous", "worker-redis", "worker-mongo", "worker-rendezvous":
		return redact.HasSecret(value)
	case "url", "poll-url":
		return strings.Contains(value, "@") || redact.Parameters(request.Literal(value)) != nil
	case "data":
		return redact.Parameters(request.Literal(value)) != nil
	}
	return false
}
