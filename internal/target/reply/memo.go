package reply

import (
	"bytes"
	"unsafe"

	"github.com/tidwall/gjson"
)

// Memo is what has been worked out of one reply's body, so that each condition need not do so again.
// A nil one keeps nothing.
type Memo struct {
	checked, isJSON bool
	fields          []foundField
	text            []byte // nil until it is asked for

	// These outlast the reply. A body that differs from earlier JSON only in its ids is JSON too.
	knownJSON *pattern
	misses    int
}

type foundField struct {
	path  string
	value gjson.Result
}

// Clear gets it ready for another reply.
func (m *Memo) Clear() { m.checked, m.fields, m.text = false, m.fields[:0], nil }

func (m *Memo) checkJSON(body string) bool {
	const mostMisses, longestKept = 32, 4 << 10
	if m.knownJSON != nil && m.knownJSON.matches(body) {
		return true
	}
	if !gjson.Valid(body) {
		return false
	}
	if m.misses < mostMisses && len(body) <= longestKept {
		m.misses++
		if m.knownJSON != nil {
			m.knownJSON = m.knownJSON.widened(body)
		}
		if m.knownJSON == nil {
			m.knownJSON = patternOf(body)
		}
	}
	return true
}

// view is bytes as a string, without a copy. It must not outlive the reply.
func view(body []byte) string { return unsafe.String(unsafe.SliceData(body), len(body)) }

// jsonAt finds nothing in a body that is not JSON. The result is a view.
func (r Reply) jsonAt(path string) gjson.Result {
	m := r.Memo
	if m == nil {
		m = &Memo{checked: true, isJSON: gjson.ValidBytes(r.Body)}
	}
	if !m.checked {
		m.checked, m.isJSON = true, m.checkJSON(view(r.Body))
	}
	if !m.isJSON {
		return gjson.Result{}
	}
	for _, field := range m.fields {
		if field.path == path {
			return field.value
		}
	}
	value := gjson.Get(view(r.Body), path)
	m.fields = append(m.fields, foundField{path, value})
	return value
}

// Text is the body as a person would type it.
func (r Reply) Text() []byte {
	if r.Memo == nil {
		return withoutEscapes(bytes.TrimSpace(r.Body))
	}
	if r.Memo.text == nil {
		r.Memo.text = withoutEscapes(bytes.TrimSpace(r.Body))
	}
	return r.Memo.text
}
