// Package redact makes text from users, drivers and servers fit to print.
package redact

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	mask = "***"

	// longest is how many characters of a foreign message are worth showing.
	longest = 300
)

var (
	userinfo   = regexp.MustCompile(`://.*@`)
	login      = regexp.MustCompile(`[^\s"/]*:[^\s"]*@`) // of a URL without its scheme
	parameter  = regexp.MustCompile(`(?i)((?:password|token|secret)(?:[=:]|"\s*:\s*"))[^&\s"]+`)
	secretHint = regexp.MustCompile(`(?i)@|pass|token|secret`)
)

// HasSecret reports whether a URL may hold a password or a token.
func HasSecret(url string) bool { return secretHint.MatchString(url) }

// Secrets masks the given secrets, and the credentials of any URL.
func Secrets(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, mask)
		}
	}
	text = parameter.ReplaceAllString(text, "${1}"+mask)
	if userinfo.MatchString(text) {
		return userinfo.ReplaceAllString(text, "://"+mask+"@")
	}
	return login.ReplaceAllString(text, mask+"@")
}

// Printable turns text into one line that cannot control a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// Excerpt is the start of a server's message, fit for a report. It masks before
// it cuts, since half a URL no longer looks like one.
func Excerpt(text string) string {
	text = strings.Join(strings.Fields(Printable(Secrets(text))), " ")
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
