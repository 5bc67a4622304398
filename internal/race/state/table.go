package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Absent is the cell of a state that lacks a field, or a list's rows.
const Absent = "(none)"

// Difference is a field or a list that is not the same in some states, with a cell for each of them.
type Difference struct {
	Column
	Kind  FieldKind
	Cells []string
}

// Table returns what differs between states, in words for a reader.
func (f *Filter) Table(states []State) (table []Difference) {
	const mostFields = 1000
	lists, fields := map[Column][]Field{}, differing(states)
	for _, field := range fields[:min(len(fields), mostFields)] {
		switch {
		case field.Kind == Count:
			lists[field.Column] = append(lists[field.Column], field)
		case field.Kind == Value || field.Row == "" || !slices.ContainsFunc(table, func(d Difference) bool { return d.Name() == field.Name() }):
			table = append(table, Difference{field.Column, field.Kind, f.cells(field, states)})
		}
	}
	for column, rows := range lists {
		table = append(table, Difference{column, Count, f.listCells(withOtherRows(rows, states), states)})
	}
	slices.SortStableFunc(table, func(a, b Difference) int { return cmp.Or(a.Source-b.Source, strings.Compare(a.Path, b.Path)) })
	return table
}

// withOtherRows adds the rows that the states have in common, if the list is short.
func withOtherRows(rows []Field, states []State) []Field {
	const short = 4
	all := slices.Clone(rows)
	for field := range states[0] {
		if field.Kind == Count && field.Column == rows[0].Column && !slices.Contains(all, field) {
			all = append(all, field)
		}
		if len(all) > short {
			return rows
		}
	}
	slices.SortFunc(all, func(a, b Field) int { return strings.Compare(a.Row, b.Row) })
	return all
}

// differing puts the sum of a whole column before those of its rows.
func differing(states []State) []Field {
	found := map[Field]bool{}
	for _, state := range states {
		for field, text := range state {
			if slices.ContainsFunc(states, func(other State) bool { return other[field] != text }) {
				found[field] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b Field) int { return cmp.Or(strings.Compare(a.Row, b.Row), strings.Compare(a.Path, b.Path)) })
}

func (f *Filter) cells(field Field, states []State) (cells []string) {
	for _, state := range states {
		text, has := state[field]
		switch {
		case field.Kind == Value && !has:
			text = Absent
		case f.Drifts(field):
			text = signed(cmp.Or(text, "0"))
		case field.Kind == Sum:
			text = cmp.Or(text, "0")
		}
		cells = append(cells, text)
	}
	return cells
}

func signed(number string) string {
	if strings.HasPrefix(number, "-") {
		return number
	}
	return "+" + number
}

func (f *Filter) listCells(rows []Field, states []State) (cells []string) {
	names := rowNames(rows)
	for _, state := range states {
		var parts []string
		for i, row := range rows {
			switch count := state[row]; {
			case count == "":
			case f.Drifts(row):
				parts = append(parts, signed(count)+" "+names[i])
			case count == "1":
				parts = append(parts, names[i])
			default:
				parts = append(parts, fmt.Sprintf("%s × %s", count, names[i]))
			}
		}
		cells = append(cells, cmp.Or(strings.Join(parts, "; "), Absent))
	}
	return cells
}

// rowNames shortens long rows to the cells that tell them apart, and else to those that are not noise.
func rowNames(rows []Field) (names []string) {
	const short = 40
	split := make([][]string, len(rows))
	for i, row := range rows {
		for cell := range strings.SplitSeq(row.Row, CellBreak) {
			split[i] = append(split[i], cmp.Or(cell, "-"))
		}
	}
	rowsWith := map[string]int{}
	for _, cells := range split {
		for _, cell := range distinct(slices.Clone(cells)) {
			rowsWith[cell]++
		}
	}
	isInAll := func(cell string) bool { return rowsWith[cell] == len(rows) }
	for _, cells := range split {
		cells = slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return strings.HasSuffix(cell, "="+Noise) })
		telling := slices.DeleteFunc(slices.Clone(cells), isInAll)
		if len(strings.Join(cells, " ")) > short && len(telling) > 0 {
			cells = telling
		}
		names = append(names, cmp.Or(strings.TrimSpace(strings.Join(cells, " ")), "row"))
	}
	return names
}
