package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"seckill/internal/spec"
	"seckill/internal/sys/textfile"
)

const mostSteps = 50

// configValue is the pflag.Value of a setting that no flag can set.
type configValue[T any] struct{ value T }

func (*configValue[T]) String() string   { return "" }
func (*configValue[T]) Type() string     { return "steps" }
func (*configValue[T]) Set(string) error { return errors.New("steps can only be given in a --config") }

// configOnly is the kind of setting that holds steps.
func configOnly[T any](r row, read func(f *file, name string, node *yaml.Node) (T, error)) setting[T] {
	r.declare = func(flags *pflag.FlagSet, _ bool) { flags.VarPF(new(configValue[T]), r.name, "", r.help).Hidden = true }
	r.structured = func(f *file, node *yaml.Node, into pflag.Value) (err error) {
		into.(*configValue[T]).value, err = read(f, r.name, node)
		return err
	}
	return add(&r, func(f *pflag.Flag) T { return f.Value.(*configValue[T]).value })
}

func (f *file) readSteps(list string, node *yaml.Node) (steps []spec.Step, _ error) {
	nodes := node.Content
	if node.Kind == yaml.MappingNode { // a single step, without its dash
		nodes = []*yaml.Node{node}
	} else if node.Kind != yaml.SequenceNode || len(nodes) > mostSteps {
		return nil, fmt.Errorf("%s: %s must be a list of up to %d steps, each beginning with '- url:'", f.at(node.Line), list, mostSteps)
	}

	for i, item := range nodes {
		step, _, err := f.readStep(fmt.Sprint(list, " ", i+1), item)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// stepKeys names the settings that a step has too.
var stepKeys = []string{"url", "method", "header", "data", "data-raw", "cookie", "user", "capture"}

// readStep reads a step as a run's own settings are read. It also returns the values of any other keys that it may have.
func (f *file) readStep(name string, node *yaml.Node, others ...string) (spec.Step, layer, error) {
	step := spec.Step{Name: name, Line: node.Line}
	given, err := f.readLayer(node, slices.Concat(stepKeys, others))
	if err != nil {
		return step, given, err
	}

	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	for _, key := range stepKeys {
		r := rowNamed(key)
		r.declare(flags, false)
		e, has := given.settings[key]
		if !has {
			continue
		}
		if err := f.set(flags, r, e.value); err != nil {
			return step, given, fmt.Errorf("%s: %s %w", f.at(e.line), key, err)
		}
		if err := r.check(flags.Lookup(key)); err != nil {
			return step, given, fmt.Errorf("%s: %s", f.at(e.line), strings.TrimPrefix(err.Error(), "--"))
		}
	}

	all := items(flags.Lookup("url"))
	if len(all) != 1 {
		return step, given, fmt.Errorf("%s: step %s needs one url", f.at(step.Line), name)
	}
	step.URL = all[0]
	if step.Request, err = (&Options{flags: flags}).request(); err != nil {
		return step, given, fmt.Errorf("%s: step %s: %w", f.at(step.Line), name, err)
	}
	return step, given, nil
}

// request reads the settings that the claim and a step have in common.
func (o *Options) request() (spec.Request, error) {
	r := spec.Request{Method: method.in(o), User: basicUser.in(o), Headers: headers.in(o), Captures: captures.in(o)}
	for _, cookie := range cookies.in(o) {
		r.Headers = append(r.Headers, "Cookie: "+cookie)
	}

	for _, part := range data.in(o) {
		path, isFile := data.inputFile(part)
		if isFile {
			var err error
			if part, err = textfile.Read(path, largestFile); err != nil {
				return r, spec.Bad(data.name, err)
			}
		}
		r.Data = append(r.Data, spec.Data{Text: part, FromFile: isFile})
	}
	for _, part := range rawData.in(o) {
		r.Data = append(r.Data, spec.Data{Text: part})
	}
	return r, nil
}
