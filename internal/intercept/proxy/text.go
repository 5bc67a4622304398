package proxy

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"seckill/internal/redact"
)

// Lengths, in characters.
const (
	commandLength = 32 << 10
	replyLength   = 4 << 10
	valueLength   = 80
	keyLength     = 400 // also the most items of a list
)

const hidden = redact.Mask

// scanLimit is how many bytes of a value are searched for secrets. Far fewer are ever shown.
const scanLimit = 4096

// namesSecret reports whether text has a word such as "password".
func namesSecret(text string) bool { return redact.NamesPassword(text[:min(len(text), scanLimit)]) }

// oneLine makes text fit to print, and cuts it to a length.
func oneLine(text string, length int) string {
	text = redact.Logins(text[:min(len(text), length+scanLimit)])
	text = strings.Join(strings.Fields(redact.Printable(text)), " ")
	return cut(text, length)
}

func cut(text string, length int) string {
	count := 0
	for position := range text {
		if count == length {
			return text[:position] + "…"
		}
		count++
	}
	return text
}

// showValue writes a string or a blob that the service sent or got.
func showValue(value string) string {
	switch {
	case namesSecret(value): // such as a JSON document with a password in it
		return hidden
	case !utf8.ValidString(value):
		return cut(fmt.Sprintf("0x%.*x", valueLength, value), valueLength)
	}
	return oneLine(value, valueLength)
}

// showField writes one value of a result.
func showField(name, value string) string {
	if namesSecret(name) {
		value = hidden
	}
	return name + "=" + value
}

func success(text string) Reply {
	text = oneLine(text, replyLength)
	return Reply{Text: text, Fields: []Field{plainField(text)}}
}

func failure(text string) Reply {
	reply := success(text)
	reply.Failed = true
	return reply
}

// counted writes "no rows", "1 row" or "3 rows".
func counted[Number int | int64 | uint64](count Number, noun string) string {
	switch count {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// wordSet makes a set of the words in text.
func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}
