// Package reply reads what a user's service or script answers: which outcome a
// reply means, and which order it names.
package reply

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Reply is one answer.
type Reply struct {
	Status int // 0 from a script
	Body   []byte
}

var jsonEscapes = regexp.MustCompile(`(\\u[0-9a-fA-F]{4})+|\\/`)

// Text is the body as a person would type it. PHP and Python escape every
// letter outside ASCII, and nobody would search for that spelling.
func (r Reply) Text() []byte {
	body := bytes.TrimSpace(r.Body)
	if bytes.IndexByte(body, '\\') < 0 {
		return body
	}
	return jsonEscapes.ReplaceAllFunc(body, func(escaped []byte) []byte {
		var text string
		_ = json.Unmarshal([]byte(`"`+string(escaped)+`"`), &text) // the pattern admits only valid escapes
		return []byte(text)
	})
}

// Field is a part of a reply's body: all of it, or one value of its JSON.
type Field struct {
	name string
	path string // in gjson's syntax; empty for the whole body
}

// ParseField reads "body", "reply", "json" or a path such as "json.data.0.id".
func ParseField(text string) (Field, bool) {
	f := Field{name: strings.TrimSpace(text)}
	root, path, nested := strings.Cut(f.name, ".")
	switch root = strings.ToLower(root); {
	case root == "json" && !nested:
		f.path = "@this"
	case root == "json" && path != "":
		keys := strings.Split(strings.NewReplacer("[", ".", "]", "").Replace(path), ".")
		for i, key := range keys {
			keys[i] = gjson.Escape(key)
		}
		f.path = strings.Join(keys, ".")
	default:
		return f, !nested && (root == "body" || root == "reply")
	}
	return f, true
}

func (f Field) String() string { return f.name }

// In returns the field's text, and whether the reply has it. A number keeps
// every digit.
func (f Field) In(r Reply) (string, bool) {
	if f.path == "" {
		return string(r.Text()), true
	}
	if !gjson.ValidBytes(r.Body) {
		return "", false
	}
	value := gjson.GetBytes(r.Body, f.path)
	if value.Type == gjson.String {
		return value.Str, true
	}
	return strings.TrimSpace(value.Raw), value.Exists()
}

// ID is In for a field that must name something.
func (f Field) ID(r Reply) (string, bool) {
	id, ok := f.In(r)
	return id, ok && id != "" && id != "null"
}
