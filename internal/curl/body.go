package curl

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// fieldFromFile is name@file, for --data-urlencode.
var fieldFromFile = regexp.MustCompile(`^[^=]*@[^=]*$`)

const inItsFile = "the body stays in its file, which init has not checked for secrets"

func (s *source) addData(r *request, o option) error {
	text, line := o.value.Text, o.value.line
	r.Data.line = cmp.Or(r.Data.line, line)
	r.isJSON = r.isJSON || o.name == "json"
	switch {
	case o.name == "data-urlencode" && fieldFromFile.MatchString(text):
		return s.fail(line, "%s with a file cannot be carried over; write the field out", o.typed)
	case o.name == "data-urlencode":
		r.data = append(r.data, r.encodeField(text))
	case o.name != "data-raw" && strings.HasPrefix(text, "@"):
		if text == "@-" || r.DataFile != "" {
			return s.fail(line, "%s cannot be carried over here; put the whole body in one file", o.typed)
		}
		r.DataFile, r.DataKey = text, "data-ascii"
		if o.name == "data-binary" || o.name == "json" {
			r.DataKey = "data-binary"
		}
		s.note(line, inItsFile)
	case o.name == "json" && len(r.data) > 0: // curl puts no & before these
		r.data[len(r.data)-1] += text
	default:
		r.data = append(r.data, text)
	}
	return nil
}

// addQuery reads --url-query, which is --data-urlencode for the URL. After a +, its text stays as it is.
func (s *source) addQuery(r *request, o option) error {
	text, isEncoded := strings.CutPrefix(o.value.Text, "+")
	switch {
	case isEncoded:
		r.query = append(r.query, text)
	case fieldFromFile.MatchString(text):
		return s.fail(o.value.line, "%s with a file cannot be carried over; write the field out", o.typed)
	default:
		r.query = append(r.query, r.encodeField(text))
	}
	return nil
}

// encodeField reads name=content, =content or content.
func (r *request) encodeField(text string) string {
	name, content, named := strings.Cut(text, "=")
	if !named {
		name, content = "", text
	}
	if name != "" {
		name += "="
	}
	content = mapLiterals(content, percentEncode)
	r.encoded = append(r.encoded, content)
	return name + reference.ReplaceAllStringFunc(content, encodeVariable)
}

const formType = "application/x-www-form-urlencoded"

// settleBody joins the data, and adds the headers that curl would.
func (r *request) settleBody() {
	if r.query != nil && (!r.get || r.data == nil) { // the data of -G takes its place
		r.URL.Text = withQuery(r.URL.Text, strings.Join(r.query, "&"))
	}
	if r.upload.Text != "" {
		r.settleUpload()
		return
	}
	if len(r.data) == 0 && r.DataFile == "" {
		return
	}
	data := strings.Join(r.data, "&")
	if r.get {
		r.URL.Text = withQuery(r.URL.Text, data)
		return
	}
	r.Data.Text = data
	r.impliedMethod = http.MethodPost
	switch {
	case r.isJSON:
		r.addDefault("Content-Type", "application/json")
		r.addDefault("Accept", "application/json")
	case data == "" || startsAsJSON(data): // seckill's default would differ from curl's
		r.addDefault("Content-Type", formType)
	}

	// The usual key sends a form as -d does.
	isForm := func(header word) bool { return strings.EqualFold(header.Text, "Content-Type: "+formType) }
	if r.DataKey == "data-ascii" && slices.ContainsFunc(r.Headers, isForm) {
		r.DataKey = "data"
	}
}

func startsAsJSON(data string) bool {
	data = strings.TrimSpace(data)
	return strings.HasPrefix(data, "{") || strings.HasPrefix(data, "[")
}

func withQuery(address, query string) string {
	address, _, _ = strings.Cut(address, "#")
	if strings.Contains(address, "?") {
		return address + "&" + query
	}
	return address + "?" + query
}

func (r *request) addDefault(name, value string) {
	given := slices.ContainsFunc(r.Headers, func(header word) bool {
		typed, _, _ := strings.Cut(header.Text, ":")
		return strings.EqualFold(strings.TrimSuffix(typed, ";"), name)
	})
	if !given {
		r.Headers = append(r.Headers, word{strings.TrimSpace(name + ": " + value), r.Data.line})
	}
}

func percentEncode(literal string) string {
	return url.QueryEscape(strings.ReplaceAll(literal, "$${", "${"))
}

const encoding = "|urlencode"

// encodeVariable has the config encode a variable's value. A placeholder is escaped anyway.
func encodeVariable(written string) string {
	if !strings.HasPrefix(written, "${") {
		return written
	}
	return strings.TrimSuffix(written, "}") + encoding + "}"
}
