package metrics

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	blank = "*"
	gap   = "\x00" // where a word was

	// mostWords cuts long replies at the same place, however long their ids are.
	mostWords = 64

	// fewValues is how many different words one place can hold and be a code.
	fewValues = 8
)

// wording is the words of some replies that share their punctuation.
type wording struct {
	words []string
	count int64
}

// split takes a text's words out of its frame. An id, a time, a decimal or a
// piece of base64 is one word.
func split(text string) (frame string, words []string) {
	var rest strings.Builder
	for i := 0; i < len(text) && len(words) < mostWords; {
		if n := wordLength(text[i:]); n > 0 {
			words, i = append(words, text[i:i+n]), i+n
			rest.WriteString(gap)
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		rest.WriteRune(max(r, ' '))
		i += size
	}
	return rest.String(), words
}

func wordLength(text string) int {
	for i, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+/=*", r):
		case (r == '.' || r == ':') && i > 0 && i+1 < len(text) && isDigit(text[i-1]) && isDigit(text[i+1]):
		default:
			return i
		}
	}
	return len(text)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func join(frame string, words []string) string {
	var text strings.Builder
	for _, word := range words {
		before, after, _ := strings.Cut(frame, gap)
		text.WriteString(before)
		text.WriteString(word)
		frame = after
	}
	return text.String() + frame
}

// blankVarying blanks the words that are ids rather than codes. A code stays,
// however rare, where its place holds few others; among ids it must be common.
func blankVarying(wordings []wording) {
	for place := range wordings[0].words {
		counts := map[string]int64{}
		var total int64
		for _, w := range wordings {
			counts[w.words[place]] += w.count
			total += w.count
		}
		varies := len(counts) > fewValues || counts[blank] > 0 || total > 1 && int64(len(counts)) == total
		for _, w := range wordings {
			word := w.words[place]
			if common := counts[word] > 1 && counts[word]*20 >= total; varies && !common || isSerial(word) {
				w.words[place] = blank
			}
		}
	}
}

// isSerial is true of a time of day, and of more digits than a code has. A time
// in seconds takes few values in one burst, and would pass for a code.
func isSerial(word string) bool {
	digits := 0
	for _, b := range []byte(word) {
		if isDigit(b) {
			digits++
		}
	}
	return digits > 9 || strings.Contains(word, ":")
}
