package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"seckill/internal/redact"
	"seckill/scenarios"
)

// The columns that are treated apart.
const (
	nameColumn = iota
	statusColumn
	_
	doublesColumn
)

var statusStyles = map[scenarios.Status]string{scenarios.Held: green, scenarios.Broken: red, scenarios.Inconclusive: yellow}

// table writes a row for each strategy, under a line for each server. A sweep
// has a row for each concurrency, under a line for each strategy.
func (p *page) table(results []Result) {
	header := columnsOf(results)
	var headings []string
	var rows [][]string
	for _, res := range results {
		heading, name := serverLine(res), res.Strategy
		if res.Sweep > 0 {
			heading, name = res.Strategy+" on "+heading, fmt.Sprint("c=", res.Sweep)
		}
		headings, rows = append(headings, redact.Printable(heading)), append(rows, row("  "+redact.Printable(name), res))
	}
	widths, total := columnWidths(header, rows, 2)
	if total > pageWidth {
		header[doublesColumn] = "doubles"
		if widths, total = columnWidths(header, rows, 2); total > pageWidth {
			widths, _ = columnWidths(header, rows, 1)
		}
	}

	p.line(p.row(header, widths, plain))
	for i, res := range results {
		if i == 0 || headings[i] != headings[i-1] {
			p.line(headings[i])
		}
		p.line(p.row(rows[i], widths, statusStyles[res.Status]))
		if broke := res.BrokenRules(); len(broke) > 0 && !slices.ContainsFunc(broke, hasColumn) {
			p.wrapped("    └ ", "      ", whatBroke(res))
		}
	}
}

func hasColumn(rule scenarios.Rule) bool {
	return rule == scenarios.DoubleGrants || rule == scenarios.Oversells
}

func (p *page) items(res Result) {
	const widestName = 18
	rows := itemRows(res, itemsShown)
	for _, cells := range rows[min(len(rows), 1):] {
		if name := []rune(cells[nameColumn]); len(name) > widestName { // the end is where names differ
			cells[nameColumn] = "…" + string(name[len(name)-widestName+1:])
		}
	}
	p.figures(rows)
}

// figures writes a table whose first row is its header.
func (p *page) figures(rows [][]string) {
	if rows == nil {
		return
	}
	for _, cells := range rows {
		for i, cell := range cells {
			cells[i] = redact.Printable(cell)
		}
	}
	p.line("")
	widths, _ := columnWidths(rows[0], rows[1:], 2)
	for _, cells := range rows {
		p.line(p.row(cells, widths, plain))
	}
}

// columnWidths includes the gap before each column; headers need only one space.
func columnWidths(header []string, rows [][]string, gap int) (widths []int, total int) {
	for column, title := range header {
		width := len(title) + 1
		for _, cells := range rows {
			width = max(width, utf8.RuneCountInString(cells[column])+gap)
		}
		if column == nameColumn {
			width -= gap
		}
		widths, total = append(widths, width), total+width
	}
	return widths, total
}

func (p *page) row(cells []string, widths []int, style string) string {
	var line strings.Builder
	for column, cell := range cells {
		switch column {
		case nameColumn:
			fmt.Fprintf(&line, "%-*s", widths[column], cell)
		case statusColumn:
			line.WriteString(p.paint(style, fmt.Sprintf("%*s", widths[column], cell)))
		default:
			fmt.Fprintf(&line, "%*s", widths[column], cell)
		}
	}
	return line.String()
}
