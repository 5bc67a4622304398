package cli

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"seckill/internal/spec"
)

var participantName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]{0,39}$`)

func (f *file) readParticipants(r *row, node *yaml.Node) (all []spec.Action, _ error) {
	key := r.name
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		return nil, fmt.Errorf("%s: %s must name each participant, as in 'pay: {url: ...}'", f.at(node.Line), key)
	}
	if n := len(node.Content) / 2; n > spec.MostParticipants {
		return nil, fmt.Errorf("%s: %s has %d participants, and the limit is %d", f.at(node.Line), key, n, spec.MostParticipants)
	}
	for entry := range slices.Chunk(node.Content, 2) {
		name := entry[0].Value
		isTaken := slices.ContainsFunc(all, func(a spec.Action) bool { return normalKey(a.Name) == normalKey(name) })
		if !participantName.MatchString(name) || isTaken {
			return nil, fmt.Errorf("%s: a participant needs a name of its own, of up to 40 letters, digits, - and _", f.at(entry[0].Line))
		}
		action, err := f.readAction(name, entry[1], "run", "wait")
		if err != nil {
			return nil, err
		}
		all = append(all, action)
	}
	return all, nil
}

func (f *file) readObservers(r *row, node *yaml.Node) (all []spec.Action, _ error) {
	key, nodes := r.name, node.Content
	if isNull(node) {
		return nil, nil
	}
	if node.Kind == yaml.MappingNode { // a single one, without its dash
		nodes = []*yaml.Node{node}
	} else if node.Kind != yaml.SequenceNode || len(nodes) > mostSteps {
		return nil, fmt.Errorf("%s: %s must be a list of up to %d, each beginning with '- url:' or '- run:'", f.at(node.Line), key, mostSteps)
	}
	for i, item := range nodes {
		action, err := f.readAction(fmt.Sprint(key, " ", i+1), item, "run")
		if err != nil {
			return nil, err
		}
		given, _ := f.readLayer(item, slices.Concat(stepKeys, []string{"run", "as"})) // readAction has read it
		if _, hasMethod := given.settings["method"]; !hasMethod && len(action.Data)+len(action.Form) == 0 {
			action.Method = "GET"
		}
		all = append(all, action)
	}
	return all, nil
}

// readAction reads a request, or one of the other kinds, which are named by their keys.
func (f *file) readAction(name string, node *yaml.Node, kinds ...string) (spec.Action, error) {
	others := append([]string{"as"}, kinds...)
	a := spec.Action{Step: spec.Step{Name: name, Line: node.Line}}
	given, err := f.readLayer(node, slices.Concat(stepKeys, others))
	if err != nil {
		return a, err
	}

	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.StringVar(&a.As, "as", "", "")
	flags.StringVar(&a.Run, "run", "", "")
	flags.DurationVar(&a.Wait, "wait", 0, "")
	for _, key := range others {
		e, has := given.settings[key]
		if !has {
			continue
		}
		r := &row{name: key}
		if key == "run" { // its variables are secrets, as those of any command are
			r = &row{name: setup.name, command: true}
			flags.StringVar(&a.Run, setup.name, "", "")
		}
		if err := f.set(flags, r, e.value); err != nil {
			return a, fmt.Errorf("%s: %s %w", f.at(e.line), key, err)
		}
	}
	if strings.EqualFold(a.As, "A") { // the first user
		a.As = ""
	}

	keys := slices.DeleteFunc(slices.Collect(maps.Keys(given.settings)), func(key string) bool { return key == "as" })
	switch {
	case slices.Contains(keys, "capture"):
		return a, fmt.Errorf("%s: %s can capture nothing, since no step follows it; capture in a before step", f.at(a.Line), name)
	case slices.Contains(keys, "url") && !slices.Contains(keys, "run") && !slices.Contains(keys, "wait"):
		a.Step, _, err = f.readStep(name, node, others...)
		return a, err
	case len(keys) != 1 || !slices.Contains(kinds, keys[0]):
		return a, fmt.Errorf("%s: %s needs just one of url, %s", f.at(a.Line), name, list(kinds))
	case keys[0] == "wait" && (a.Wait < time.Millisecond || a.Wait > time.Hour):
		return a, fmt.Errorf("%s: wait is %v; it must be from 1ms to 1h", f.at(a.Line), a.Wait)
	case keys[0] == "run" && a.Run == "":
		return a, fmt.Errorf("%s: run is empty", f.at(a.Line))
	}
	return a, nil
}

// readPairs takes [[pay, cancel], [pay, pay]], or one pair by itself.
func readPairs(f *file, node *yaml.Node, into pflag.Value) error {
	var several [][]string
	var one []string
	if node.Decode(&one) == nil {
		several = [][]string{one}
	} else if node.Decode(&several) != nil {
		several = nil
	}
	if len(several) == 0 {
		return fmt.Errorf("%s: pairs must be a list such as [[pay, cancel], [pay, pay]]", f.at(node.Line))
	}
	for _, names := range several {
		if err := into.Set(strings.Join(names, ",")); err != nil {
			return err
		}
	}
	return nil
}
