package report_test

import (
	"io"
	"strings"
	"testing"

	"seckill/report"
)

func TestNoFormatHoldsAControlCharacter(t *testing.T) {
	const text = "a\u009bb\u202ec"
	r := &report.Report{
		Schema: report.Schema, Verdict: report.Fail, Headline: text, Command: text,
		Gates: []report.Gate{{Name: text, Verdict: report.Fail, Detail: text}},
	}
	for name, render := range map[string]func(io.Writer, *report.Report) error{
		"HTML": report.HTML, "JUnit": report.JUnit, "JSON": report.JSON, "Markdown": report.Markdown,
	} {
		var out strings.Builder
		err := render(&out, r)
		shown := strings.Contains(out.String(), `a\u009bb\u202ec`) || strings.Contains(out.String(), "a b c")
		if err != nil || !shown || strings.ContainsAny(out.String(), "\u009b\u202e") {
			t.Errorf("%s: %v in %q", name, err, &out)
		}
		if name != "JSON" {
			continue
		}
		if read, err := report.Parse([]byte(out.String())); err != nil || read.Headline != text {
			t.Errorf("the JSON reads back as %+v, %v", read, err)
		}
	}
}
