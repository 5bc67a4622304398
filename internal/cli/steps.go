package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"seckill/internal/spec"
)

const mostSteps = 50

// configValue is the pflag.Value of a setting that no flag can set.
type configValue[T any] struct{ value T }

func (*configValue[T]) String() string   { return "" }
func (*configValue[T]) Type() string     { return "steps" }
func (*configValue[T]) Set(string) error { return errors.New("it can only be given in a --config") }

// configOnly is the kind of setting that has a key and no flag.
func configOnly[T any](r row, read func(f *file, r *row, node *yaml.Node) (T, error)) setting[T] {
	r.declare = func(flags *pflag.FlagSet, _ bool) { flags.VarPF(new(configValue[T]), r.name, "", r.help).Hidden = true }
	r.structured = func(f *file, node *yaml.Node, into pflag.Value) (err error) {
		into.(*configValue[T]).value, err = read(f, &r, node)
		return err
	}
	return add(&r, func(f *pflag.Flag) T { return f.Value.(*configValue[T]).value })
}

// textKey is a key with one text. If there are choices, it must be one of them.
func textKey(r row, choices ...string) setting[string] {
	return configOnly(r, func(f *file, r *row, node *yaml.Node) (string, error) { return f.readText(r, r.name, node, choices) })
}

func (f *file) readText(r *row, key string, node *yaml.Node, choices []string) (string, error) {
	flags := pflag.NewFlagSet(key, pflag.ContinueOnError)
	text := flags.String(r.name, "", "")
	if err := f.set(flags, r, node); err != nil {
		return "", fmt.Errorf("%s: %s %w", f.at(node.Line), key, err)
	}
	if choices == nil {
		return *text, nil
	}
	chosen, err := Pick(key, *text, choices...)
	if err != nil {
		return "", fmt.Errorf("%s: %s", f.at(node.Line), strings.TrimPrefix(err.Error(), "--"))
	}
	return chosen, nil
}

func (f *file) readSteps(r *row, node *yaml.Node) (steps []spec.Step, _ error) {
	list := r.name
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
var stepKeys = []string{"url", "method", "header", "data", "data-raw", "data-binary", "data-ascii", "form", "cookie", "user", "sign", "capture"}

// readStep reads a step as a run's own settings are read. It also returns the values of any other keys that it may have.
func (f *file) readStep(name string, node *yaml.Node, others ...string) (spec.Step, layer, error) {
	step := spec.Step{Name: name, Line: node.Line}
	given, err := f.readLayer(node, slices.Concat(stepKeys, []string{"done"}, others))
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
		if err := f.give(flags, r, e); err != nil {
			return step, given, err
		}
		if r.check == nil {
			continue
		}
		if err := r.check(flags.Lookup(key)); err != nil {
			return step, given, fmt.Errorf("%s: %s", f.at(e.line), strings.TrimPrefix(err.Error(), "--"))
		}
	}

	done := flags.StringArray("done", nil, "")
	if e, has := given.settings["done"]; has {
		if err := f.give(flags, &row{name: "done"}, e); err != nil {
			return step, given, err
		}
		step.Done = *done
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
