package curl

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	wire "seckill/internal/target/request"
)

// request is what one command sends. The exported fields are for the template.
type request struct {
	URL      word
	Method   string
	Headers  []word // each as "Name: value"
	User     word   // name:password
	Data     word
	DataFile string // with its @
	DataKey  string // the key that sends that file as curl does
	Form     []*field

	insecure, compressed bool
	caCert, cert, key    word
	resolve              []word

	// These only shape the fields above.
	impliedMethod                  string
	data, query                    []string
	encoded                        []string // the values that curl would percent-encode, as it sends them
	upload                         word
	cookies                        []word
	isJSON, get, globOff, pathAsIs bool
}

// request reads one command, whose first word is curl.
func (s *source) request(command []word) (*request, error) {
	options, err := s.options(command[1:])
	if err != nil {
		return nil, err
	}
	r := &request{}
	for _, o := range options {
		if err := s.apply(r, o); err != nil {
			return nil, err
		}
	}
	if r.URL.Text == "" {
		return nil, s.fail(command[0].line, "this command has no URL")
	}
	if r.DataFile != "" && (len(r.data) > 0 || r.get) {
		return nil, s.fail(r.Data.line, "a file must be the whole body; put all the data in it, or none")
	}
	hasData := r.Data.line > 0
	if hasData && r.Form != nil || r.upload.Text != "" && (hasData || r.Form != nil) {
		return nil, s.fail(command[0].line, "this command has two kinds of body; keep one of -d, -F and -T")
	}
	if err := s.settleURL(r); err != nil {
		return nil, err
	}
	r.settleBody()
	r.Method = cmp.Or(r.Method, r.impliedMethod, http.MethodGet)
	s.notePlaceholders(r)
	return r, s.settleHeaders(r)
}

func (s *source) apply(r *request, o option) error {
	text, line := o.value.Text, o.value.line
	switch o.name {
	case "url":
		if r.URL.Text != "" {
			return s.fail(line, "this is a second URL, or a value that lacks its quotes; give each command one URL")
		}
		r.URL = o.value
	case "next":
		return s.fail(line, "%s cannot be carried over; write each request as a command of its own", o.typed)
	case "request":
		r.Method = text
	case "head":
		r.impliedMethod = http.MethodHead
	case "header":
		if strings.HasPrefix(text, "@") {
			return s.fail(line, "%s with a file cannot be carried over; write its headers out", o.typed)
		}
		r.Headers = append(r.Headers, o.value)
	case "user-agent":
		r.Headers = append(r.Headers, word{"User-Agent: " + text, line})
	case "referer":
		r.Headers = append(r.Headers, word{"Referer: " + strings.TrimSuffix(text, ";auto"), line})
	case "oauth2-bearer":
		r.Headers = append(r.Headers, word{"Authorization: Bearer " + text, line})
	case "cookie":
		if !strings.Contains(text, "=") && !reference.MatchString(text) {
			s.leaveOut(o, "its cookies are in a file; a login step gives each user their own")
			break
		}
		r.cookies = append(r.cookies, o.value)
	case "user":
		if !strings.Contains(text, ":") && !reference.MatchString(text) {
			return s.fail(line, "%s has no password, which curl would ask for; write it as name:$PASSWORD", o.typed)
		}
		r.User = o.value
	case "data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json":
		return s.addData(r, o)
	case "get":
		r.get = true
	case "globoff":
		r.globOff = true
	case "compressed":
		r.compressed = true
	case "insecure":
		r.insecure = true
	case "cacert":
		r.caCert = o.value
	case "resolve":
		r.resolve = append(r.resolve, o.value)
	case "form", "form-string":
		r.impliedMethod = http.MethodPost
		return s.addField(r, o)
	case "upload-file":
		if r.upload.Text != "" || text == "-" || text == "." || globPattern.MatchString(" "+reference.ReplaceAllString(text, "")) {
			return s.fail(line, "%s can be carried over with the name of one file only", o.typed)
		}
		r.upload = o.value
		s.note(line, inItsFile)
	case "url-query":
		return s.addQuery(r, o)
	case "range":
		if !strings.Contains(text, "-") {
			text += "-"
		}
		r.Headers = append(r.Headers, word{"Range: bytes=" + text, line})
	case "path-as-is":
		r.pathAsIs = true
	case "cert":
		if withPassword.MatchString(text) {
			return s.fail(line, "%s with a password cannot be carried over; give a PEM file whose key is not encrypted", o.typed)
		}
		r.cert = o.value
	case "key":
		r.key = o.value
	case "cert-type", "key-type":
		if !strings.EqualFold(text, "PEM") {
			return s.fail(line, "%s must be PEM; convert the file with openssl", o.typed)
		}
	default:
		if slices.Contains(unsupported, o.name) || strings.HasPrefix(o.name, "expand-") {
			return s.fail(line, "%.40s changes the request in a way that a config cannot; remove it, or write out what it sends", o.typed)
		}
		if !slices.Contains(withoutEffect, o.name) {
			s.leaveOut(o, instead[o.name])
		}
	}
	return nil
}

