package proxy

import (
	"hash/maphash"
	"strings"
)

// Field is one part of a reply that can be compared with the same part of another.
type Field struct {
	Name   string // of a column; empty for the rest, such as the number of rows
	Text   string // short, as in "remaining=1"
	Digest uint64 // of the whole value, in every row
}

// shownRows is how many of a column's values are shown.
const shownRows = 3

var digestSeed = maphash.MakeSeed()

// digest adds a value to the digest of those before it.
func digest(before uint64, value string) uint64 {
	return maphash.Comparable(digestSeed, struct {
		before uint64
		value  string
	}{before, value})
}

func plainField(text string) Field { return Field{Text: text, Digest: digest(0, text)} }

// column collects the values of one column, row by row.
type column struct {
	name   string
	count  int
	shown  []string
	digest uint64
}

// add takes a value, and what writes it if it is to be shown.
func (c *column) add(value string, show func() string) {
	c.count++
	c.digest = digest(c.digest, value)
	if c.count <= shownRows {
		c.shown = append(c.shown, show())
	}
}

func (c *column) field() Field {
	values := strings.Join(c.shown, ",")
	if c.count > shownRows {
		values += ",…"
	}
	return Field{Name: c.name, Text: showField(oneLine(c.name, valueLength), values), Digest: c.digest}
}
