// Package request turns a curl-like description of a request into the HTTP/1.1
// bytes of each claim. Its errors never quote a URL or a header's value.
package request

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"seckill/internal/spec"
)

// Spec is a request as the user gave it.
type Spec struct {
	Method     string
	URL        string
	Headers    []Header
	Data       *string // nil for no body
	Form       []spec.FormField
	Sign       *spec.Sign
	User       string // name:password, in place of the URL's; it may have placeholders
	Compressed bool   // it asks for a compressed reply

	// Follows is a request whose URL's password this one shares, at the same origin.
	Follows *Template
	// Sites is where a URL that a reply gave may lead, each as SiteOf returns it.
	Sites []string
}

// Origin is where a request goes.
type Origin struct {
	TLS        bool
	Host, Port string
}

// Addr is what to dial.
func (o Origin) Addr() string { return net.JoinHostPort(o.Host, o.Port) }

func (o Origin) String() string {
	if o.TLS {
		return "https://" + o.Addr()
	}
	return "http://" + o.Addr()
}

// Template makes one request for each claim.
type Template struct {
	Origin Origin
	Host   string // of a Host header that was given, or empty
	Head   bool   // its replies have no body
	Close  bool   // it asks for the connection to be closed

	// Secrets is what no report may show, should the service echo it.
	Secrets []string

	line, headers, body template
	cookie, user        template // empty if there is none
	sized, isForm       bool
	login               []Header // from the URL

	link           *link // nil unless a value gives the URL or its whole path
	signer         signer
	needsPreparing bool
}

var urlParts = regexp.MustCompile(`(?s)^(?:([a-zA-Z][a-zA-Z0-9+.-]*)://)?([^/?#]*)([^#]*)`)

// New checks a request. The method must be valid.
func New(spec Spec) (*Template, error) {
	if parts := linkSyntax.FindStringSubmatch(strings.TrimSpace(spec.URL)); parts != nil {
		return newLinked(spec, parts[1], parts[2], parts[3])
	}
	return newPlain(spec)
}

func newPlain(spec Spec) (*Template, error) {
	parts := urlParts.FindStringSubmatch(strings.TrimSpace(spec.URL))
	u, err := parseOrigin(cmp.Or(strings.ToLower(parts[1]), "http"), parts[2])
	if err != nil {
		return nil, err
	}
	t := &Template{Origin: originOf(u), Head: spec.Method == http.MethodHead}
	t.line = requestLine(spec.Method, parts[3])
	t.Secrets, t.Host = secrets(spec), valueOf(spec.Headers, "Host")

	defaults := []Header{{name: "Host", value: u.Host}, {name: "User-Agent", value: "seckill"}, {name: "Accept", value: "*/*"}}
	if spec.Compressed {
		defaults = append(defaults, Header{name: "Accept-Encoding", value: "deflate, gzip, br, zstd"})
	}
	switch {
	case spec.User != "":
		t.logInAs(spec)
	case u.User != nil:
		password, _ := u.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		t.login = []Header{{name: "Authorization", value: "Basic " + login}}
		t.Secrets = append(t.Secrets, password, login)
	case spec.Follows != nil && spec.Follows.Origin == t.Origin:
		t.login = spec.Follows.login
	}
	defaults = append(defaults, t.login...)
	if spec.Data != nil {
		defaults = append(defaults, Header{name: "Content-Type", value: guessType(*spec.Data)})
	}
	headers := merge(defaults, spec.Headers)
	if len(spec.Form) > 0 {
		var contentType string
		t.body, contentType = multipart(spec.Form, cmp.Or(valueOf(headers, "Content-Type"), "multipart/form-data"))
		headers = withValue(headers, "Content-Type", contentType)
		t.isForm = true
	}
	isCookie := func(h Header) bool { return h.Is("Cookie") }
	t.cookie = parseCookies(cookiesOf(headers))
	t.headers = parseHeaders(lines(slices.DeleteFunc(slices.Clone(headers), isCookie)), always(inHeader))
	t.Close = strings.EqualFold(valueOf(headers, "Connection"), "close")
	if spec.Data != nil {
		t.body = parseBody(*spec.Data, valueOf(headers, "Content-Type"))
	}
	t.sized = spec.Data != nil || t.isForm || spec.Method != http.MethodGet && !t.Head
	if spec.Sign != nil {
		t.signer = newSigner(*spec.Sign)
	}
	t.needsPreparing = t.hasWhatToPrepare()
	return t, nil
}

// parseBody finds no placeholders in binary data, where braces come by chance.
func parseBody(data, contentType string) template {
	if !utf8.ValidString(data) && strings.ContainsRune(data, 0) {
		return template{first: data}
	}
	return parse(data, escapeFor(contentType))
}

func originOf(u *url.URL) Origin {
	if u.Scheme == "https" {
		return Origin{true, u.Hostname(), cmp.Or(u.Port(), "443")}
	}
	return Origin{false, u.Hostname(), cmp.Or(u.Port(), "80")}
}

// logInAs takes the user of a spec, unless a header says who the request is from.
func (t *Template) logInAs(spec Spec) {
	if !slices.ContainsFunc(spec.Headers, func(h Header) bool { return h.Is("Authorization") }) {
		t.user = parse(spec.User, always(verbatim))
	}
	_, password, _ := strings.Cut(spec.User, ":")
	t.Secrets = append(t.Secrets, Literal(password), base64.StdEncoding.EncodeToString([]byte(spec.User)))
}

