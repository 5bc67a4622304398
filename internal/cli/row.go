package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"seckill/internal/spec"
	"seckill/report"
)

// row is one setting. Its flag, its key in a config, its place in the help, its masking,
// its part in a baseline and its part in the repeat command all follow from this.
type row struct {
	name, short string
	help        string // a `word` in it names the value
	group       group
	common      bool // the help lists it first

	scope    scope
	topLevel bool     // it bears on the one report, so a single run of a config cannot have it
	needs    []string // settings that must be given with it
	rivals   []string // settings that take its place, if they are set in a higher layer

	fromEnv bool                    // it may come from a SECKILL_ variable
	secret  func(value string) bool // nil if no value can be one
	path    pathKind
	command bool // it is for the shell, which expands its ${VAR}s
	mapping bool // a config may give it as Name: value pairs
	whole   bool // a config gives one value, though the flag is repeatable
	exact   bool // it keeps the spaces and line breaks at its ends

	unrepeated bool                         // the repeat command leaves it out
	compared   func(report.Settings) string // its value, if a baseline must have the same
	offers     []string                     // for the shell to complete

	// These come from its kind.
	declare func(flags *pflag.FlagSet, sweep bool)
	// structured reads a value that only a config can give. It is nil for a flag.
	structured func(f *file, node *yaml.Node, into pflag.Value) error
	check      func(*pflag.Flag) error // of a value that was given; may be nil
}

// pathKind says whether a value names an input file.
type pathKind int

const (
	noPath      pathKind = iota
	inputPath            // it does
	pathAfterAt          // it does if it begins with @
	pathInField          // it is a field of a form, which may name one
)

// table is every setting, in the order of their declarations.
var table []*row

// rowNamed takes the name of a setting that exists.
func rowNamed(name string) *row {
	return table[slices.IndexFunc(table, func(r *row) bool { return r.name == name })]
}

// bad blames the setting, in a sentence that begins with its name.
func (r *row) bad(format string, args ...any) error { return spec.Badf(r.name, format, args...) }

func (r *row) variable() string {
	return "SECKILL_" + strings.ToUpper(strings.ReplaceAll(r.name, "-", "_"))
}

func (r *row) trim(value string) string {
	if r.exact {
		return value
	}
	return strings.TrimSpace(value)
}

// inputFile returns the file that a value names, if it names one.
func (r *row) inputFile(value string) (path string, is bool) {
	if r.path == pathAfterAt {
		return strings.CutPrefix(value, "@")
	}
	return value, r.path == inputPath
}

// setting is a row, with the way to read its value.
type setting[T any] struct {
	*row
	read func(*pflag.Flag) T
}

// in returns the setting's value, or its default. Options.check has accepted it.
func (s setting[T]) in(o *Options) T { return s.read(o.flags.Lookup(s.name)) }

func add[T any](r *row, read func(*pflag.Flag) T) setting[T] {
	if r.fromEnv {
		r.help += "; also " + r.variable()
	}
	table = append(table, r)
	return setting[T]{r, read}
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
