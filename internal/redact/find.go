package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Secret is where one stands in a text.
type Secret struct {
	Name       string // of its field, or else of its kind, such as "password"
	Start, End int
}

var (
	// fieldValue is the ways in which a value follows its name. Each has one group.
	// A closing quote is not needed, since the text may have been cut.
	fieldValue = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(?:\\")?\s*:\s*\\"(.*?)(?:\\"|$)`,                  // JSON or GraphQL in a JSON string
		`["']?\s*(?:=>|[:=])\s*"((?:[^"\\]|\\.)*)`,          // JSON, or a shell's variable
		`["'\x60]?\s*(?:=>|[:=])\s*'([^']*)`,                // SQL, or a dump of an object
		`\\?"\s*:\s*(-?\d[\d.]*|\[[^][]+\])`,                // a number or a list in JSON
		`%22(?:%3A|:)(?:%20|\+)*%22(.*?)%22`,                // JSON in a form or a query
		`"\r?\n(?:[^\r\n]+\r?\n){0,4}\r?\n([^\r\n]+)`,       // multipart
		`["'][^<>]{0,200}?\s(?:value|content)=["']([^"']+)`, // HTML
		`(?:\s+[\w:]+="[^"]*")*>([^<>\s][^<>]*)</`,          // XML
		`=([^&\s"]*[^&\s"',;)\\])`,                          // a form, a query or a variable
		`: *(` + scheme + `[^\s"',;{}]+)`,                   // an Authorization header
		`: *([A-Za-z][a-z]{0,13} [a-z]+)(?:[\s.,;:]|$)`,     // a sentence
		`: +([^\s"',;{}]+)`,                                 // a header, or a line of a log
	}, "|") + `)`)
	schemeAtStart = regexp.MustCompile(`^` + scheme)
)

const scheme = `(?i:bearer|basic|token|apikey|key|oauth|jwt|negotiate) +`

// named finds the values whose names make them secrets.
func named(text string) (found []Secret) {
	for after, name := range namesIn(text) {
		class := classOf(name)
		if class == ordinary || strings.HasSuffix(text[:after-len(name)], "</") {
			continue
		}
		if len(found) > 0 && after <= found[len(found)-1].End { // it is a part of a secret
			continue
		}
		groups := fieldValue.FindStringSubmatchIndex(text[after:])
		if groups == nil {
			continue
		}
		groups = slices.DeleteFunc(groups[2:], func(index int) bool { return index < 0 })
		start, end := after+groups[0], after+groups[1]
		start += len(schemeAtStart.FindString(text[start:end]))
		value := text[start:end]
		if strings.HasSuffix(strings.ToLower(name), "cookie") && text[after] == ':' && strings.Contains(value, "=") {
			found = append(found, cookieValues(text, start)...)
		} else if class.hides(value) && !strings.HasPrefix(value, name+"-") { // as in SET tokens=tokens-1
			found = append(found, Secret{name, start, end})
		}
	}
	return found
}

var cookiePair = regexp.MustCompile(`^;? *[^\s=;]+=([^\s;]*)`)

// cookieValues finds those of the Cookie header that begins at start. The names show which cookies were sent.
func cookieValues(text string, start int) (found []Secret) {
	for {
		pair := cookiePair.FindStringSubmatchIndex(text[start:])
		if pair == nil {
			return found
		}
		found = append(found, Secret{"cookie", start + pair[2], start + pair[3]})
		start += pair[1]
		if !strings.HasPrefix(text[start:], ";") {
			return found
		}
	}
}

// form is a way to tell a secret without a field's name. The secret is the pattern's first group.
type form struct {
	name    string
	needs   string // in the text, or the pattern is not tried
	pattern *regexp.Regexp
	except  *regexp.Regexp // a match that is none; may be nil
	only    func(value string) bool
}

func (f form) find(text string) (found []Secret) {
	if !strings.Contains(text, f.needs) {
		return nil
	}
	for _, span := range f.pattern.FindAllStringSubmatchIndex(text, -1) {
		excepted := f.except != nil && f.except.MatchString(text[span[0]:span[1]])
		if !excepted && (f.only == nil || f.only(text[span[2]:span[3]])) {
			found = append(found, Secret{f.name, span[2], span[3]})
		}
	}
	return found
}

