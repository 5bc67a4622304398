package lesson

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"seckill/internal/redact"
	"seckill/scenarios"
)

//go:embed lesson.tmpl
var page string

// HTML writes one offline page that steps through the ordering. Without scripts, and in print, it shows every step.
func HTML(w io.Writer, l *Lesson) error {
	t, err := template.New("lesson").Funcs(template.FuncMap{
		"number":   func(index int) int { return index + 1 },
		"crowded":  crowded,
		"isQuoted": func(line string) bool { return strings.HasPrefix(line, "  ") },
		"words":    func(o scenarios.Outcome) string { return strings.ReplaceAll(o.String(), "_", " ") },
	}).Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(redact.Escaping(w), l)
}

// crowded reports whether a column for each claim would be too narrow on a phone.
func crowded(l *Lesson) bool {
	const mostColumns, longestCommand = 2, 100
	long := func(s Step) bool { return len(s.Brief().Command) > longestCommand }
	return len(l.Claimants) > mostColumns || slices.ContainsFunc(l.Shown.Steps, long)
}
