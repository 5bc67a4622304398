package config

import (
	"fmt"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/pflag"

	"seckill/internal/redact"
)

// command is the command line that repeats the run. A URL that may hold a secret
// gives way to its variable, and if that is unset the command fails at once.
func (o *Options) command(seed int64) string {
	words := []string{"seckill", "run"}
	o.flags.VisitAll(func(f *pflag.Flag) {
		name, value := f.Name, f.Value.String()
		isURL := name == "redis" || name == "mongo"
		fromEnv := isURL && !f.Changed && os.Getenv(variable(name)) != ""
		if values, ok := f.Value.(pflag.SliceValue); ok {
			value = strings.Join(values.GetSlice(), ",")
		}
		if f.Shorthand != "" {
			name = f.Shorthand
		}
		switch {
		case fromEnv || isURL && redact.HasSecret(value):
			words = append(words, fmt.Sprintf(`--%s="$%s"`, name, variable(name)))
		case !f.Changed || name == "seed" || name == "format":
		case f.NoOptDefVal == value && value != "":
			words = append(words, "--"+name)
		default:
			words = append(words, "--"+name+"="+shellescape.Quote(value))
		}
	})
	return strings.Join(append(words, fmt.Sprintf("--seed=%d", seed)), " ")
}
