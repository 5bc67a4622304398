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
	fieldName = regexp.MustCompile(`(?:%22)?(?:[\w.\[\]-]|%5[BD])+`)

	// fieldValue is the ways in which a value follows its name. Each has one group.
	// A closing quote is not needed, since the text may have been cut.
	fieldValue = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(?:\\")?\s*:\s*\\"(.*?)(?:\\"|$)`,              // JSON or GraphQL in a JSON string
		`["']?\s*(?:=>|[:=])\s*"((?:[^"\\]|\\.)*)`,      // JSON, or a shell's variable
		`["'\x60]?\s*(?:=>|[:=])\s*'([^']*)`,            // SQL, or a dump of an object
		`\\?"\s*:\s*(-?\d[\d.]*|\[[^][]+\])`,            // a number or a list in JSON
		`%22(?:%3A|:)(?:%20|\+)*%22(.*?)%22`,            // JSON in a form or a query
		`"\r?\n(?:[^\r\n]+\r?\n)*\r?\n([^\r\n]+)`,       // multipart
		`["'][^<>]*?\s(?:value|content)=["']([^"']+)`,   // HTML
		`(?:\s+[\w:]+="[^"]*")*>([^<>\s][^<>]*)</`,      // XML
		`=([^&\s"]*[^&\s"',;)\\])`,                      // a form, a query or a variable
		`: *([A-Za-z][a-z]{0,13} [a-z]+)(?:[\s.,;:]|$)`, // a sentence
		`: +((?:` + scheme + `)?[^\s"',;{}]+)`,          // a header, or a line of a log
	}, "|") + `)`)
	schemeAtStart = regexp.MustCompile(`^` + scheme)
)

const scheme = `(?i:bearer|basic|token|apikey|key|oauth|jwt|negotiate) +`

// named finds the values whose names make them secrets.
func named(text string) (found []Secret) {
	for _, span := range fieldName.FindAllStringIndex(text, -1) {
		name := strings.TrimPrefix(text[span[0]:span[1]], "%22")
		class := classOf(name)
		if class == ordinary {
			continue
		}
		groups := fieldValue.FindStringSubmatchIndex(text[span[1]:])
		if groups == nil {
			continue
		}
		groups = slices.DeleteFunc(groups[2:], func(index int) bool { return index < 0 })
		start, end := span[1]+groups[0], span[1]+groups[1]
		value := text[start:end]
		if class.hides(value) && !strings.HasPrefix(value, name+"-") { // as in SET tokens=tokens-1
			found = append(found, Secret{name, start + len(schemeAtStart.FindString(value)), end})
		}
	}
	return found
}

// form is a way to tell a secret without a field's name. The secret is the pattern's first group.
type form struct {
	name    string
	pattern *regexp.Regexp
	except  *regexp.Regexp // a match that is none; may be nil
	only    func(value string) bool
}

func (f form) find(text string) (found []Secret) {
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
	{name: "password", pattern: regexp.MustCompile(`://[^\s/:"]*:([^\s"]+|[^/"\n]+)@`), except: regexp.MustCompile(`^://(\[|[^:]*:\d+[/?\s:,])`)},
	{name: "password", pattern: regexp.MustCompile(`(?:^|[\s"'=(])[\w.-]*:([^\s"/]+)@`)}, // of a URL without its scheme
	// A name alone is a key, except in the URL of a database that has users.
	{name: "password", pattern: regexp.MustCompile(`\w+://([^\s/:?#"@]+):?@`), except: regexp.MustCompile(`^(?i:postgres|mysql|mariadb|mongodb)`)},
	{name: "token", pattern: regexp.MustCompile(`(?i)\b(?:bearer|basic) +([\w.~+/=-]+)`), only: func(value string) bool { return IsSecret("", value) }},
	{name: "jwt", pattern: regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]+(?:\.[\w-]*)?)`)},
	{name: "cookie", pattern: regexp.MustCompile(`(?i)cookie: *([^\s=;]+=[^\s;]*(?:; *[^\s=;]+=[^\s;]*)*)`)},
	{name: "key", pattern: regexp.MustCompile(`PRIVATE KEY-----\s+([^-]+)`)},
}

// underIDName is the start of a pattern. It takes in what shows that the next word is no secret.
const underIDName = `(?:(?i:(?:id|sku|hash)s?\\?"?\s*[:=][\s\\"\[]*|boundary="?|--+)|%[[:xdigit:]]{2})?`

var (
	isID = regexp.MustCompile(`^(?i:(?:id|sku|hash)s?\\?"?\s*[:=]|boundary=|--)`)

	randomWord = form{"key", regexp.MustCompile(underIDName + `([[:alnum:]](?:[\w+-]|%2[BF]){14,}[[:alnum:]](?:=\B|%3D){0,2})`), isID, looksRandom}
	cardNumber = form{"card number", regexp.MustCompile(underIDName + `\b(\d{4}(?:(?:[ +-]|%20)?\d){11,12})\b`), isID, isCardNumber}

	// suspects are secrets only in the user's own text. In a reply, they are the orders' and traces' ids.
	suspects = []form{
		randomWord, cardNumber,
		{name: "password", pattern: regexp.MustCompile(`(?:--(?:pass|password|token|secret|api-key) +|\s(?:-u|--user) +['"]?[^\s:]*:|` +
			`\b(?:mysql|mariadb)\b.*? -p|\bredis-cli\b.*? -a +)['"]?([^\s'"/][^\s'"]*)`)},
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

// Known returns those of the secrets in the user's text that are worth masking wherever they turn up.
func Known(text string) (values []string) {
	for _, secret := range Find(text) {
		if value := text[secret.Start:secret.End]; IsSecret(secret.Name, value) {
			values = append(values, value)
		}
	}
	return values
}
