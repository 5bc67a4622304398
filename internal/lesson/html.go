package lesson

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed lesson.tmpl
var page string

// HTML writes one offline page that steps through the ordering. Without scripts it shows every step.
func HTML(w io.Writer, l *Lesson) error {
	t, err := template.New("lesson").Funcs(template.FuncMap{"number": func(index int) int { return index + 1 }}).Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, l)
}
