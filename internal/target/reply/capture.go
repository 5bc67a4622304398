package reply

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
)

// Capture takes a value from a reply.
type Capture struct {
	Name   string // of the placeholder that it fills
	Source string // as the user wrote it
	// Cookie is the name of a cookie. Its value is in the user's jar, and not for In to find.
	Cookie string

	field Field
}

var captureSyntax = regexp.MustCompile(`(?s)^\s*([\w -]+?)\s*[:=]\s*(.+?)\s*$`)

// ParseCapture reads "NAME: SOURCE".
func ParseCapture(text string) (c Capture, err error) {
	const sources = "json.PATH, header.NAME, cookie.NAME or regex:PATTERN"
	parts := captureSyntax.FindStringSubmatch(text)
	if parts == nil {
		return c, errors.New("write a capture as a name and its source, which is " + sources)
	}
	c.Name, c.Source = parts[1], parts[2]

	var known bool
	if kind, name, _ := strings.Cut(c.Source, "."); strings.EqualFold(kind, "cookie") {
		c.Cookie, known = name, name != ""
	} else {
		c.field, known, err = parseSource(c.Source)
	}
	switch {
	case err != nil:
		return c, fmt.Errorf("capture %s: %w", c.Name, err)
	case !known:
		return c, fmt.Errorf("capture %s has no source %q; use %s", c.Name, c.Source, sources)
	}
	return c, nil
}

// Captured is a value as a browser's script would see it, and as the reply had it.
type Captured struct{ Decoded, Arrived string }

// InCookie decodes a cookie's value. One with a stray % was not encoded.
func InCookie(value string) Captured {
	decoded, err := url.PathUnescape(value)
	if err != nil {
		decoded = value
	}
	return Captured{decoded, value}
}

// In returns the value, and whether the reply has one.
func (c Capture) In(r Reply) (Captured, bool) {
	if c.field.pattern == nil {
		value, found := c.field.ID(r)
		return Captured{value, value}, found
	}
	start, end := c.field.matchIn(r)
	value := string(r.Body[start:end])
	return Captured{r.decodeAt(start, value), value}, value != ""
}

// entity needs its semicolon, as in an attribute, where the &copy=1 of a URL is only text.
var entity = regexp.MustCompile(`&#?\w+;`)

// decodeAt undoes the escapes of the place in the body where a value begins.
func (r Reply) decodeAt(start int, value string) string {
	if !strings.ContainsAny(value, `&\`) {
		return value
	}
	kind := strings.ToLower(r.HeaderText("Content-Type"))
	isMarkup := strings.Contains(kind, "html") || strings.Contains(kind, "xml")
	before := r.Body[:start]
	inScript := bytes.LastIndex(before, []byte("<script")) > bytes.LastIndex(before, []byte("</script"))
	switch {
	case strings.Contains(kind, "json"), isMarkup && inScript:
		return string(Reply{Body: []byte(value)}.Text())
	case isMarkup:
		return entity.ReplaceAllStringFunc(value, html.UnescapeString)
	}
	return value
}
