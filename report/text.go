package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"seckill/internal/redact"
)

const pageWidth = 80

// Terminal styles, as SGR parameters.
const (
	plain  = ""
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

var verdictStyles = map[Verdict]string{Pass: green, Fail: red, Inconclusive: yellow}

// Text writes the report for a terminal: the verdict, then each scenario's
// table, histograms and findings.
func Text(w io.Writer, r *Report, colour bool) error {
	p := &page{colour: colour}
	p.verdict(r)
	p.notRun(r.Skipped)
	p.pairs(r.Pairs)
	scale := scaleOf(r.Results)
	for _, results := range sections(r) {
		p.line("")
		name := redact.Printable(title(results)) + ":"
		heading := wordwrap.WrapString(name+" "+redact.Printable(settings(results)), pageWidth)
		p.line(strings.Replace(heading, name, p.paint(bold, name), 1))
		p.table(results)
		p.figures(timingRows(results))
		switch {
		case len(r.Results) == 1:
			p.buckets(results[0])
		case !swept(results):
			p.histograms(results, scale)
		}
		detailed := notable(results)
		for _, res := range detailed {
			p.items(res)
			p.replies(res)
		}
		p.findings(detailed)
	}
	p.gates(r)
	if len(r.Results)+len(r.Pairs) > 0 && (r.Command != "" || len(r.Notes) > 0) {
		p.line("")
		for _, note := range r.Notes {
			p.wrapped("Note: ", "  ", note)
		}
		if names := redact.Variables(r.Command); names != "" {
			p.wrapped("Note: ", "  ", "To paste a command from here, set "+names+" to what you gave; it may hold a secret.")
		}
		if r.Command != "" {
			p.line("Repeat: " + redact.Printable(r.Command))
		}
	}
	_, err := io.WriteString(w, p.text.String())
	return err
}

type page struct {
	text   strings.Builder
	colour bool
}

func (p *page) line(text string) { p.text.WriteString(strings.TrimRight(text, " ") + "\n") }

// wrapped writes a paragraph, which may quote a server or a user.
func (p *page) wrapped(first, rest, text string) {
	for line := range strings.SplitSeq(wordwrap.WrapString(redact.Printable(text), uint(pageWidth-max(len(first), len(rest)))), "\n") {
		p.line(first + line)
		first = rest
	}
}

func (p *page) paint(style, text string) string {
	if !p.colour || style == plain {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p *page) verdict(r *Report) {
	word := verdictWord(r)
	headline := wordwrap.WrapString(word+": "+redact.Printable(r.Headline), pageWidth)
	p.line(strings.Replace(headline, word, p.paint(verdictStyles[r.Verdict], word), 1))
}

// notRun gives each reason once for which something that the verdict needs was skipped.
func (p *page) notRun(skipped []Skipped) {
	said := map[string]bool{}
	for _, s := range skipped {
		if s.Required && !said[s.Reason] {
			said[s.Reason] = true
			p.wrapped("  Not run: ", "    ", s.Reason)
		}
	}
}

// gates lists the thresholds and the comparison under each strategy's name.
func (p *page) gates(r *Report) {
	gates := extraGates(r)
	for i, g := range gates {
		if i == 0 {
			p.line("")
		}
		if i == 0 || g.Subject != gates[i-1].Subject {
			p.line(p.paint(bold, redact.Printable(cmp.Or(g.FullName(), "the run"))))
		}
		p.wrapped("  ", "    ", fmt.Sprintf("%s %s: %s", gateWord(g), gateName(g), cmp.Or(g.Detail, g.Summary)))
	}
}
