package redact

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
)

// longest is how many characters of a foreign message are worth showing.
const longest = 300

// Printable turns text into one line that cannot control a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// Excerpt is the start of a server's message, fit for a report. It masks before
// it cuts, since half a URL no longer looks like one.
func Excerpt(text string) string {
	text = strings.Join(strings.Fields(Printable(Secrets(text))), " ")
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}

// Escaping returns a writer that spells control and formatting characters as in \u202e, except for tabs
// and line breaks. JSON reads that back as the character, and other formats show it. Each write must hold whole characters.
func Escaping(w io.Writer) io.Writer { return escaping{w} }

type escaping struct{ w io.Writer }

func (e escaping) Write(p []byte) (int, error) {
	var text strings.Builder
	for _, r := range string(p) {
		if unicode.IsGraphic(r) || r == '\n' || r == '\r' || r == '\t' {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	if _, err := io.WriteString(e.w, text.String()); err != nil {
		return 0, err
	}
	return len(p), nil
}
