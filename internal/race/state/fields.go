package state

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Field is one thing that is compared.
type Field struct {
	Column
	Kind FieldKind
	// Row is a row of a list, without its noise. Its cells are joined by CellBreak.
	Row string
}

// FieldKind says what a field's value is.
type FieldKind int

// The kinds.
const (
	Value   FieldKind = iota // of a column that is in no list
	Count                    // of a list's rows that read as Row
	Sum                      // of a noisy column's numbers, in the rows that read as Row, or in all if that is empty
	Repeats                  // how many of a noisy column's values another row has too, as when two invoices get one number
)

// CellBreak parts the cells of a Row.
const CellBreak = "\x1f"

// Noise stands in the place of what differs from one sale to the next.
const Noise = "*"

// fields is a look without its noise, and without the order of its lists.
type fields struct {
	values  map[Field]string
	numbers map[Field]float64
	terms   map[Field]int // how many numbers are in the sum of each column
	ids     map[use]bool
}

// use is a word or a value in a column.
type use struct {
	column Column
	text   string
}

func (f *Filter) fieldsOf(l *Look) fields {
	found := fields{values: map[Field]string{}, numbers: map[Field]float64{}, terms: map[Field]int{}, ids: map[use]bool{}}
	for _, n := range l.nodes {
		f.collect(n, found)
	}
	return found
}

func (f *Filter) collect(n node, into fields) {
	if f.Ignore.covers(n.column) {
		return
	}
	switch n.kind {
	case scalar:
		into.values[Field{Column: n.column}] = f.spell(n)
		f.addUp(n, "", into)
	case object:
		for _, part := range n.parts {
			f.collect(part, into)
		}
	case list:
		for _, item := range n.parts {
			row := f.spell(item)
			into.numbers[Field{n.column, Count, row}]++
			f.addUp(item, row, into)
		}
	}
}

// addUp keeps what can be compared of the values that spell hides: their sum, since they may be figures that drift, and their repeats.
func (f *Filter) addUp(n node, row string, into fields) {
	for leaf := range n.leaves() {
		if !f.isNoisy(leaf.column) || f.Ignore.covers(leaf.column) || f.Restless[leaf.column] {
			continue
		}
		number, isNumber := numberIn(leaf.text)
		if isNumber && f.isTime(number) || clockOrDate.MatchString(leaf.text) {
			continue
		}
		into.noteID(leaf)
		if !isNumber || isNamedAsID(leaf.column) {
			continue
		}
		if row != "" {
			into.numbers[Field{leaf.column, Sum, row}] += number
		}
		leaf.column.Label = ""
		total := Field{Column: leaf.column, Kind: Sum}
		into.numbers[total] += number
		into.terms[total]++
	}
}

var clockOrDate = regexp.MustCompile(`\d:\d\d|^\d{4}[-/]\d\d[-/]\d\d`)

// noteID counts a value that its column has had already. Observers that show the same JSON share their columns here.
func (found fields) noteID(leaf node) {
	if !hasDigit(leaf.text) {
		return
	}
	if leaf.column.isOfJSON() {
		leaf.column.Source = 0
	}
	id, field := use{leaf.column, leaf.text}, Field{Column: leaf.column, Kind: Repeats}
	repeats := found.numbers[field]
	if found.ids[id] {
		repeats++
	}
	found.ids[id], found.numbers[field] = true, repeats
}

func numberIn(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.Trim(text, "$€£¥"), 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// isTime reports whether a number is a Unix time within a year of now, in seconds or in a smaller unit.
func (f *Filter) isTime(number float64) bool {
	const year = 366 * 24 * 60 * 60
	return slices.ContainsFunc([]float64{1, 1e3, 1e6, 1e9}, func(perSecond float64) bool {
		return math.Abs(number/perSecond-float64(f.Now.Unix())) < year
	})
}

// spell returns a text that is the same for two nodes if they differ only in noise and order.
func (f *Filter) spell(n node) string {
	if n.kind == scalar {
		return f.withoutNoise(n)
	}
	var parts []string
	isKeyed := false
	for _, part := range n.parts {
		if f.Ignore.covers(part.column) {
			continue
		}
		text := f.spell(part)
		if part.kind != scalar {
			text = "(" + strings.ReplaceAll(text, CellBreak, " ") + ")"
		}
		if part.key != "" {
			text, isKeyed = part.key+"="+text, true
		}
		parts = append(parts, text)
	}
	if n.kind == list || isKeyed {
		slices.Sort(parts)
	}
	return strings.Join(parts, CellBreak)
}

// withoutNoise keeps those words of a noisy column that every repeat had, as in "order * is paid".
func (f *Filter) withoutNoise(n node) string {
	switch {
	case f.Restless[n.column]:
		return Noise
	case !f.isNoisy(n.column):
		return n.text
	}
	var kept []string
	for each := range strings.FieldsSeq(n.text) {
		if !f.words[n.column][each] {
			each = Noise
		}
		kept = append(kept, each)
	}
	return strings.Join(slices.Compact(kept), " ")
}
