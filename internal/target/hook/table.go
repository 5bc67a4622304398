package hook

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// table is what a database's client printed, without its decoration. A NULL is an empty cell.
type table struct {
	columns []string // nil if the client named none
	rows    [][]string
	isList  bool // even if it has only one row
}

var (
	// chatter is what psql, mysql and redis-cli say besides a result.
	chatter = regexp.MustCompile(`^(SET$|BEGIN$|COMMIT$|Time: \d|Timing is o|Pager usage is |Null display is |Expanded display is |` +
		`(mysql|mariadb): \[Warning\]|Warning: Using a password)`)
	rule     = regexp.MustCompile(`^[-+]{3,}$`)
	rowCount = regexp.MustCompile(`^\(\d+ \pL+\)$`) // psql's, in any language
	numbered = regexp.MustCompile(`^\d+[)~] `)      // redis-cli's, for a list or a set

	nulls      = []string{"NULL", "null", "nil", "(nil)", "None", "undefined"}
	emptyLists = []string{"(empty array)", "(empty set)", "(empty list or set)"}
)

// linesOf leaves out blank lines and chatter.
func linesOf(printed string) (lines []string) {
	for line := range strings.Lines(printed) {
		line = strings.TrimSpace(line)
		if line != "" && !chatter.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// undecorated parts the rows from the header of a table that has rules or a row count. Other lines are all rows.
func undecorated(lines []string) (header string, rows []string, err error) {
	if len(lines) == 1 && slices.Contains(emptyLists, lines[0]) {
		return "", nil, nil
	}
	var footer string
	if len(lines) > 1 && rowCount.MatchString(lines[len(lines)-1]) {
		lines, footer = lines[:len(lines)-1], lines[len(lines)-1]
	}
	if len(lines) > 2 && rule.MatchString(lines[0]) && rule.MatchString(lines[len(lines)-1]) {
		lines = lines[1 : len(lines)-1]
	}

	switch {
	case len(lines) > 1 && rule.MatchString(lines[1]):
		header, rows = lines[0], lines[2:]
	case footer != "":
		header, rows = lines[0], lines[1:]
	default:
		rows = lines
	}
	if slices.ContainsFunc(rows, rule.MatchString) || slices.ContainsFunc(rows, rowCount.MatchString) {
		return "", nil, errors.New("it has more than one result")
	}
	isOneNull := len(rows) == 0 && footer == "(1 row)" // psql prints a blank line
	if footer != "" && !isOneNull && !strings.HasPrefix(footer, fmt.Sprintf("(%d ", len(rows))) {
		return "", nil, fmt.Errorf("it says %s, and has %d", footer, len(rows))
	}
	return header, rows, nil
}

// tableOf reads the output of psql, mysql or redis-cli, or plain lines.
func tableOf(lines []string) (t table, _ error) {
	header, rows, err := undecorated(lines)
	if err != nil {
		return t, err
	}
	if header != "" {
		t.columns = cellsOf(header)
	}
	t.isList = len(rows) == 0 && header == "" || len(rows) > 0 && numbered.MatchString(rows[0])
	for _, row := range rows {
		t.rows = append(t.rows, cellsOf(row[len(numbered.FindString(row)):]))
	}
	return t, nil
}

func cellsOf(line string) []string {
	if len(line) > 1 && line[0] == '|' && line[len(line)-1] == '|' {
		line = strings.TrimSpace(line[1 : len(line)-1])
	}
	cells := []string{line}
	switch {
	case isDocument(line):
	case strings.Contains(line, "\t"):
		cells = strings.Split(line, "\t")
	case strings.Contains(line, "|"):
		cells = strings.Split(line, "|")
	case !strings.Contains(line, ", "): // that is a sentence, or a function's arguments
		cells = strings.Split(line, ",")
	}

	for i, cell := range cells {
		cell = strings.TrimPrefix(strings.TrimSpace(cell), "(integer) ")
		cells[i] = strings.Trim(cell, `"`)
		if slices.Contains(nulls, cell) {
			cells[i] = ""
		}
	}
	return cells
}

func isDocument(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}
