package reply

import "strings"

// pattern is the body of a kind of reply, with gaps where its ids and times go. Comparing
// a body with it is many times quicker than taking the body's outline.
type pattern struct {
	texts []string // around the gaps, so there is one more of them
	gaps  []gap
}

// gap takes one word that has a digit, and that stands for something. If only long ones were seen there, a short one may be a code.
type gap struct{ needsLong bool }

func patternOf(body string) *pattern { return &pattern{texts: []string{strings.Clone(body)}} }

var isInWord = func() (table [256]bool) {
	for _, b := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+") {
		table[b] = true
	}
	return table
}()

// firstWord is empty if the text begins with something else.
func firstWord(text string) (word string, hasDigit bool) {
	end := 0
	for end < len(text) && isInWord[text[end]] {
		hasDigit = hasDigit || text[end]-'0' <= 9
		end++
	}
	return text[:end], hasDigit
}

func (p *pattern) matches(body string) bool {
	for i, g := range p.gaps {
		rest, begins := strings.CutPrefix(body, p.texts[i])
		word, hasDigit := firstWord(rest)
		if !begins || !hasDigit || standsForNothing(word) || g.needsLong && len(word) <= longestCode {
			return false
		}
		body = rest[len(word):]
	}
	return body == p.texts[len(p.gaps)]
}

// widened returns a pattern that also matches another body of the same kind, or nil if they differ in more than such words.
func (p *pattern) widened(body string) *pattern {
	wider := &pattern{}
	for i, text := range p.texts {
		for !strings.HasPrefix(body, text) {
			start := startOfDifferentWord(text, body)
			old, oldHasDigit := firstWord(text[start:])
			word, hasDigit := firstWord(body[start:])
			if !oldHasDigit || !hasDigit || old == word {
				return nil
			}
			wider.add(text[:start], gap{needsLong: min(len(old), len(word)) > longestCode})
			text, body = text[start+len(old):], body[start+len(word):]
		}
		body = body[len(text):]
		if i == len(p.gaps) {
			wider.texts = append(wider.texts, text)
			break
		}

		word, hasDigit := firstWord(body)
		if !hasDigit {
			return nil
		}
		wider.add(text, gap{needsLong: p.gaps[i].needsLong && len(word) > longestCode})
		body = body[len(word):]
	}
	if body != "" {
		return nil
	}
	return wider
}

func (p *pattern) add(before string, g gap) {
	p.texts, p.gaps = append(p.texts, before), append(p.gaps, g)
}

func startOfDifferentWord(a, b string) (start int) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start > 0 && isInWord[a[start-1]] {
		start--
	}
	return start
}
