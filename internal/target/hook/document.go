package hook

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// largestLiteral bounds the memory of a parse, which is about a hundred times the text.
const largestLiteral = 4 << 20

var (
	errNoDocument = errors.New("its output cannot be read as a count or a list of holders")
	cutShort      = regexp.MustCompile(`Type "it" for more|\.\.\. \d+ more item`)
	// typed is how mongosh shows a value that JavaScript has no type for.
	typed = regexp.MustCompile(`^(?:Long|Int32|Double|Decimal128|UUID|ObjectId)\(['"]?([^'"]*)['"]?\)$`)
)

// jsonOf turns a JavaScript literal, as mongosh prints one, into JSON. Such a literal is also YAML.
func jsonOf(literal string) (string, error) {
	switch {
	case cutShort.MatchString(literal):
		return "", errors.New("it shows only the first of its results; print JSON.stringify of their .toArray()")
	case len(literal) > largestLiteral:
		return "", errors.New("it is over 4 MiB, and not JSON")
	}
	var parsed yaml.Node
	if err := yaml.Unmarshal([]byte("["+literal+"\n]"), &parsed); err != nil { // the brackets make any text after it an error
		return "", errNoDocument
	}
	values := parsed.Content[0].Content
	if len(values) != 1 {
		return "", errNoDocument
	}
	return string(appendJSON(nil, values[0])), nil
}

func appendJSON(text []byte, node *yaml.Node) []byte {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		return gjson.AppendJSONString(text, typed.ReplaceAllString(node.Value, "$1"))
	}
	if node.Kind != yaml.SequenceNode && node.Kind != yaml.MappingNode {
		return append(text, "null"...)
	}

	brackets, separators := "[]", ",,"
	if node.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	text = append(text, brackets[0])
	for i, child := range node.Content {
		if i > 0 {
			text = append(text, separators[i%2])
		}
		text = appendJSON(text, child)
	}
	return append(text, brackets[1])
}

// tableOfJSON has a row for each entry of an array, or one for an object.
func tableOfJSON(document gjson.Result) (t table) {
	entries := []gjson.Result{document}
	if document.IsArray() {
		entries = document.Array()
	}
	t.isList = len(entries) == 0 || !entries[0].IsObject()

	for _, entry := range entries {
		columns, cells := []string(nil), []string{cellOf(entry)}
		if entry.IsObject() {
			columns, cells = columnsOf(entry)
		}
		if t.rows == nil {
			t.columns = columns
		}
		if !slices.Equal(columns, t.columns) {
			cells = nil // which fits no header
		}
		t.rows = append(t.rows, cells)
	}
	return t
}

// columnsOf sorts an object's fields. It leaves out MongoDB's _id, unless that is all there is.
func columnsOf(object gjson.Result) (columns, cells []string) {
	fields := object.Map()
	if len(fields) > 1 && !isGroup(fields["_id"]) {
		delete(fields, "_id")
	}
	for name := range fields {
		columns = append(columns, name)
	}
	slices.Sort(columns)
	for _, name := range columns {
		cells = append(cells, cellOf(fields[name]))
	}
	return columns, cells
}

var objectID = regexp.MustCompile(`^[0-9a-f]{24}$`)

// isGroup is true of an _id that somebody chose, as $group does.
func isGroup(id gjson.Result) bool { return cellOf(id) != "" && !objectID.MatchString(cellOf(id)) }

// cellOf unwraps Extended JSON, such as {"$numberInt": "7"}.
func cellOf(value gjson.Result) string {
	if value.IsObject() {
		for name, wrapped := range value.ForEach {
			if strings.HasPrefix(name.Str, "$") {
				return wrapped.String()
			}
		}
	}
	return value.String()
}
