package curl

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// secretName matches the name of a header or a field whose value is likely a secret.
const secretName = `(?:[\w.\[\]%-]*(?:` +
	`(?:passw|passphrase|passcode|pwd|token|secret|authoriz|authenti|signature|session|sessid|jwt|credential|` +
	`[cx]srf|cookie|nonce|card_?number)[\w.\[\]%-]*|(?:pass|key|auth|sig|sign|sid|sess|otp|cvv|cvc)(?:\]|%5D)?)|pin|pw)`

// field compiles a pattern whose first group is a name, and whose second is its value.
func field(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Replace(pattern, "NAME", "("+secretName+")", 1))
}

var (
	secretHeader = field(`^NAME$`)
	authScheme   = regexp.MustCompile(`(?i)^(Bearer|Basic|Token) +`)
	cookiePair   = regexp.MustCompile(`([^=; ]+)=([^;]+)`)
	urlPassword  = regexp.MustCompile(`^(?:\w+://)?[^:/?#]*:([^/?#]+)@`)
	urlToken     = regexp.MustCompile(`^\w+://([^:/?#]+):?@`)
	webToken     = regexp.MustCompile(`\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*`)

	// opaque is a header's value that looks like a key, whatever the header is called.
	opaque = regexp.MustCompile(`^[\w+=.-]{24,}$`)

	formField   = field(`(?:^|[?&#;])NAME=([^&]+)`)
	quotedQuery = field(`[?&]NAME=([^&"\\]+)`) // of a URL in JSON
	otherFields = []*regexp.Regexp{
		field(`"NAME"\s*:\s*"((?:[^"\\]|\\.)+)"`),
		field(`"NAME"\s*:\s*(-?\d[\d.]*|\[[^][]+\])`),
		field(`\bNAME(?:\\")?\s*:\s*\\"(.*?)\\"`),                  // JSON or GraphQL in a JSON string
		field(`%22NAME%22(?:%3A|:)(?:%20|\+)*%22(.*?)%22`),         // JSON in a form or a query
		field(`name="NAME"\r?\n(?:[^\r\n]+\r?\n)*\r?\n([^\r\n]+)`), // multipart
		field(`<(?:\w+:)?NAME(?:\s[^<>]*)?>([^<]+)</`),
	}
	notInName = regexp.MustCompile(`[^A-Z0-9]+`)
)

// shortestEcho is the length from which a secret is also looked for where no name marks it.
const shortestEcho = 8

// secretTable gives each secret a variable. Equal values share one.
type secretTable struct {
	src       *source
	variables map[string]string // by value
	taken     map[string]bool
	repeats   map[string]int // of each name
	described []string
}

// hideSecrets puts variables in the requests, and says what each stands for.
func hideSecrets(src *source, requests []*request) []string {
	t := &secretTable{src: src, variables: map[string]string{}, taken: map[string]bool{}, repeats: map[string]int{}}
	var parts []*word
	for _, r := range requests {
		parts = append(parts, r.parts()...)
	}
	for _, part := range parts {
		t.keepPasted(*part)
	}
	for _, r := range requests {
		t.hideInURL(&r.URL)
		t.hideInUser(&r.User)
		for i := range r.Headers {
			t.hideInHeader(&r.Headers[i])
		}
		r.Data.Text = t.hideFields(r.Data)
	}
	echoes := t.echoes()
	for _, part := range parts {
		part.Text = mapLiterals(part.Text, echoes.Replace)
	}
	return t.described
}

// keepPasted lists the variables that the commands already had.
func (t *secretTable) keepPasted(part word) {
	for _, written := range reference.FindAllString(part.Text, -1) {
		name, isVariable := strings.CutPrefix(strings.TrimSuffix(written, "}"), "${")
		if isVariable && !t.taken[name] {
			t.declare(name, "the shell variable", part.line)
		}
	}
}

func (t *secretTable) declare(name, what string, line int) {
	t.taken[name] = true
	t.described = append(t.described, fmt.Sprintf("%s: %s at %s", name, what, t.src.at(line)))
}

// hide replaces a value, except for the variables and placeholders in it.
func (t *secretTable) hide(value word, name, what string) string {
	return mapLiterals(value.Text, func(secret string) string {
		if strings.Trim(secret, " :;") == "" {
			return secret
		}
		if t.variables[secret] == "" {
			variable := t.freeName(name)
			t.variables[secret] = "${" + variable + "}"
			t.declare(variable, what, value.line)
		}
		return t.variables[secret]
	})
}

