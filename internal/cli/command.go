package cli

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// command is the command line that repeats the run. A value that may hold a
// secret gives way to a variable, and if that is unset the command fails at once.
func (o *Options) command(s *Suite) string {
	words := []string{"seckill", "run"}
	switch {
	case o.sweep:
		words[1] = "sweep"
	case o.race != nil:
		words = o.raceWords()
	case o.hunt != nil:
		words = []string{"seckill", "hunt", "--for=" + o.hunt.String()}
	}
	words = append(words, o.spell(s, func(*row) bool { return true })...)
	return strings.Join(append(words, fmt.Sprintf("--seed=%d", s.Seed)), " ")
}

// spell returns the wanted ones of the settings that were typed, or came from the environment.
func (o *Options) spell(s *Suite, wanted func(*row) bool) (words []string) {
	for _, r := range table {
		switch {
		case r.unrepeated || !wanted(r):
		case o.has(r):
			words = append(words, r.words(o.flags.Lookup(r.name))...)
		case inEnvironment(r) && slices.ContainsFunc(s.Runs, r.bearsOn):
			words = append(words, fmt.Sprintf(`--%s="$%s"`, r.name, r.variable()))
		}
	}
	return words
}

// bearsOn reports whether a server's address is of use to a run.
func (r *row) bearsOn(run *spec.Run) bool {
	switch r.scope {
	case builtIn:
		return run.Service == nil && run.Script == nil
	case onStores:
		return run.Service == nil
	case withPods:
		server := scenarios.Backend(strings.TrimPrefix(r.name, "worker-"))
		return run.Fleet != nil && run.Fleet.Cluster != nil && (r == podRendezvous.row || run.Servers[server] != "")
	default:
		return run.Fleet != nil
	}
}

// words spells each occurrence of a flag that was typed.
func (r *row) words(f *pflag.Flag) (words []string) {
	name := r.name
	if longName(nil, r.short) == pflag.NormalizedName(r.name) {
		name = r.short
	}

	values := occurrences(f)
	for i, value := range values {
		source := r.variable()
		if len(values) > 1 {
			source += fmt.Sprintf("_%d", i+1)
		}
		if r.path == pathAfterAt { // empty data is no error, so the shell must object
			source = "{" + source + ":?}"
		}

		switch {
		case f.NoOptDefVal == value && value != "":
			words = append(words, "--"+name)
		case r.secret != nil && r.secret(value):
			words = append(words, fmt.Sprintf(`--%s="$%s"`, name, source))
		default:
			words = append(words, "--"+name+"="+shellescape.Quote(value))
		}
	}
	return words
}
