package redact

import (
	"regexp"
	"slices"
	"strings"
)

// Mask stands in a secret's place.
const Mask = "***"

// Secrets masks a reply or an error. What only looks random stays, since it is most often an id.
func Secrets(text string, known ...[]string) string { return hide(text, inReply(text, known)) }

func inReply(text string, known [][]string) []Secret {
	isLabel := func(s Secret) bool { // as in {"key": "sold_out"}
		return s.Name == "key" && !strings.ContainsAny(text[s.Start:s.End], "0123456789")
	}
	return slices.Concat(slices.DeleteFunc(named(text), isLabel), findAll(text, credentials), occurrences(text, known))
}

// Start is Secrets for the first bytes of a text, at a cost that does not grow with the rest.
// It reads somewhat further, since half a secret would not be found.
func Start(text string, length int, known ...[]string) string {
	const further = 4 << 10 // a browser keeps no longer cookie
	found := inReply(text[:min(len(text), length+further)], known)
	text = text[:min(len(text), length)]
	return hide(text, slices.DeleteFunc(found, func(s Secret) bool { return s.Start >= len(text) }))
}

// Logins masks only what is a credential by its form, such as the password of a URL.
func Logins(text string) string { return hide(text, findAll(text, credentials)) }

// Values masks only the known values.
func Values(text string, known ...[]string) string { return hide(text, occurrences(text, known)) }

// Own masks text that comes from the user's side, such as a command's stderr. There, what looks random is taken for a key.
func Own(text string, known ...[]string) string {
	return hide(text, inOwnText(text), occurrences(text, known))
}

var (
	recordID = regexp.MustCompile(`^(?:` + uuid.String() + `|[[:xdigit:]]{24})$`) // a UUID, or MongoDB's ObjectId
	anyValue = form{pattern: regexp.MustCompile(`([\w+/-]{8,})=?`), except: regexp.MustCompile(`^\d{4}-\d\d-\d\d|^\d+$|^\D+=$`)}
)

// Stored masks a service's command to its database, or the reply to that command, where values have no names.
// What looks random is masked, except for a record's id. If the command or the reply speaks of a token or a session, that is too.
func Stored(command, text string) string {
	keys := randomWord
	keys.only = func(word string) bool { return looksRandom(word) && !recordID.MatchString(word) }
	if hasName(command+" "+text, isTokenName) {
		keys = anyValue
		keys.only = func(word string) bool {
			return looksRandom(word) || IsSecret("", word) && (text != command || mixed.MatchString(word))
		}
	}
	return hide(text, keys.find(text), cardNumber.find(text))
}

// isTokenName leaves out the keys of SQL.
func isTokenName(name string) bool { return NamesSecret(name) && !strings.EqualFold(name, "key") }

// A piece is long enough to be worth stealing, or was cut short.
var piece = regexp.MustCompile(`([\w+/-]{12,}|[\w+/-]{4,}…)`)

// Pieces masks the words of text that are parts of known secrets, as a session's id is of its signed cookie.
func Pieces(text string, known ...[]string) string {
	isPart := func(word string) bool {
		holdsIt := func(value string) bool {
			return strings.Contains(strings.Join(spellings(value), " "), strings.TrimSuffix(word, "…"))
		}
		return slices.ContainsFunc(known, func(values []string) bool { return slices.ContainsFunc(values, holdsIt) })
	}
	return hide(text, form{pattern: piece, only: isPart}.find(text))
}

// hide puts one mask in place of secrets that overlap or touch.
func hide(text string, found ...[]Secret) string {
	all := slices.Concat(found...)
	slices.SortFunc(all, func(a, b Secret) int { return a.Start - b.Start })
	var masked strings.Builder
	done := 0
	for i, secret := range all {
		if i == 0 || secret.Start > done {
			masked.WriteString(text[done:secret.Start] + Mask)
		}
		done = max(done, secret.End)
	}
	return masked.String() + text[min(done, len(text)):]
}
