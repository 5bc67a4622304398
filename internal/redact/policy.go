package redact

import (
	"regexp"
	"slices"
	"strings"
)

// class is what a name says of the value that it stands for.
type class int

const (
	ordinary class = iota
	token          // it is a secret, unless it is a common value
	password       // it is a secret, however short or plain
)

// names is the one list of them. A part counts anywhere in a name, and an ending only as its last word.
var names = []struct {
	class          class
	parts, endings []string
}{
	{ordinary, strings.Fields("error exception message"), nil}, // as in TokenError and messageKey
	{
		password,
		strings.Fields("passw passphrase passcode pwd secret cardnumber securitycode"),
		strings.Fields("pass userpass pw pin otp cvc cvv"),
	},
	{
		token,
		strings.Fields("token authorization authentication signature session sessid jwt credential csrf xsrf cookie nonce " +
			"apikey appkey accesskey authkey privatekey"),
		strings.Fields("key auth oauth sig sign sid sess"),
	},
}

var (
	wordInName = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	brackets   = strings.NewReplacer("%5B", "[", "%5D", "]")
)

func classOf(name string) class {
	words := wordInName.FindAllString(brackets.Replace(name), -1)
	if words == nil {
		return ordinary
	}
	joined, last := strings.ToLower(strings.Join(words, "")), strings.ToLower(words[len(words)-1])
	for _, kind := range names {
		if containsAny(joined, kind.parts) || slices.Contains(kind.endings, last) {
			return kind.class
		}
	}
	return ordinary
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// NamesSecret reports whether a header or a field of that name is meant for a secret.
func NamesSecret(name string) bool { return classOf(name) != ordinary }

// NamesPassword reports whether any word of a text is a name such as "password" or "cvc".
func NamesPassword(text string) bool {
	return slices.ContainsFunc(fieldName.FindAllString(text, -1), func(name string) bool { return classOf(name) == password })
}

var (
	noValue = regexp.MustCompile(`^(?i:\**|true|false|null|nil|none|undefined)$`)
	// commonValue is a small number, a phrase, or what a reply says about a token.
	commonValue = regexp.MustCompile(`^(?:\d{1,5}|\pL+(?: \pL+)+\.?|` +
		`(?i:ok|yes|no|bearer|basic|valid|invalid|expired|missing|required|revoked|unknown|failed|denied))$`)
	mixed = regexp.MustCompile(`\d[A-Za-z]|[A-Za-z]\d`)
)

// hides reports whether a value is a secret where it follows its name.
func (c class) hides(value string) bool {
	return c != ordinary && !noValue.MatchString(value) && (c == password || !commonValue.MatchString(value))
}

// IsSecret reports whether a header's value, a capture or the like is worth masking wherever it
// turns up. A short or common one is not: it would take a reply's own words and codes with it.
func IsSecret(name, value string) bool {
	switch class := classOf(name); class {
	case password:
		return class.hides(value)
	case token:
		return class.hides(value) && len(value) >= 6
	default:
		return len(value) >= 8 && mixed.MatchString(value) || len(value) >= 16 && !commonValue.MatchString(value)
	}
}

// IsSecretCookie is IsSecret for a cookie, which is a credential more often than its name says.
func IsSecretCookie(name, value string) bool { return len(value) >= 10 || IsSecret(name, value) }

var (
	uuid      = regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	separator = regexp.MustCompile(`%..|[^A-Za-z0-9]`)
	// readable is a number, or words in camel case with a number at either end.
	readable = regexp.MustCompile(`^\d{0,4}(?:[A-Z]{0,15}|[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{1,15}){0,5})\d{0,19}$`)
)

// looksRandom reports whether a word seems to be generated, as a key is, and not written by a person.
func looksRandom(word string) bool {
	unreadable := 0
	for _, part := range separator.Split(word, -1) {
		if !readable.MatchString(part) {
			unreadable += len(part)
		}
	}
	return len(word) >= 16 && unreadable >= 10 || uuid.MatchString(word)
}

var cardDigits = regexp.MustCompile(`^[2-6]\d{14,15}$`)

// isCardNumber goes by the length, the first digit and Luhn's check digit.
func isCardNumber(written string) bool {
	digits := separator.ReplaceAllString(written, "")
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return cardDigits.MatchString(digits) && sum%10 == 0
}
