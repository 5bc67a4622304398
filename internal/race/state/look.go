// Package state compares what a service shows from one sale to the next. It learns from
// repeats which parts are noise, and which figures drift. It has no I/O.
package state

import (
	"fmt"
	"hash/maphash"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Column is a place in a text. The rows of a list share their columns.
type Column struct {
	Source int    // which of the texts, counted from 1
	Path   string // as in json.payments.state, or cell.2 in a line of text

	// Lines of text share their columns only if they have as many cells, and begin with the same word or with none.
	Cells int
	Label string
}

const (
	statusPath = "status"
	linesPath  = "lines"
	cellPath   = "cell."
)

// Name is how ignore spells the column.
func (c Column) Name() string {
	switch {
	case c.isOfJSON():
		return c.Path
	case c.Path == linesPath:
		return fmt.Sprint("observe.", c.Source)
	}
	return fmt.Sprintf("observe.%d.%s", c.Source, c.Path)
}

func (c Column) isOfJSON() bool { return strings.HasPrefix(c.Path, "json") }

func (c Column) child(key string) Column {
	c.Path += "." + key
	return c
}

type kind int

const (
	scalar kind = iota
	object
	list
)

// node is a part of a text.
type node struct {
	kind   kind
	column Column
	key    string // in its object; empty for a cell
	text   string // of a scalar
	parts  []node
}

// Text is a reply, or what a command printed.
type Text struct {
	Status int
	Body   string
}

// Look is some texts, read at one time.
type Look struct {
	nodes []node
	// digests has the same number for a column whenever it holds the same values, in any order.
	digests map[Column]uint64
}

var seed = maphash.MakeSeed()

// Read takes each text as JSON, or else as lines of cells. Its keys and values go through rename.
func Read(rename func(string) string, texts ...Text) *Look {
	l := &Look{digests: map[Column]uint64{}}
	for i, text := range texts {
		status := node{column: Column{Source: i + 1, Path: statusPath}, text: strconv.Itoa(text.Status)}
		l.nodes = append(l.nodes, status, reader(rename).body(i+1, text.Body))
	}
	for leaf := range l.leaves() {
		l.digests[leaf.column] += maphash.String(seed, leaf.text)
	}
	return l
}

// Differences returns the columns whose values are not the same in two looks.
func (l *Look) Differences(other *Look) (columns []Column) {
	for column, digest := range l.digests {
		if other.digests[column] != digest {
			columns = append(columns, column)
		}
	}
	for column := range other.digests {
		if _, shared := l.digests[column]; !shared {
			columns = append(columns, column)
		}
	}
	return columns
}

func (l *Look) leaves() iter.Seq[node] { return node{kind: object, parts: l.nodes}.leaves() }

func (n node) leaves() iter.Seq[node] { return func(yield func(node) bool) { n.walk(yield) } }

func (n node) walk(yield func(node) bool) bool {
	if n.kind == scalar {
		return yield(n)
	}
	for _, part := range n.parts {
		if !part.walk(yield) {
			return false
		}
	}
	return true
}

// deepest is how far JSON is taken apart. What lies deeper is compared as text.
const deepest = 32

func isJSON(text string) bool {
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && gjson.Valid(text)
}

// reader renames what it reads.
type reader func(string) string

func (rename reader) body(source int, body string) node {
	root := Column{Source: source, Path: "json"}
	if body = strings.TrimSpace(body); isJSON(body) {
		return rename.json(root, gjson.Parse(body), 0)
	}

	lines := node{kind: list, column: Column{Source: source, Path: linesPath}}
	for line := range strings.Lines(body) {
		switch line = strings.Trim(line, " \r\n"); {
		case line == "":
		case isJSON(line):
			lines.parts = append(lines.parts, rename.json(root, gjson.Parse(line), 0))
		default:
			lines.parts = append(lines.parts, readLine(lines.column, rename(line)))
		}
	}
	return lines
}

func (rename reader) json(column Column, value gjson.Result, depth int) node {
	n := node{column: column}
	switch {
	case value.Type == gjson.String:
		n.text = rename(value.Str)
	case value.Type != gjson.JSON || depth == deepest:
		n.text = rename(value.Raw)
	case value.IsArray():
		n.kind = list
		for _, item := range value.Array() {
			n.parts = append(n.parts, rename.json(column, item, depth+1))
		}
	case isKeyedByID(value):
		n.kind = list
		for key, item := range value.ForEach {
			id := node{column: column.child("key"), text: rename(key.Str)}
			n.parts = append(n.parts, node{kind: object, column: column, parts: []node{id, rename.json(column, item, depth+1)}})
		}
	default:
		n.kind = object
		for key, item := range value.ForEach {
			part := rename.json(column.child(rename(key.Str)), item, depth+1)
			part.key = rename(key.Str)
			n.parts = append(n.parts, part)
		}
	}
	return n
}

// isKeyedByID reports whether an object is a list in all but name, as {"17": ..., "18": ...} is.
func isKeyedByID(value gjson.Result) bool {
	for key := range value.ForEach {
		if !hasDigit(key.Str) {
			return false
		}
	}
	return true
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

var (
	// word keeps a time of day whole.
	word  = regexp.MustCompile(`(?:\d:\d|[^\s,;:=<>"'()\[\]])+`)
	label = regexp.MustCompile(`^[A-Z]?[a-z_]+$`)
)

// readLine splits a row of a table at its bars or tabs, and any other line into words.
func readLine(lines Column, line string) node {
	cells := strings.Split(strings.ReplaceAll(line, "\t", "|"), "|")
	if len(cells) == 1 {
		cells = word.FindAllString(line, -1)
	}
	row := node{kind: object, column: lines}
	for i, cell := range cells {
		column := Column{Source: lines.Source, Path: cellPath + strconv.Itoa(i+1), Cells: len(cells)}
		if i > 0 && label.MatchString(row.parts[0].text) {
			column.Label = row.parts[0].text
		}
		row.parts = append(row.parts, node{column: column, text: strings.TrimSpace(cell)})
	}
	return row
}