func parseOrigin(scheme, authority string) (*url.URL, error) {
	u, err := url.Parse(scheme + "://" + authority)
	switch {
	case scheme != "http" && scheme != "https":
		return nil, errors.New("it must begin with http:// or https://")
	case strings.Contains(authority, "{{"):
		return nil, errors.New("a placeholder cannot be in the host, since connections are opened beforehand; " +
			"for a path or a URL that a reply gave, write {{name|raw}}")
	case err != nil || u.Hostname() == "":
		return nil, errors.New("it is malformed; use http://host:port/path, and percent-encode any of @ : / ? # % in a password")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil || port == 0 {
		return nil, errors.New("its port must be from 1 to 65535")
	}
	return u, nil
}

// requestLine leaves the target as typed, but for what a request line cannot hold.
func requestLine(method, target string) template {
	t := parse("/"+strings.TrimPrefix(target, "/"), always(inQuery))
	t.first = method + " " + tidyTarget(t.first)
	for i, h := range t.holes {
		t.holes[i].then = tidyTarget(h.then)
		if h.raw {
			t.holes[i].key, t.holes[i].escape = h.name+Encoded, inTarget
		}
	}
	return t
}

func inTarget(dst []byte, text string) []byte {
	return percentEncode(dst, text, func(b byte) bool { return b <= ' ' || b == '#' || b >= 0x7f })
}

func tidyTarget(text string) string { return string(inTarget(nil, text)) }

var startsAsJSON = regexp.MustCompile(`^\s*(\[|\{\s*["}])`)

func guessType(data string) string {
	if startsAsJSON.MatchString(data) {
		return "application/json"
	}
	return "application/x-www-form-urlencoded"
}

// FileData returns the body that a file holds. A form has no line breaks, so they are
// dropped, as curl does. Elsewhere only the last one is, which is the editor's, unless
// it ends a multipart body.
func FileData(text string, headers []Header) string {
	contentType := strings.ToLower(cmp.Or(valueOf(headers, "Content-Type"), guessType(text)))
	switch {
	case strings.Contains(contentType, "urlencoded"):
		return OnOneLine(text)
	case strings.HasPrefix(contentType, "multipart/"):
		return text
	}
	return strings.TrimRight(text, "\r\n")
}

// OnOneLine drops line breaks, as curl's -d does from a file.
func OnOneLine(text string) string { return strings.NewReplacer("\r", "", "\n", "").Replace(text) }

func escapeFor(contentType string) func(string) escape {
	switch kind, _, _ := strings.Cut(strings.ToLower(contentType), ";"); {
	case strings.Contains(kind, "json"):
		return inJSON()
	case strings.Contains(kind, "xml"):
		return always(inXML)
	case strings.Contains(kind, "urlencoded"):
		return always(inQuery)
	}
	return always(verbatim)
}

// Names returns the placeholders that need a value, each once. A nil template has none.
func (t *Template) Names() (names []string) {
	if t == nil {
		return nil
	}
	for _, h := range slices.Concat(t.headHoles(), t.body.holes, t.signer.holes()) {
		isOwn := h.name == Signature && t.signer.hash != nil
		if !isOwn && !slices.Contains(names, h.name) {
			names = append(names, h.name)
		}
	}
	return names
}

// Where names the part of the request that has a placeholder.
func (t *Template) Where(name string) string {
	switch {
	case t.line.has(name), t.link != nil && t.link.name == name:
		return "url"
	case t.body.has(name) && t.isForm:
		return "form"
	case t.body.has(name):
		return "data"
	case t.user.has(name):
		return "user"
	case t.signer.key.has(name), t.signer.text.has(name):
		return "sign"
	}
	return "header"
}

// Path is the path that a request with those values goes to.
func (t *Template) Path(values Values) string {
	_, target, _ := strings.Cut(string(t.line.fill(nil, values)), " ")
	path, _, _ := strings.Cut(target, "?")
	return path
}

// Fill writes one request into buffer, and returns it. Cookies, as name=value, replace any of their names that it has.
func (t *Template) Fill(buffer []byte, values Values, cookies ...string) []byte {
	buffer = append(t.line.fill(buffer[:0], values), " HTTP/1.1\r\n"...)
	buffer = t.headers.fill(buffer, values)
	if !t.user.empty() {
		buffer = append(buffer, "Authorization: Basic "...)
		buffer = append(base64.StdEncoding.AppendEncode(buffer, t.user.fill(nil, values)), "\r\n"...)
	}
	if len(cookies) > 0 || !t.cookie.empty() {
		buffer = append(buffer, "Cookie: "...)
		buffer = append(t.appendCookies(buffer, values, cookies), "\r\n"...)
	}
	if !t.sized {
		return append(buffer, "\r\n"...)
	}
	headEnd := len(buffer)
	buffer = t.body.fill(buffer, values)
	length := "Content-Length: " + strconv.Itoa(len(buffer)-headEnd) + "\r\n\r\n"
	return slices.Insert(buffer, headEnd, []byte(length)...)
}

func (t *Template) appendCookies(buffer []byte, values Values, cookies []string) []byte {
	if len(cookies) == 0 {
		return t.cookie.fill(buffer, values)
	}
	all := slices.Clone(cookies)
	for own := range strings.SplitSeq(string(t.cookie.fill(nil, values)), ";") {
		own = strings.TrimSpace(own)
		name, _, _ := strings.Cut(own, "=")
		replaced := slices.ContainsFunc(cookies, func(cookie string) bool { return strings.HasPrefix(cookie, name+"=") })
		if own != "" && !replaced {
			all = append(all, own)
		}
	}
	return append(buffer, strings.Join(all, "; ")...)
}
