package proxied

import (
	"slices"
	"strings"
	"unicode"
)

// missedWrite returns the step in which either claim first goes on to change what it has read, or -1.
func (t *trial) missedWrite(s suspect) int {
	read := t.exchangeOf(s.stale)
	best, bestLikelihood := -1, 0
	for i, step := range t.Steps {
		follows := func(read int) bool { return i >= read && step.Claim == t.Steps[read].Claim }
		write := t.exchangeOf(i)
		if !write.Stores || !follows(s.stale) && !follows(s.rival) {
			continue
		}
		if likelihood := bearing(write, read, s.evidence); likelihood > bestLikelihood {
			best, bestLikelihood = i, likelihood
		}
	}
	return best
}

// bearing is higher the more likely a write is to have made the change in a read's reply. It is 0 if it cannot have.
func bearing(write, read exchange, evidence contrast) int {
	const mayTouch, touches, addsRows, setsTheColumn = 1, 2, 100, 200

	written := wordsOf(write.Text)
	isWritten := func(c change) bool { // an ORM puts the table's name before the column's
		name := strings.ToLower(c.before.Name)
		return slices.ContainsFunc(written, func(word string) bool {
			return name == word || strings.HasSuffix(name, "_"+word) || strings.HasSuffix(name, "."+word)
		})
	}
	switch {
	case write.Changes == nil || read.Mentions == nil:
		return mayTouch
	case !slices.ContainsFunc(write.Changes, func(table string) bool { return slices.Contains(read.Mentions, table) }):
		return 0
	case slices.ContainsFunc(evidence.changes, isWritten):
		return setsTheColumn
	case write.Adds:
		return addsRows
	case write.Picks != nil:
		return touches
	}
	// Outside SQL, a part of the key or the document is named in both.
	inBoth := slices.DeleteFunc(wordsOf(read.Text), func(word string) bool { return !slices.Contains(written, word) })
	return min(touches+len(inBoth), addsRows)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
