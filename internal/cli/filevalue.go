package cli

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

// give is set for a setting of any kind. Its errors have the line.
func (f *file) give(flags *pflag.FlagSet, r *row, e entry) error {
	if r.structured != nil {
		flag := flags.Lookup(r.name)
		flag.Changed = true
		return r.structured(f, e.value, flag.Value)
	}
	if err := f.set(flags, r, e.value); err != nil {
		return fmt.Errorf("%s: %s %w", f.at(e.line), r.name, err)
	}
	return nil
}

// set gives a flag a config's value, as if it had been typed.
func (f *file) set(flags *pflag.FlagSet, r *row, value *yaml.Node) error {
	flag := flags.Lookup(r.name)
	texts, err := f.textsOf(r, flag, value)
	if err != nil {
		return err
	}
	if several, ok := flag.Value.(pflag.SliceValue); ok && len(texts) == 0 { // an empty list
		flag.Changed = flag.DefValue != "[]"
		return several.Replace(nil)
	}
	for _, text := range texts {
		if text, err = f.fill(r, text); err != nil {
			return err
		}
		if word, ok := truths[strings.ToLower(text)]; ok && flag.Value.Type() == "bool" {
			text = word
		}
		err := flags.Set(flag.Name, text)
		if err != nil && flag.Value.Type() == "stock" && strings.ContainsAny(text, "=:") {
			return fmt.Errorf("is wrong: %w", errors.Unwrap(err))
		}
		if err != nil {
			return fmt.Errorf("must be %s, and is %q", kinds[flag.Value.Type()], text)
		}
	}
	return nil
}

// fill expands a text's variables, and finds the file that it names.
func (f *file) fill(r *row, text string) (string, error) {
	if r.path == pathInField {
		return f.fillField(r, text)
	}
	text, err := f.expand(r, text)
	if err != nil {
		return "", err
	}
	return f.locate(r, text)
}

var (
	truths = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}
	kinds  = map[string]string{
		"N": "a whole number in plain digits", "stock": "a whole number in plain digits",
		"bool": "true or false", "duration": "a time with its unit, such as 5s", "stringSlice": "a list of names",
	}
)

// textsOf returns a text for each time that the flag would be typed.
func (f *file) textsOf(r *row, flag *pflag.Flag, value *yaml.Node) (texts []string, err error) {
	items := []*yaml.Node{value}
	if _, takesList := flag.Value.(pflag.SliceValue); takesList && value.Kind == yaml.SequenceNode && !r.whole {
		items = value.Content
	}
	for _, item := range items {
		switch item = resolved(item); {
		case isNull(item):
			return nil, errors.New("has no value")
		case item.Kind == yaml.ScalarNode:
			if err := f.admit(item); err != nil {
				return nil, err
			}
			texts = append(texts, r.trim(item.Value))
		case item.Kind == yaml.MappingNode && r.mapping: // what YAML makes of Name: value
			for pair := range slices.Chunk(item.Content, 2) {
				if text := resolved(pair[1]); text.Kind != yaml.ScalarNode || isNull(text) {
					return nil, errors.New("must have text after each name; quote a value that begins with { or [")
				}
				if err := f.admit(pair[0], resolved(pair[1])); err != nil {
					return nil, err
				}
				texts = append(texts, pair[0].Value+": "+resolved(pair[1]).Value)
			}
		case item == value && item.Kind == yaml.SequenceNode && !r.whole:
			return nil, errors.New("takes one value, not a list; for several, list them under runs")
		default:
			return nil, errors.New("must be a plain value; quote text that begins with { or [, or has a colon and a space")
		}
	}
	return texts, nil
}

// admit checks texts before a run uses them.
func (f *file) admit(texts ...*yaml.Node) error {
	for _, text := range texts {
		if err := f.spend(text); err != nil {
			return err
		}
		if err := f.checkPasted(text); err != nil {
			return err
		}
	}
	return nil
}

var reference = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)

// expand fills in each ${VAR} and ${VAR|urlencode}. In a command that is left to the shell, where the
// value stays text; here it is only required to be set.
func (f *file) expand(r *row, text string) (_ string, err error) {
	text = reference.ReplaceAllStringFunc(text, func(written string) string {
		name, closed := strings.CutSuffix(written[2:], "}")
		name, encoded := strings.CutSuffix(name, "|urlencode")
		value := os.Getenv(name)
		switch {
		case written == "$${":
			return "${"
		case r.command && (name == "SECKILL_SALE" || name == "SECKILL_STOCK"):
		case strings.Contains(name, "|"):
			err = errors.New("has a variable with an unknown filter; the only one is urlencode, as in ${NAME|urlencode}")
		case !closed || strings.ContainsAny(name, ":-# ") || encoded && r.command:
			err = errors.New("has a ${ that is not a plain ${NAME}; write $${ to keep it as it is")
		case value == "":
			err = fmt.Errorf("needs %s, which is not set or is empty", "${"+name+"}")
		default:
			f.expanded[r.name] = append(f.expanded[r.name], value)
			if encoded {
				return url.QueryEscape(value)
			}
			if !r.command {
				return value
			}
		}
		return written
	})
	return text, err
}

// locate finds an input file beside the config, or else leaves it to the
// current folder, where a --setup would write it.
func (f *file) locate(r *row, text string) (string, error) {
	path, isInput := r.inputFile(text)
	if !isInput || f.dir == "" || path == "" || filepath.IsAbs(path) {
		return text, nil
	}
	beside := filepath.Join(f.dir, path)
	there, errThere := os.Stat(beside)
	here, errHere := os.Stat(path)
	if errThere == nil && errHere == nil && !os.SameFile(there, here) {
		return "", fmt.Errorf("may mean %s or %s, since both exist; rename one", beside, path)
	}
	if errThere == nil {
		text = strings.TrimSuffix(text, path) + beside
	}
	return text, nil
}
