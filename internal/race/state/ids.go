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

func isNamedAsID(c Column) bool { return idName.MatchString(c.Path) }

// numberings returns the columns that behave as a sequence does: new rows bring whole numbers that follow
// on from each other, no two rows share one, and none ever changes.
func numberings(repeats [][]Sample) (columns []Column) {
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
			columns = append(columns, column)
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
