package state

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// A set-up that restarts a sequence makes its ids the same in every sale. They are noise all the
// same, since a transaction that is rolled back under contention leaves a gap in them.

var idName = regexp.MustCompile(`([._-](id|ID|pk)|[a-z](Id|ID))$`)

// sequenceName is of a field that may be a sequence, or a figure.
var sequenceName = regexp.MustCompile(`(?i)(number|num|nr|no|seq|sequence|serial|invoice|receipt|ref|reference|key)$`)

// figureName is of a field that counts something, although it may begin at 1 as a sequence does.
var figureName = regexp.MustCompile(`(?i)(amount|balance|count|lines|items|price|qty|quantity|stock|sum|total|units)$`)

// numbering is a column that behaves as a sequence does, with its lowest number.
type numbering struct {
	Column
	first int64
}

// mayBeID is for a column that is not named as one. A cell of a line has no name at all.
func (n numbering) mayBeID() bool {
	return n.Cells > 1 || sequenceName.MatchString(n.Path) || n.first == 1 && !figureName.MatchString(n.Path)
}

func isNamedAsID(c Column) bool { return idName.MatchString(c.Path) }

// numberings returns the columns that behave as a sequence does: new rows bring whole numbers that follow
// on from each other, no two rows share one, and none ever changes.
func numberings(repeats [][]Sample) (columns []numbering) {
	added, ruledOut := map[Column]map[int64]bool{}, map[Column]bool{}
	for _, sample := range slices.Concat(repeats...) {
		earlier, later := wholeNumbers(sample.Previous, ruledOut), wholeNumbers(sample.After, ruledOut)
		for column, numbers := range earlier {
			for n := range numbers {
				ruledOut[column] = ruledOut[column] || !later[column][n]
				delete(later[column], n)
			}
		}
		for column, numbers := range later {
			if added[column] == nil {
				added[column] = map[int64]bool{}
			}
			maps.Copy(added[column], numbers)
		}
	}

	for column, numbers := range added {
		sorted := slices.Sorted(maps.Keys(numbers))
		if !ruledOut[column] && len(sorted) > 0 && sorted[len(sorted)-1]-sorted[0] == int64(len(sorted)-1) {
			columns = append(columns, numbering{column, sorted[0]})
		}
	}
	return columns
}

// wholeNumbers returns those of each column, and notes the columns that have one twice.
func wholeNumbers(l *Look, repeated map[Column]bool) map[Column]map[int64]bool {
	numbers := map[Column]map[int64]bool{}
	for leaf := range l.leaves() {
		n, err := strconv.ParseInt(leaf.text, 10, 64)
		if err != nil {
			continue
		}
		if numbers[leaf.column] == nil {
			numbers[leaf.column] = map[int64]bool{}
		}
		repeated[leaf.column] = repeated[leaf.column] || numbers[leaf.column][n]
		numbers[leaf.column][n] = true
	}
	return numbers
}
