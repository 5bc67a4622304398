// Package cli turns flags, variables and configs into a spec that is known to be
// possible. Nothing is started or sent before it has had its say. Its settings are
// one table, in settings.go.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/redact"
	"seckill/internal/spec"
)

// Options is some of the table's settings, as they were given.
type Options struct {
	flags        *pflag.FlagSet
	sweep, probe bool
	hunt         *time.Duration // nil unless it is one
	race         *time.Duration // likewise

	// These are set in the options of one run.
	file   *file
	own    layer
	lines  map[string]int   // of the settings that the config gave
	unused map[string]error // shared settings that this run has no use for
}

// Bind declares the flags of `seckill run`.
func Bind(flags *pflag.FlagSet) *Options { return bind(flags, false, table...) }

// BindSweep is Bind for `seckill sweep`, where the concurrency is a list.
func BindSweep(flags *pflag.FlagSet) *Options { return bind(flags, true, table...) }

func bind(flags *pflag.FlagSet, sweep bool, rows ...*row) *Options {
	flags.SortFlags = false
	flags.SetNormalizeFunc(longName)
	for _, r := range rows {
		r.declare(flags, sweep)
	}
	return &Options{flags: flags, sweep: sweep, file: noFile()}
}

func longName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	switch name {
	case "c":
		return "concurrency"
	case "n":
		return "claims"
	}
	return pflag.NormalizedName(name)
}

var looksLikeURL = regexp.MustCompile(`(?i)^(https?://|[\w.-]+:\d+(/|$))`)

// TakeURLs reads a command's arguments, which are URLs as in curl.
func (o *Options) TakeURLs(args []string) error {
	for _, arg := range args {
		if !looksLikeURL.MatchString(arg) {
			return fmt.Errorf("%q is neither a flag nor an http:// or https:// URL", redact.Secrets(arg))
		}
		if err := o.flags.Set(urls.name, arg); err != nil {
			return err
		}
	}
	return nil
}

// has reports whether a setting was typed, or is in the config.
func (o *Options) has(r *row) bool { return o.flags.Changed(r.name) }

// over returns one run's options: what was typed, over the environment, over the
// run's own settings, over the shared ones.
func (o *Options) over(f *file, own layer) (*Options, error) {
	run := bind(pflag.NewFlagSet("run", pflag.ContinueOnError), o.sweep, table...)
	run.probe, run.hunt, run.race = o.probe, o.hunt, o.race
	run.file, run.own, run.lines, run.unused = f, own, map[string]int{}, map[string]error{}

	for _, r := range table {
		flag := run.flags.Lookup(r.name)
		if o.hunt != nil && r.isNotForHunt() { // a config may have it for the sake of 'seckill run'
			if o.has(r) {
				return nil, r.bad("does not go with a hunt, which shapes its own sales in one process")
			}
			continue
		}
		if o.has(r) {
			if err := copyFlag(o.flags.Lookup(r.name), flag); err != nil {
				return nil, err
			}
			continue
		}

		entry, inFile := f.lookUp(r, own)
		if !inFile || inEnvironment(r) || slices.ContainsFunc(r.rivals, o.flags.Changed) {
			continue
		}
		run.lines[r.name] = entry.line
		if err := f.give(run.flags, r, entry); err != nil {
			return nil, err
		}
	}
	return run, nil
}

func inEnvironment(r *row) bool {
	_, set := os.LookupEnv(r.variable())
	return set && r.fromEnv
}

func copyFlag(from, to *pflag.Flag) error {
	to.Changed = true
	if several, ok := from.Value.(pflag.SliceValue); ok {
		return to.Value.(pflag.SliceValue).Replace(several.GetSlice())
	}
	return to.Value.Set(from.Value.String())
}

// blame adds the line of the setting that an error is about, or else the run's.
func (o *Options) blame(err error) error {
	if err == nil || o.file.name == "" {
		return err
	}
	line := o.own.line
	if bad, ok := errors.AsType[spec.BadInput](err); ok && o.flags.Changed(bad.Setting) {
		line = cmp.Or(bad.Line, o.lines[bad.Setting])
	}
	if line == 0 { // it was typed
		return err
	}
	return fmt.Errorf("%s: %w", o.file.at(line), err)
}