var (
	withPassword = regexp.MustCompile(`..:`) // the colon of C: is no separator
	urlSite      = regexp.MustCompile(`^(\w+://)?[^/?#]*`)
	scheme       = regexp.MustCompile(`^(\w+)://`)
	globEscape   = regexp.MustCompile(`\\([][{}])`)
	globPattern  = regexp.MustCompile(`[^\\](\[\w+-\w+(:\d+)?\]|\{[^{}\\]*\})`)
)

func splitURL(address string) (site, target string) {
	site = urlSite.FindString(address)
	return site, address[len(site):]
}

// settleURL undoes the \ that Chrome and Safari put before brackets, which curl would take for a range.
func (s *source) settleURL(r *request) error {
	given := scheme.FindStringSubmatch(strings.ToLower(r.URL.Text))
	if given != nil && given[1] != "http" && given[1] != "https" {
		return s.fail(r.URL.line, "seckill sends only http:// and https:// requests, and this is %s", given[0])
	}
	if strings.ContainsAny(r.URL.Text, "\r\n") {
		return s.fail(r.URL.line, "the URL has a line break in it; join its lines")
	}
	if site, target := splitURL(r.URL.Text); !r.pathAsIs && strings.Contains(target, "/.") {
		r.URL.Text = site + wire.WithoutDots(target)
	}
	if r.globOff {
		return nil
	}
	if globPattern.MatchString(reference.ReplaceAllString(r.URL.Text, "")) {
		s.note(r.URL.line, "curl would make a list of URLs from these brackets; they are kept as text")
	}
	r.URL.Text = globEscape.ReplaceAllString(strings.ReplaceAll(r.URL.Text, `$\{`, "$${"), "$1")
	return nil
}

var idempotencyKey = regexp.MustCompile(`(?i)^([\w-]*idempoten[\w-]*):\s*\S`)

func (s *source) settleHeaders(r *request) error {
	if len(r.cookies) > 0 {
		var pairs []string
		for _, cookie := range r.cookies {
			pairs = append(pairs, cookie.Text)
		}
		r.Headers = append(r.Headers, word{"Cookie: " + strings.Join(pairs, "; "), r.cookies[0].line})
	}
	for i, header := range r.Headers {
		if _, err := wire.ParseHeader(reference.ReplaceAllString(header.Text, "x")); err != nil {
			return s.fail(header.line, "this header cannot be sent: %v", err)
		}
		key := idempotencyKey.FindStringSubmatch(header.Text)
		if key != nil && !placeholder.MatchString(header.Text) {
			r.Headers[i].Text = key[1] + ": {{uuid}}"
			s.note(header.line, "%s is now {{uuid}}, since with one key every claim is a repeat", key[1])
		}
	}
	return nil
}

// notePlaceholders is for a {{name}} that the service itself was meant to get.
func (s *source) notePlaceholders(r *request) {
	for _, part := range slices.Concat(r.parts(), pointers(r.cookies)) {
		if placeholder.MatchString(part.Text) {
			s.note(part.line, "seckill takes each {{name}} here for a placeholder, and does not send it as it is")
		}
	}
}

// parts returns the texts that are sent.
func (r *request) parts() []*word {
	parts := slices.Concat([]*word{&r.URL, &r.User}, pointers(r.Headers), []*word{&r.Data})
	for _, f := range r.Form {
		parts = append(parts, &f.value)
	}
	return parts
}

func pointers(words []word) []*word {
	all := make([]*word, len(words))
	for i := range words {
		all[i] = &words[i]
	}
	return all
}
