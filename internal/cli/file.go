package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"seckill/configs"
	"seckill/internal/sys/textfile"
)

const (
	largestFile = 1 << 20 // of a config, a script, a body or certificates
	mostRuns    = 1000
)

// file is a config: settings that all its runs share, and each run's own.
type file struct {
	name   string
	dir    string // empty for a built-in one
	shared layer
	runs   []layer

	// expanded is what each flag took from ${VAR}s, which may be secrets.
	expanded map[string][]string

	spent int             // towards largestValues
	notes map[string]bool // a set, since runs share settings
}

// layer is one YAML mapping, by the names of its flags.
type layer struct {
	line     int
	settings map[string]entry
}

type entry struct {
	line  int
	value *yaml.Node
}

func (f *file) at(line int) string { return fmt.Sprintf("%s:%d", f.name, line) }

// noFile stands in for a config: one run with no settings.
func noFile() *file { return &file{runs: []layer{{}}} }

// lookUp returns a run's own value of a setting, or else the shared one.
func (f *file) lookUp(r *row, own layer) (_ entry, found bool) {
	if e, set := own.settings[r.name]; set {
		return e, true
	}
	for _, rival := range r.rivals {
		if _, set := own.settings[rival]; set {
			return entry{}, false
		}
	}
	e, found := f.shared.settings[r.name]
	return e, found
}

// openFile takes a file of that name before a built-in config.
func openFile(name string) (_ *file, err error) {
	f := &file{name: name, expanded: map[string][]string{}, notes: map[string]bool{}}
	text, builtIn := configs.Text(name)
	if info, missing := os.Stat(name); !builtIn || missing == nil && !info.IsDir() {
		f.dir = filepath.Dir(name)
		text, err = textfile.Read(name, largestFile)
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("--config: there is no file %q; the built-in configs are %s", name, list(configs.Names()))
	} else if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}

	if err := f.parse(text); err != nil {
		return nil, f.explain(err, text)
	}
	return f, nil
}

func (f *file) parse(text string) error {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s has no settings", f.name)
	} else if err != nil {
		return f.invalid(err)
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		return f.invalid(err)
	} else if err == nil && !isNull(second.Content[0]) {
		return fmt.Errorf("%s: a second document begins here; list several runs under the key runs", f.at(second.Line))
	}
	var keys []string
	for _, r := range table {
		if r != config.row {
			keys = append(keys, r.name)
		}
	}
	return f.readRoot(document.Content[0], keys)
}

// syntaxError is how the YAML library words the errors that indentation or quotes can mend.
var syntaxError = regexp.MustCompile(`found |not find |not allowed in this context|invalid map key`)

func (f *file) invalid(err error) error {
	cause := strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "").Replace(err.Error())
	cause, _, _ = strings.Cut(cause, "\n")
	if syntaxError.MatchString(cause) {
		cause += "; indent with spaces, and quote text that has {{ or a colon and a space"
	}
	return fmt.Errorf("%s is not valid YAML: %s", f.name, cause)
}

func (f *file) readRoot(root *yaml.Node, keys []string) (err error) {
	if f.shared, err = f.readLayer(root, append(keys, "name", "defaults", "runs")); err != nil {
		return err
	}
	if defaults, ok := f.shared.settings["defaults"]; ok {
		more, err := f.readLayer(defaults.value, keys)
		if err != nil {
			return err
		}
		for key, s := range more.settings {
			if err := f.add(f.shared, key, s); err != nil {
				return err
			}
		}
	}
	runs, ok := f.shared.settings["runs"]
	if !ok {
		f.runs = []layer{f.shared}
		return nil
	}
	if runs.value.Kind != yaml.SequenceNode || len(runs.value.Content) == 0 || len(runs.value.Content) > mostRuns {
		return fmt.Errorf("%s: runs must be a list of 1 to %d runs, each beginning with -", f.at(runs.line), mostRuns)
	}
	delete(f.shared.settings, "name") // here it is only a title
	for _, node := range runs.value.Content {
		run, err := f.readLayer(node, append(keys, "name"))
		if err != nil {
			return err
		}
		for _, r := range table {
			if s, ok := run.settings[r.name]; ok && r.topLevel {
				return fmt.Errorf("%s: %s applies to all runs together; move it to the top level", f.at(s.line), r.name)
			}
		}
		f.runs = append(f.runs, run)
	}
	return nil
}

func (f *file) readLayer(node *yaml.Node, keys []string) (layer, error) {
	l := layer{line: node.Line, settings: map[string]entry{}}
	if node = resolved(node); node.Kind != yaml.MappingNode {
		return l, fmt.Errorf("%s: settings are expected here, as in \"scenario: stock\"", f.at(l.line))
	}
	if keysLeft(node, mostKeys) < 0 {
		return l, fmt.Errorf("%s: there are over %d keys here, counting those that << merges in", f.at(l.line), mostKeys)
	}
	var values map[string]yaml.Node // decoding follows << keys, and refuses repeated ones
	if err := node.Decode(&values); err != nil {
		return l, f.invalid(err)
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		lines[pair[0].Value] = pair[0].Line
	}
	lineOf := func(typed string) int { return cmp.Or(lines[typed], values[typed].Line) }
	for _, typed := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return lineOf(a) - lineOf(b) }) {
		s := entry{lineOf(typed), resolved(new(values[typed]))}
		plain := normalKey(typed)
		i := slices.IndexFunc(keys, func(key string) bool { return normalKey(key) == string(longName(nil, plain)) })
		if i < 0 {
			return l, fmt.Errorf("%s: there is no key %.40q; the nearest is %q", f.at(s.line), typed, nearest(plain, keys))
		}
		if err := f.add(l, keys[i], s); err != nil {
			return l, err
		}
	}
	return l, nil
}

func (f *file) add(l layer, key string, s entry) error {
	if first, ok := l.settings[key]; ok {
		return fmt.Errorf("%s: %s is also set in line %d", f.at(s.line), key, first.line)
	}
	l.settings[key] = s
	return nil
}

var keySeparators = strings.NewReplacer("-", "", "_", "", " ", "")

// normalKey drops what differs between users-file, Users_File and usersFile.
func normalKey(key string) string { return keySeparators.Replace(strings.ToLower(key)) }

func nearest(typed string, keys []string) string {
	typed = typed[:min(len(typed), 40)]
	return slices.MinFunc(keys, func(a, b string) int {
		return levenshtein.ComputeDistance(typed, normalKey(a)) - levenshtein.ComputeDistance(typed, normalKey(b))
	})
}

func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
