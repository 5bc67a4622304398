package curl

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"seckill/internal/redact"
)

var (
	authScheme = regexp.MustCompile(`(?i)^(Bearer|Basic|Token) +`)
	cookiePair = regexp.MustCompile(`([^=; ]+)=([^;]+)`)
	notInName  = regexp.MustCompile(`[^A-Z0-9]+`)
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
	encoded   []string // the values that curl would percent-encode, in the request at hand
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
		t.encoded = r.encoded
		r.URL.Text = t.hideFields(r.URL)
		t.encoded = nil
		t.hideInUser(&r.User)
		for i := range r.Headers {
			t.hideInHeader(&r.Headers[i])
		}
		for _, f := range r.Form {
			t.hideInField(f)
		}
		t.encoded = r.encoded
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
		name = strings.TrimSuffix(name, encoding)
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
		typed, err := url.QueryUnescape(secret)
		isEncoded := err == nil && slices.ContainsFunc(t.encoded, func(value string) bool { return strings.Contains(value, secret) })
		if isEncoded {
			secret = typed
		}
		if t.variables[secret] == "" {
			variable := t.freeName(name)
			t.variables[secret] = "${" + variable + "}"
			t.declare(variable, what, value.line)
		}
		if isEncoded {
			return encodeVariable(t.variables[secret])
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
	switch {
	case value == "" || redact.IsPlainHeader(name):
		return
	case strings.EqualFold(name, "Cookie"):
		value = t.hideCookies(word{value, header.line})
	case redact.NamesSecret(name) || redact.LooksLikeKey(withoutReferences(value)):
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

// hideInField takes the whole of a value whose name marks it, whatever characters it has.
func (t *secretTable) hideInField(f *field) {
	found := redact.Find(url.QueryEscape(f.Name) + "=" + url.QueryEscape(withoutReferences(f.value.Text)))
	if redact.NamesSecret(f.Name) && found != nil {
		f.value.Text = t.hide(f.value, f.Name, "the value of "+f.Name)
		return
	}
	f.value.Text = t.hideFields(f.value)
}

// hideCookies makes one variable of them all, unless the user has already set some apart.
func (t *secretTable) hideCookies(cookies word) string {
	if !reference.MatchString(cookies.Text) {
		return t.hide(cookies, "cookie", "all the cookies")
	}
	return cookiePair.ReplaceAllStringFunc(cookies.Text, func(pair string) string {
		name, value, _ := strings.Cut(pair, "=")
		return name + "=" + t.hide(word{value, cookies.line}, name, "the value of the cookie "+name)
	})
}

// withoutReferences has a * for each byte of a variable or a placeholder, which is thus never a secret itself.
func withoutReferences(text string) string {
	return reference.ReplaceAllStringFunc(text, func(written string) string { return strings.Repeat("*", len(written)) })
}

func (t *secretTable) hideFields(part word) string {
	var text strings.Builder
	done := 0
	for _, secret := range redact.Find(withoutReferences(part.Text)) {
		value := word{part.Text[secret.Start:secret.End], part.line}
		what := "what looks like a " + secret.Name
		if strings.Contains(part.Text[done:secret.Start], secret.Name) {
			what = "the value of " + secret.Name + ", as it is written"
		}
		text.WriteString(part.Text[done:secret.Start] + t.hide(value, secret.Name, what))
		done = secret.End
	}
	return text.String() + part.Text[done:]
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
			pairs = append(pairs, secret, t.variables[secret], url.QueryEscape(secret), encodeVariable(t.variables[secret]))
		}
	}
	return strings.NewReplacer(pairs...)
}
