package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"seckill/internal/redact"
	"seckill/scenarios"
)

// pairs writes a row for each pair, unless there is only one, and then those of which there is more to say.
func (p *page) pairs(pairs []Pair) {
	if len(pairs) > 1 {
		rows := pairRows(pairs)
		widths, _ := columnWidths(rows[0], rows[1:], 2)
		p.line("")
		p.line(p.row(rows[0], widths, plain))
		for i, pair := range pairs {
			p.line(p.row(rows[i+1], widths, statusStyles[pair.Status]))
		}
	}
	for _, pair := range pairs {
		if len(pairSentences(pair)) == 0 {
			continue
		}
		p.line("")
		if len(pairs) > 1 {
			p.line(p.paint(bold, redact.Printable(pair.Name())))
		}
		p.pair(pair)
	}
}

func (p *page) pair(pair Pair) {
	p.witness(witnessRows(pair))
	for _, sentence := range pairSentences(pair) {
		p.wrapped("  ", "    ", sentence)
	}
	if pair.Status == scenarios.Broken { // unwrapped, so that it can be pasted
		p.line("  " + redact.Printable(pair.Command))
	}
}

// witness writes a table or, if that is too wide, a block for each run.
func (p *page) witness(rows [][]string) {
	const gap = 2
	if rows == nil {
		return
	}
	widths, total := make([]int, len(rows[0])), 0
	for column := range widths {
		for _, cells := range rows {
			cells[column] = redact.Printable(cells[column])
			widths[column] = max(widths[column], utf8.RuneCountInString(cells[column]))
		}
		total += gap + widths[column]
	}
	if total > pageWidth {
		p.witnessBlocks(rows)
		return
	}
	for _, cells := range rows {
		var line strings.Builder
		for column, cell := range cells {
			fmt.Fprintf(&line, "  %-*s", widths[column], cell)
		}
		p.line(line.String())
	}
}

func (p *page) witnessBlocks(rows [][]string) {
	for _, cells := range rows[1:] {
		p.line("  " + cells[0])
		for column, cell := range cells {
			if column > 0 && cell != "" {
				p.wrapped("    ", "      ", rows[0][column]+": "+cell)
			}
		}
	}
}

func (md *markdown) pairs(pairs []Pair) {
	md.table(pairRows(pairs))
	for _, pair := range pairs {
		if len(pairSentences(pair)) == 0 {
			continue
		}
		md.block("### %s", pair.Name())
		md.table(witnessRows(pair))
		for _, sentence := range pairSentences(pair) {
			md.block("%s", sentence)
		}
		md.WriteString("Only this pair:\n\n    " + redact.Printable(pair.Command) + "\n\n")
	}
}

// explainPair names the broken rules in the type, and shows the pair as a terminal would.
func (p *junitProblem) explainPair(pair Pair) {
	var rules []string
	for rule, n := range pair.Violations {
		if n > 0 && !slices.Contains(pair.Allowed, rule) {
			rules = append(rules, string(rule))
		}
	}
	if rules != nil {
		p.Type = strings.Join(slices.Sorted(slices.Values(rules)), ",")
	}
	var shown page
	shown.pair(pair)
	if shown.text.Len() > 0 {
		p.Text = shown.text.String()
	}
}
