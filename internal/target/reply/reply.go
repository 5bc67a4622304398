// Package reply reads what a user's service or script answers: which outcome a
// reply means, and which order it names.
package reply

import (
	"bytes"
	"encoding/json"
	"html"
	"net/textproto"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Reply is one answer.
type Reply struct {
	Status int // 0 from a script
	Body   []byte
	Header Headers // nil from a script
	// Garbled says why the body could not be made UTF-8 text, or is nil.
	Garbled error
	// Sent is the body before it was converted from another charset, or nil.
	Sent []byte

	Arrived time.Time // zero from a script
	Memo    *Memo     // may be nil
}

// Headers finds the values of a header, whatever the letter case of its name.
type Headers interface {
	PeekAll(name string) [][]byte
}

var jsonEscapes = regexp.MustCompile(`(\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]`)

// withoutEscapes undoes those of JSON. That escapes quotes, and PHP and
// Python escape every letter outside ASCII; nobody would search for that spelling.
func withoutEscapes(body []byte) []byte {
	if bytes.IndexByte(body, '\\') < 0 {
		return body
	}
	return jsonEscapes.ReplaceAllFunc(body, func(escaped []byte) []byte {
		var text string
		_ = json.Unmarshal([]byte(`"`+string(escaped)+`"`), &text) // the pattern admits only valid escapes
		return []byte(text)
	})
}

// Shown is the text after those of the headers that it has.
func (r Reply) Shown(headers []string) string {
	text := string(r.Text())
	for _, name := range slices.Backward(headers) {
		if value := r.HeaderText(name); value != "" {
			text = name + ": " + value + " " + text
		}
	}
	return text
}

// Field is a part of a reply: its body, one value of its JSON, or a header.
type Field struct {
	name    string
	path    string // in gjson's syntax
	header  string
	pattern *regexp.Regexp
}

var headerName = regexp.MustCompile(`^[\w.-]+$`)

// ParseField reads "body", "reply", "json", "header.NAME" or a path such as "json.data.0.id".
func ParseField(text string) (Field, bool) {
	f := Field{name: strings.TrimSpace(text)}
	root, path, nested := strings.Cut(f.name, ".")
	root = strings.ToLower(root)
	switch {
	case root == "header":
		f.header = textproto.CanonicalMIMEHeaderKey(path)
		return f, headerName.MatchString(path)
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

// ParseID is ParseField for a value that names something, which may also be found by "regex:PATTERN".
func ParseID(text string) (Field, bool) {
	f, known, err := parseSource(text)
	return f, known && err == nil
}

// parseSource fails for a pattern that does not compile.
func parseSource(text string) (f Field, known bool, err error) {
	kind, source, _ := strings.Cut(text, ":")
	if !strings.EqualFold(kind, "regex") || source == "" {
		f, known = ParseField(text)
		return f, known, nil
	}
	pattern, err := regexp.Compile(source)
	return Field{name: text, pattern: pattern}, true, err
}

func (f Field) String() string { return f.name }

// InBody is false of a header.
func (f Field) InBody() bool { return f.header == "" }

// value is what a reply has in a field.
type value struct {
	text     string
	isNumber bool // by JSON's own types
}

// in also reports whether the reply has the field. A number keeps every digit. The value is a view.
func (f Field) in(r Reply) (value, bool) {
	switch {
	case f.header != "":
		text := r.HeaderText(f.header)
		return value{text: text}, text != ""
	case f.pattern != nil:
		start, end := f.matchIn(r)
		return value{text: view(r.Body[start:end])}, start < end
	case f.path == "":
		return value{text: view(r.Text())}, true
	}

	found := r.jsonAt(f.path)
	if found.Type == gjson.String {
		return value{text: found.Str}, true
	}
	return value{text: strings.TrimSpace(found.Raw), isNumber: found.Type == gjson.Number}, found.Exists()
}

// matchIn returns the place in the body of the pattern's first group, or else of its whole match. Without one, the place is empty.
func (f Field) matchIn(r Reply) (start, end int) {
	match := f.pattern.FindSubmatchIndex(r.Body)
	if len(match) > 2 {
		match = match[2:]
	}
	if match == nil || match[0] < 0 {
		return 0, 0
	}
	return match[0], match[1]
}

// HeaderText joins a header's values. It is empty if the reply has none.
func (r Reply) HeaderText(name string) string {
	if r.Header == nil {
		return ""
	}
	return string(bytes.Join(r.Header.PeekAll(name), []byte(", ")))
}

// otherSpellings returns the forms of a field's text that a person may also search for:
// as it was sent, and without the escapes of a page or a URL.
func (f Field) otherSpellings(r Reply, text string) (spellings []string) {
	if f.InBody() && f.path == "" && bytes.IndexByte(r.Body, '\\') >= 0 {
		spellings = append(spellings, string(bytes.TrimSpace(r.Body)))
	}
	if strings.Contains(text, "&") {
		spellings = append(spellings, html.UnescapeString(text))
	}
	if !f.InBody() {
		if plain, err := url.QueryUnescape(text); err == nil {
			spellings = append(spellings, plain)
		}
	}
	return spellings
}

// ID returns the text of a field that must name something, and whether it does.
func (f Field) ID(r Reply) (string, bool) {
	id, ok := f.in(r)
	return strings.Clone(id.text), ok && id.text != "" && id.text != "null"
}
