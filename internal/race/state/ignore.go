package state

import (
	"regexp"
	"slices"
	"strings"
)

// Ignore is the names of columns to leave out, each with all that lies within it.
type Ignore []string

var (
	ignorable = regexp.MustCompile(`^(json(\.[^.]+)+|observe\.\d+(\.status|\.cell\.\d+)?)$`)
	listIndex = regexp.MustCompile(`\[[\d*]*\]`)
)

// ParseIgnored reads a name such as json.items.0.version. An index into a list stands for all its rows.
func ParseIgnored(text string) (name string, ok bool) {
	name = listIndex.ReplaceAllString(strings.TrimSpace(text), "")
	if strings.HasPrefix(name, "json.") {
		isIndex := func(key string) bool { return strings.Trim(key, "0123456789*#") == "" }
		name = strings.Join(slices.DeleteFunc(strings.Split(name, "."), isIndex), ".")
	}
	return name, ignorable.MatchString(name)
}

func (i Ignore) covers(c Column) bool {
	if len(i) == 0 {
		return false
	}
	name, source := c.Name(), Column{Source: c.Source, Path: linesPath}.Name()
	return slices.ContainsFunc(i, func(ignored string) bool {
		return ignored == name || ignored == source || strings.HasPrefix(name, ignored+".")
	})
}

// OfJSON leaves out the names that are of one observer, so that the rest can apply to replies.
func (i Ignore) OfJSON() Ignore {
	return slices.DeleteFunc(slices.Clone(i), func(name string) bool { return !strings.HasPrefix(name, "json.") })
}
