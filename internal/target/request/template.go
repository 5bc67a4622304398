package request

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Values gives the text of each placeholder for one claim. A key is a name, and may end with a form.
// A value that has no such form is given as it is.
type Values func(key string) string

// The forms of a captured value, other than the decoded one.
const (
	Arrived = "|raw"     // as the reply had it
	Encoded = "|encoded" // with any percent-escapes that it had, for a URL or a cookie
	Source  = "|source"  // the URL whose reply had it
)

// NameIn returns a key without its form.
func NameIn(key string) string {
	name, _, _ := strings.Cut(key, "|")
	return name
}

// escape appends a value as the place where it lands needs it.
type escape func(dst []byte, value string) []byte

// template is text with placeholders: each hole is followed by a literal.
type template struct {
	first string
	holes []hole
}

type hole struct {
	name   string // with its filter, if there is no such filter
	key    string
	raw    bool
	escape escape
	then   string
}

var placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)

// Literal returns text without its placeholders.
func Literal(text string) string { return placeholder.ReplaceAllString(text, "") }

// Name is how a placeholder or a column is looked up: in any letter case, and
// with a space, - or _ between its words. A path into a reply stays as it is.
func Name(text string) string {
	if strings.HasPrefix(text, "json.") || strings.HasPrefix(text, "header.") {
		return text
	}
	return strings.Join(strings.Fields(strings.NewReplacer("-", " ", "_", " ").Replace(strings.ToLower(text))), "_")
}

// parse calls escapeAfter with each stretch of literal text, in order, for the
// escape of the hole that follows it.
func parse(text string, escapeAfter func(literal string) escape) template {
	literals := placeholder.Split(text, -1)
	t := template{first: literals[0]}
	for i, match := range placeholder.FindAllStringSubmatch(text, -1) {
		h := hole{name: Name(match[1]), escape: escapeAfter(literals[i]), then: literals[i+1]}
		h.key = h.name
		if name, filter, _ := strings.Cut(match[1], "|"); Name(filter) == "raw" {
			h.name = Name(strings.TrimSpace(name))
			h.key, h.raw, h.escape = h.name+Arrived, true, verbatim
		}
		t.holes = append(t.holes, h)
	}
	return t
}

// add puts another template at the end.
func (t *template) add(next template) {
	if last := len(t.holes) - 1; last >= 0 {
		t.holes[last].then += next.first
	} else {
		t.first += next.first
	}
	t.holes = append(t.holes, next.holes...)
}

// with returns a template in which one placeholder is filled.
func (t template) with(name, value string) template {
	if !t.has(name) {
		return t
	}
	filled := template{first: t.first}
	for _, h := range t.holes {
		if h.name == name {
			filled.add(template{first: string(h.escape(nil, value)) + h.then})
		} else {
			filled.holes = append(filled.holes, h)
		}
	}
	return filled
}

func (t template) has(name string) bool {
	return slices.ContainsFunc(t.holes, func(h hole) bool { return h.name == name })
}

func (t template) empty() bool { return t.first == "" && t.holes == nil }

func (t template) names() (names []string) {
	for _, h := range t.holes {
		names = append(names, h.name)
	}
	return names
}

// Text is a template whose values need no escaping, such as an argument of a script.
type Text struct{ template }

// ParseText finds the placeholders in text.
func ParseText(text string) Text { return Text{parse(text, always(verbatim))} }

// Names returns the placeholders.
func (t Text) Names() []string { return t.names() }

// Fill returns the text with its values.
func (t Text) Fill(values Values) string {
	return string(t.fill(nil, func(key string) string { return values(NameIn(key)) }))
}

// UUID returns a UUID that looks random, and is the same for the same parts.
func UUID(parts ...string) string {
	b := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80 // version 4, variant 1
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

func always(e escape) func(string) escape { return func(string) escape { return e } }

func (t template) fill(dst []byte, values Values) []byte {
	dst = append(dst, t.first...)
	for _, h := range t.holes {
		dst = append(h.escape(dst, values(h.key)), h.then...)
	}
	return dst
}

// inQuery is right for a path and a form too, since it spells a space %20.
func inQuery(dst []byte, value string) []byte {
	return append(dst, strings.ReplaceAll(url.QueryEscape(value), "+", "%20")...)
}

// inHeader encodes only what would end the header, so that tokens pass unchanged.
func inHeader(dst []byte, value string) []byte {
	for i := range len(value) {
		if isControl(value[i]) {
			return percentEncode(dst, value, isControl)
		}
	}
	return append(dst, value...) // as for a token, which is long
}

// parseHeaders keeps control characters out of raw values too.
func parseHeaders(text string, escapeAfter func(literal string) escape) template {
	t := parse(text, escapeAfter)
	for i, h := range t.holes {
		if h.raw {
			t.holes[i].escape = inHeader
		}
	}
	return t
}

// parseCookies sends a captured cookie back with the escapes that it came with.
func parseCookies(text string) template {
	t := parseHeaders(text, inCookie)
	for i, h := range t.holes {
		if !h.raw {
			t.holes[i].key += Encoded
		}
	}
	return t
}

// inCookie keeps one cookie's value from beginning another. A placeholder that stands
// for whole cookies keeps its semicolons.
func inCookie(literal string) escape {
	last := literal[strings.LastIndex(literal, ";")+1:]
	if !strings.Contains(last, "=") {
		return inHeader
	}
	return func(dst []byte, value string) []byte {
		return percentEncode(dst, value, func(b byte) bool { return b == ';' || isControl(b) })
	}
}

func isControl(b byte) bool { return b < ' ' && b != '\t' || b == 0x7f }

func percentEncode(dst []byte, text string, needsIt func(byte) bool) []byte {
	for _, b := range []byte(text) {
		if needsIt(b) {
			dst = fmt.Appendf(dst, "%%%02X", b)
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}

func inXML(dst []byte, value string) []byte { return append(dst, html.EscapeString(value)...) }

func verbatim(dst []byte, value string) []byte { return append(dst, value...) }

func inJSONString(dst []byte, value string) []byte {
	quoted, _ := json.Marshal(value) // a string always can be
	return append(dst, quoted[1:len(quoted)-1]...)
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// asJSONValue is a number if the text is one, and otherwise a string.
func asJSONValue(dst []byte, value string) []byte {
	if jsonNumber.MatchString(value) {
		return append(dst, value...)
	}
	return append(inJSONString(append(dst, '"'), value), '"')
}

// inJSON follows the quotes, to know whether a hole is inside a string.
func inJSON() func(string) escape {
	quoted := false
	return func(literal string) escape {
		for i := 0; i < len(literal); i++ {
			switch literal[i] {
			case '\\':
				i++
			case '"':
				quoted = !quoted
			}
		}
		if quoted {
			return inJSONString
		}
		return asJSONValue
	}
}
