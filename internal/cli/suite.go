package cli

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"seckill/internal/advice"
	"seckill/internal/metrics"
	"seckill/internal/redact"
	"seckill/internal/spec"
)

// Suite is one `seckill run` or `seckill sweep`.
type Suite struct {
	spec.Suite
	Output

	Baseline *metrics.Baseline // nil without one
	Strict   bool
	DryRun   bool
	Command  string // repeats it
	Hunt     advice.Hunt
	Explain  string // shows how its service breaks; may be empty

	// Notes are for stderr, before the run.
	Notes []string
}

// Resolve checks the options and the config that they name, and fills in what
// follows from them.
func (o *Options) Resolve() (_ *Suite, err error) {
	f := noFile()
	if o.has(config.row) {
		if f, err = openFile(config.in(o)); err != nil {
			return nil, err
		}
	}

	s, err := o.resolveSuite(f)
	if err != nil {
		return nil, errors.New(redact.Values(err.Error(), slices.Collect(maps.Values(f.expanded))...))
	}
	s.Command = o.command(s)
	if o.race == nil {
		s.Hunt, s.Explain = o.huntFor(s), o.suggestExplain(s)
	}
	s.Notes = append(slices.Sorted(maps.Keys(f.notes)), o.replacedFiles(f)...)
	return s, nil
}

func (o *Options) resolveSuite(f *file) (*Suite, error) {
	s := &Suite{}
	var all []*Options
	for i, own := range f.runs {
		layered, err := o.over(f, own)
		if err != nil {
			return nil, err
		}
		runs, err := layered.resolveRuns()
		if err != nil {
			return nil, layered.blame(err)
		}
		name, err := f.nameOf(i, s.Runs)
		if err != nil {
			return nil, err
		}

		for _, r := range runs {
			r.Name = name
		}
		s.Runs, all = append(s.Runs, runs...), append(all, layered)
	}

	first := all[0] // the top-level settings are the same in each
	for _, name := range slices.Sorted(maps.Keys(first.unused)) {
		if !slices.ContainsFunc(all, func(other *Options) bool { return other.unused[name] == nil }) {
			return nil, first.blame(first.unused[name])
		}
	}

	inputs := []string{config.in(o)}
	for _, each := range all {
		inputs = append(inputs, each.inputFiles()...)
	}
	return s, first.blame(first.resolveTopLevel(s, inputs))
}

func (o *Options) resolveTopLevel(s *Suite, inputs []string) (err error) {
	s.Strict, s.DryRun, s.Seed = strict.in(o), dryRun.in(o), seed.in(o)
	if !o.has(seed.row) {
		s.Seed = rand.Int64N(10_000)
	}
	if err := o.resolveBaseline(s); err != nil {
		return err
	}
	if s.Output, err = o.Output(inputs...); err != nil {
		return err
	}
	return o.resolveHistory(s)
}

// inputFiles returns the files that the settings name.
func (o *Options) inputFiles() (paths []string) {
	for _, r := range table {
		for _, value := range occurrences(o.flags.Lookup(r.name)) {
			if path, is := r.inputFile(value); is {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// nameOf numbers a run that has no name, unless it is the only one.
func (f *file) nameOf(i int, earlier []*spec.Run) (name string, err error) {
	line := f.runs[i].line
	if s, ok := f.runs[i].settings["name"]; ok {
		if name, err = f.expand(&row{name: "name"}, s.value.Value); err != nil {
			return "", fmt.Errorf("%s: name %w", f.at(s.line), err)
		}
		if name, line = strings.TrimSpace(redact.Printable(name)), s.line; name == "" || len(name) > 100 {
			return "", fmt.Errorf("%s: name must be text of 1 to 100 bytes", f.at(line))
		}
	} else if len(f.runs) > 1 {
		name = fmt.Sprint("run-", i+1)
	}
	if slices.ContainsFunc(earlier, func(r *spec.Run) bool { return r.Name == name }) {
		return "", fmt.Errorf("%s: two runs are named %s", f.at(line), name)
	}
	return name, nil
}