// freeName has a prefix, since a field such as pwd would otherwise get the shell's own variable.
func (t *secretTable) freeName(name string) string {
	name = strings.NewReplacer("%5B", "_", "%5D", "").Replace(strings.ToUpper(name))
	name = strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	base := "SERVICE_" + strings.TrimPrefix(name, "X_")
	free := base
	for t.taken[free] {
		t.repeats[base]++
		free = fmt.Sprintf("%s_%d", base, t.repeats[base]+1)
	}
	return free
}

func (t *secretTable) hideInURL(url *word) {
	for _, login := range []*regexp.Regexp{urlPassword, urlToken} {
		url.Text = replaceLastGroup(login, url.Text, func(groups []string) string {
			return t.hide(word{groups[1], url.line}, "password", "the password in the URL")
		})
	}
	url.Text = t.hideFields(*url)
}

func (t *secretTable) hideInUser(user *word) {
	name, password, found := strings.Cut(user.Text, ":")
	switch {
	case !found:
	case password == "": // some services take a key as the name
		user.Text = t.hide(word{name, user.line}, "key", "the name given to -u") + ":"
	default:
		user.Text = name + ":" + t.hide(word{password, user.line}, "password", "the password given to -u")
	}
}

func (t *secretTable) hideInHeader(header *word) {
	name, value, _ := strings.Cut(header.Text, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	looksLikeKey := opaque.MatchString(value) && strings.ContainsAny(value, "0123456789") && !isPublic(name)
	switch {
	case value == "":
		return
	case strings.EqualFold(name, "Cookie"):
		value = t.hideCookies(word{value, header.line})
	case secretHeader.MatchString(name) || looksLikeKey:
		scheme := authScheme.FindString(value)
		what := "the value of " + name
		if scheme != "" {
			what = fmt.Sprintf("what follows %q in %s", scheme, name)
		}
		value = scheme + t.hide(word{value[len(scheme):], header.line}, name, what)
	default:
		value = t.hideFields(word{value, header.line})
	}
	header.Text = name + ": " + value
}

func isPublic(header string) bool {
	return strings.EqualFold(header, "Host") || strings.EqualFold(header, "User-Agent")
}

// hideCookies makes one variable of them all, unless the user has already set some apart.
func (t *secretTable) hideCookies(cookies word) string {
	if !reference.MatchString(cookies.Text) {
		return t.hide(cookies, "cookie", "all the cookies")
	}
	return replaceLastGroup(cookiePair, cookies.Text, func(groups []string) string {
		return t.hide(word{groups[2], cookies.line}, groups[1], "the value of the cookie "+groups[1])
	})
}

func (t *secretTable) hideFields(part word) string {
	query := formField
	if startsAsJSON(part.Text) {
		query = quotedQuery
	}
	text := part.Text
	for _, pattern := range append([]*regexp.Regexp{query}, otherFields...) {
		text = replaceLastGroup(pattern, text, func(groups []string) string {
			return t.hide(word{groups[2], part.line}, groups[1], "the value of "+groups[1]+", as it is written")
		})
	}
	return webToken.ReplaceAllStringFunc(text, func(token string) string {
		return t.hide(word{token, part.line}, "jwt", "the token that begins with eyJ")
	})
}

// echoes replaces the secrets found so far, the longest first.
func (t *secretTable) echoes() *strings.Replacer {
	secrets := slices.SortedFunc(maps.Keys(t.variables), func(a, b string) int {
		return cmp.Or(len(b)-len(a), strings.Compare(a, b))
	})
	var pairs []string
	for _, secret := range secrets {
		// A plain word, such as the password "password", may also be a field's name.
		isWord := strings.Trim(secret, "abcdefghijklmnopqrstuvwxyz") == ""
		if len(secret) >= shortestEcho && !isWord {
			pairs = append(pairs, secret, t.variables[secret])
		}
	}
	return strings.NewReplacer(pairs...)
}

// replaceLastGroup replaces the last group of each match, and keeps the rest of it.
func replaceLastGroup(pattern *regexp.Regexp, text string, replace func(groups []string) string) string {
	var replaced strings.Builder
	done := 0
	for _, spans := range pattern.FindAllStringSubmatchIndex(text, -1) {
		var groups []string
		for span := range slices.Chunk(spans, 2) {
			groups = append(groups, text[span[0]:span[1]])
		}
		start, end := spans[len(spans)-2], spans[len(spans)-1]
		replaced.WriteString(text[done:start] + replace(groups))
		done = end
	}
	return replaced.String() + text[done:]
}