// credentials are secrets in any text.
var credentials = []form{
	// A password may have a bare / or a space by mistake. Digits before one are a port.
	{name: "password", needs: "@", pattern: regexp.MustCompile(`://[^\s/:"]*:([^\s"/?#]+|[^\s"]+|[^/"\n]+)@`),
		except: regexp.MustCompile(`^://(\[|[^:]*:\d+[/?\s:,])`)},
	// A URL may lack its scheme.
	{name: "password", needs: "@", pattern: regexp.MustCompile(`(?:^|[\s"'=(])[\w.-]*:([^\s"/]+)@`), except: regexp.MustCompile(`mailto:`)},
	// A name alone is a key, except in the URL of a database that has users.
	{name: "password", needs: "@", pattern: regexp.MustCompile(`\w+://([^\s/:?#"@]+):?@`), except: regexp.MustCompile(`^(?i:postgres|mysql|mariadb|mongodb)`)},
	{name: "token", needs: "earer ", pattern: regexp.MustCompile(`\b[Bb]earer +([\w.~+/=-]+)`), only: isSecretUnnamed},
	{name: "token", needs: "asic ", pattern: regexp.MustCompile(`\b[Bb]asic +([\w+/=]+)`), only: isSecretUnnamed},
	{name: "jwt", needs: "eyJ", pattern: regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]+(?:\.[\w-]*)?)`)},
	{name: "key", needs: "PRIVATE KEY", pattern: regexp.MustCompile(`PRIVATE KEY-----\s+([^-]+)`)},
}

func isSecretUnnamed(value string) bool { return IsSecret("", value) }

// underIDName is the start of a pattern. It takes in what shows that the next word is no secret.
const underIDName = `(?:(?i:(?:id|sku|hash)s?\\?"?\s*[:=][\s\\"\[]*|boundary="?|(?:^|\s)--+)|%[[:xdigit:]]{2})?`

var (
	isID = regexp.MustCompile(`^(?i:(?:id|sku|hash)s?\\?"?\s*[:=]|boundary=|\s?--)`)

	randomWord = form{"key", "", regexp.MustCompile(underIDName + `([[:alnum:]](?:[\w+-]|%2[BF]){14,}[[:alnum:]](?:=\B|%3D){0,2})`), isID, looksRandom}
	cardNumber = form{"card number", "", regexp.MustCompile(underIDName + `\b(\d{4}(?:(?:[ +-]|%20)?\d){11,12})\b`), isID, isCardNumber}

	// suspects are secrets only in the user's own text. In a reply, they are the orders' and traces' ids.
	suspects = []form{
		randomWord, cardNumber,
		{name: "password", pattern: regexp.MustCompile(`(?:--(?:pass|password|token|secret|api-key) +|\s(?:-u|--user) +['"]?[^\s:]*:|` +
			`\b(?:mysql|mariadb)\b.*? -p|\bredis-cli\b.*? -a +)['"]?([^\s'"/](?:[^\s'"]*[^\s'";])?)`)},
	}
)

func findAll(text string, forms []form) (found []Secret) {
	for _, f := range forms {
		found = append(found, f.find(text)...)
	}
	return found
}

func inOwnText(text string) []Secret {
	return slices.Concat(named(text), findAll(text, credentials), findAll(text, suspects))
}

var (
	startsAsForm = regexp.MustCompile(`^[\w%.\[\]-]*[a-z][\w%.\[\]-]*=`)
	encodeInForm = strings.NewReplacer(" ", "+", `"`, "+", "'", "+", ",", "+", ";", "+", ")", "+")
)

// Find returns the secrets in what the user wrote, such as a URL, a body or a command. They are in order, and do not overlap.
func Find(text string) (found []Secret) {
	all := inOwnText(text)
	if startsAsForm.MatchString(text) { // only an & ends a value there
		all = append(all, named(encodeInForm.Replace(text))...)
	}
	slices.SortStableFunc(all, func(a, b Secret) int { return cmp.Compare(a.Start, b.Start) })
	for _, secret := range all {
		if last := len(found) - 1; last >= 0 && secret.Start < found[last].End {
			found[last].End = max(found[last].End, secret.End)
		} else {
			found = append(found, secret)
		}
	}
	return found
}

// HasSecret reports whether Find finds any.
func HasSecret(text string) bool { return Find(text) != nil }

// passwordInURL also finds one that a bare / or ? makes look like a port and a path.
var passwordInURL = regexp.MustCompile(`://.*:.*@`)

// URLHasSecret is HasSecret for one URL, which may be malformed.
func URLHasSecret(url string) bool { return passwordInURL.MatchString(url) || HasSecret(url) }

// Known returns those of the secrets in the user's text that are worth masking wherever they turn up.
func Known(text string) (values []string) {
	for _, secret := range Find(text) {
		if value := text[secret.Start:secret.End]; IsSecret(secret.Name, value) {
			values = append(values, value)
		}
	}
	return values
}
