package request

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"seckill/internal/redact"
)

// Header is one --header.
type Header struct {
	name, value string
	removes     bool
}

var token = regexp.MustCompile("^[0-9A-Za-z!#$%&'*+.^_`|~-]+$")

// ParseMethod returns a method in upper case.
func ParseMethod(text string) (string, error) {
	if text = strings.ToUpper(strings.TrimSpace(text)); !token.MatchString(text) {
		return "", errors.New("it must be one word, such as POST or GET")
	}
	return text, nil
}

// ParseHeader reads "Name: value". As in curl, "Name:" removes a default header
// and "Name;" sends an empty one.
func ParseHeader(text string) (Header, error) {
	text = strings.TrimSpace(text)
	name, value, colon := strings.Cut(text, ":")
	name, empty := strings.CutSuffix(strings.TrimSpace(name), ";")
	h := Header{name: name, value: strings.TrimSpace(value)}
	h.removes = colon && h.value == ""
	switch {
	case colon == empty || !token.MatchString(name):
		return h, errors.New("write it as 'Name: value'")
	case slices.ContainsFunc([]byte(h.value), isControl):
		return h, errors.New("its value has a line break or another control character")
	}
	return h, nil
}

// Is reports whether the header has that name.
func (h Header) Is(name string) bool { return strings.EqualFold(h.name, name) }

// merge lets given headers replace the defaults. It drops a length that was
// copied from a browser, since each body has its own.
func merge(defaults, given []Header) []Header {
	defaults = slices.DeleteFunc(defaults, func(d Header) bool { return slices.ContainsFunc(given, func(h Header) bool { return h.Is(d.name) }) })
	return slices.DeleteFunc(append(defaults, given...), func(h Header) bool {
		return h.removes || h.Is("Content-Length") || h.Is("Transfer-Encoding")
	})
}

func valueOf(headers []Header, name string) string {
	if i := slices.IndexFunc(headers, func(h Header) bool { return h.Is(name) }); i >= 0 {
		return headers[i].value
	}
	return ""
}

// cookiesOf joins the Cookie headers, since a request may have only one.
func cookiesOf(headers []Header) string {
	var values []string
	for _, h := range headers {
		if h.Is("Cookie") && h.value != "" {
			values = append(values, h.value)
		}
	}
	return strings.Join(values, "; ")
}

// withValue replaces that of a header.
func withValue(headers []Header, name, value string) []Header {
	headers = slices.DeleteFunc(headers, func(h Header) bool { return h.Is(name) })
	return append(headers, Header{name: name, value: value})
}

func lines(headers []Header) string {
	var text strings.Builder
	for _, h := range headers {
		text.WriteString(h.name + ": " + h.value + "\r\n")
	}
	return text.String()
}

// secrets returns those that a request is written with.
func secrets(spec Spec) (found []string) {
	for _, h := range spec.Headers {
		for _, literal := range placeholder.Split(h.value, -1) {
			found = append(found, redact.KnownInHeader(h.name, literal)...)
		}
	}
	found = append(found, redact.Known(Literal(spec.URL))...)
	if spec.Data != nil {
		found = append(found, redact.Known(Literal(*spec.Data))...)
	}
	for _, field := range spec.Form {
		found = append(found, redact.Known(field.Name+"="+Literal(field.Text))...)
	}
	if spec.Sign != nil && !placeholder.MatchString(spec.Sign.Key) {
		found = append(found, spec.Sign.Key)
	}
	return slices.DeleteFunc(found, func(secret string) bool { return secret == "" })
}
