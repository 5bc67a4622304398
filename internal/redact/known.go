package redact

import (
	"encoding/json"
	"html"
	"net/url"
	"os"
	"slices"
	"strings"
)

// KnownInHeader is Known for a header. A service may echo only the token of "Bearer TOKEN", or one cookie of several.
func KnownInHeader(name, value string) (values []string) {
	value = strings.TrimSpace(value)
	switch {
	case IsPlainHeader(name):
	case strings.EqualFold(name, "Cookie"):
		for pair := range strings.SplitSeq(value, ";") {
			cookie, content, _ := strings.Cut(strings.TrimSpace(pair), "=")
			if content = strings.Trim(content, `"`); IsSecretCookie(cookie, content) {
				values = append(values, content)
			}
		}
	default:
		value = value[len(schemeAtStart.FindString(value)):]
		values = Known(value)
		if IsSecret(name, value) && !strings.HasPrefix(value, "http") { // Known has found the secrets of a Referer
			values = append(values, value)
		}
	}
	return values
}

// IsPlainHeader reports whether a header never holds a secret, however its value looks.
func IsPlainHeader(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "accept") || strings.HasPrefix(name, "sec-ch-") ||
		slices.Contains([]string{"host", "user-agent", "content-type", "content-length", "cache-control", "x-requested-with"}, name)
}

// KnownInEnvironment returns the secrets among the variables that a command inherits, and those that it is given besides.
func KnownInEnvironment(given []string) (values []string) {
	for _, variable := range append(os.Environ(), given...) {
		name, value, _ := strings.Cut(variable, "=")
		if NamesSecret(name) && IsSecret(name, value) && name != "PWD" && name != "OLDPWD" {
			values = append(values, value)
		}
	}
	return values
}

// MayShow is false if a text has the value in none of its spellings. It is quick enough to ask of a million values.
func MayShow(text, value string) bool {
	// Letters and digits are spelled alike everywhere, except for the two after a %.
	longest, start := "", 0
	for i := 0; i <= len(value); i++ {
		if i < len(value) && isAlphanumeric(value[i]) {
			continue
		}
		if i-start > len(longest) {
			longest = value[start:i]
		}
		start = i + 1
		if strings.HasPrefix(value[i:], "%") {
			start += 2
		}
	}
	return strings.Contains(text, longest)
}

// spellings returns the forms in which a service may echo a value that it was sent.
func spellings(value string) []string {
	inQuery := url.QueryEscape(value)
	if inQuery == value {
		return []string{value}
	}
	quoted, _ := json.Marshal(value) // a string always can be
	inJSON := string(quoted[1 : len(quoted)-1])
	all := []string{
		value, html.EscapeString(value), inQuery, strings.ReplaceAll(inQuery, "+", "%20"),
		inJSON, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value), strings.ReplaceAll(inJSON, "/", `\/`),
	}
	if decoded, err := url.PathUnescape(value); err == nil {
		all = append(all, decoded)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// occurrences finds known values. A number below 1000 is no secret, and would take a reply's own code with it.
func occurrences(text string, known [][]string) (found []Secret) {
	for _, values := range known {
		for _, value := range values {
			if len(value) < 4 && strings.Trim(value, "0123456789") == "" || !MayShow(text, value) {
				continue
			}
			for _, spelling := range spellings(value) {
				found = append(found, placesOf(text, spelling)...)
			}
		}
	}
	return found
}

// placesOf takes a short value only as a whole word.
func placesOf(text, value string) (found []Secret) {
	inWord := func(i int) bool { return i >= 0 && i < len(text) && isAlphanumeric(text[i]) }
	for start := 0; ; start++ {
		offset := strings.Index(text[start:], value)
		if offset < 0 {
			return found
		}
		start += offset
		end := start + len(value)
		if len(value) >= 8 || !inWord(start-1) && !inWord(end) {
			found = append(found, Secret{Start: start, End: end})
		}
	}
}
