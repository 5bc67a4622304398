package spec

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
)

// Names is what a message calls the settings that are not flags for its reader, as in a Go test.
// Without an entry, a setting is called by its flag.
type Names map[string]string

var settingInBraces = regexp.MustCompile(`\{+[a-z-]+\}+`)

// Fill names the settings that a text has in braces, as in "raise {claims}".
func (n Names) Fill(text string) string {
	return settingInBraces.ReplaceAllStringFunc(text, func(braced string) string {
		setting := braced[1 : len(braced)-1]
		if setting[0] == '{' { // a request's placeholder
			return braced
		}
		return cmp.Or(n[setting], "--"+setting)
	})
}

// Sprintf fills a format before its arguments, which may be the user's own text.
func (n Names) Sprintf(format string, args ...any) string {
	return fmt.Sprintf(n.Fill(format), args...)
}

// bad blames a setting in a sentence that names it.
func (n Names) bad(setting, format string, args ...any) error {
	return BadInput{Setting: setting, Err: errors.New(n.Sprintf(format, args...))}
}
