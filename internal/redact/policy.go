package redact

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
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
	{ordinary, strings.Fields("error exception message idempoten"), nil}, // as in TokenError, messageKey and Idempotency-Key
	{
		password,
		strings.Fields("passw passphrase passcode pwd secret cardnumber securitycode"),
		strings.Fields("pass userpass pw pin otp cvc cvv"),
	},
	{
		token,
		strings.Fields("token authorization authentication signature session sessid jwt credential csrf xsrf cookie nonce " +
			"apikey appkey accesskey authkey privatekey authmechanismproperties"),
		strings.Fields("key auth oauth sig sign sid sess"),
	},
}

// classOf uses no pattern, since it is asked about each word of a text.
func classOf(name string) class {
	if strings.Contains(name, "%5") {
		name = brackets.Replace(name)
	}
	letters, lastWord := make([]byte, 0, 32), 0
	for i := range len(name) {
		if !isLetter(name[i]) {
			continue
		}
		if i > 0 && (!isLetter(name[i-1]) || name[i-1] >= 'a' && name[i] <= 'Z') {
			lastWord = len(letters)
		}
		letters = append(letters, toLower(name[i]))
	}

	joined := string(letters)
	for _, kind := range names {
		hasPart := slices.ContainsFunc(kind.parts, func(part string) bool { return strings.Contains(joined, part) })
		if hasPart || slices.Contains(kind.endings, joined[lastWord:]) {
			return kind.class
		}
	}
	return ordinary
}

var brackets = strings.NewReplacer("%5B", "[", "%5D", "]")

func toLower(letter byte) byte { return letter | 0x20 }

func isLetter(b byte) bool { return 'a' <= toLower(b) && toLower(b) <= 'z' }

func isAlphanumeric(b byte) bool { return isLetter(b) || '0' <= b && b <= '9' }

// namesIn yields each word of a text that could be a field's name, after the position at which it ends.
func namesIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			width := 1 // of what ends the name
			switch rest := text[i:]; {
			case rest == "":
			case isAlphanumeric(rest[0]) || strings.IndexByte("_.[]-", rest[0]) >= 0:
				continue
			case strings.HasPrefix(rest, "%5B") || strings.HasPrefix(rest, "%5D"):
				continue
			case strings.HasPrefix(rest, "%22"):
				width = len("%22")
			}
			if i > start && !yield(i, text[start:i]) {
				return
			}
			start = i + width
		}
	}
}

func hasName(text string, wanted func(name string) bool) bool {
	for _, name := range namesIn(text) {
		if wanted(name) {
			return true
		}
	}
	return false
}

// NamesSecret reports whether a header or a field of that name is meant for a secret.
func NamesSecret(name string) bool { return classOf(name) != ordinary }

// NamesPassword reports whether any word of a text is a name such as "password" or "cvc".
func NamesPassword(text string) bool {
	return hasName(text, func(name string) bool {
		return classOf(name) == password || strings.EqualFold(name, "identified") // as in SQL's IDENTIFIED BY
	})
}

var (
	noValue = regexp.MustCompile(`^(?i:\**|true|false|null|nil|none|undefined|yes\)|no\))$`) // MySQL says "(using password: YES)"
	// commonValue is a small number, a phrase, or what a reply says about a token.
	commonValue = regexp.MustCompile(`^(?:\d{1,5}|\pL+(?: \pL+)+\.?|` +
		`(?i:ok|yes|no|bearer|basic|token|valid|invalid|expired|missing|required|revoked|unknown|failed|denied))$`)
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
	uuid       = regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	separator  = regexp.MustCompile(`%..|[^A-Za-z0-9]`)
	runOfAKind = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	// readable is a number, or words in camel case with a number at either end.
	readable = regexp.MustCompile(`^\d{0,4}(?:[A-Z]{0,15}|[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{1,15}){0,5})\d{0,19}$`)
)

var opaque = regexp.MustCompile(`^[\w+=./-]{16,}$`)

// LooksLikeKey reports whether a header's value is one as a whole, whatever the header is called.
func LooksLikeKey(value string) bool {
	return opaque.MatchString(value) && (looksRandom(value) || len(value) >= 24 && strings.ContainsAny(value, "0123456789"))
}

// looksRandom reports whether a word seems to be generated, as a key is, and not written by a person.
func looksRandom(word string) bool {
	unreadable := 0
	for _, part := range separator.Split(word, -1) {
		if !readable.MatchString(part) {
			unreadable += len(part)
		}
	}
	return len(word) >= 16 && unreadable >= 10 || uuid.MatchString(word) || isJumbled(word)
}

// isJumbled reports whether a long word changes its letters' case more often than camel case does.
func isJumbled(word string) bool {
	runs := runOfAKind.FindAllString(word, -1)
	length := len(strings.Join(runs, ""))
	capitals := len(word) - len(strings.Map(dropCapital, word))
	isMixed := length < 3*len(runs) || length < 4*len(runs) && length < 3*capitals
	return length >= 20 && isMixed && word != strings.ToLower(word) && word != strings.ToUpper(word)
}

func dropCapital(r rune) rune {
	if unicode.IsUpper(r) {
		return -1
	}
	return r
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
