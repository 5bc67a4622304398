package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/mitchellh/go-wordwrap"

	"seckill/internal/redact"
	"seckill/scenarios"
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

// Text writes the report for a terminal: the verdict, then each scenario's
// table, histograms and findings.
func Text(w io.Writer, r *Report, colour bool) error {
	p := &page{colour: colour}
	p.verdict(r)
	scale := scaleOf(r.Results)
	for _, scenario := range scenarios.All() {
		results := slices.DeleteFunc(slices.Clone(r.Results), func(res Result) bool { return res.Scenario != scenario })
		if len(results) == 0 {
			continue
		}
		p.line("")
		p.line(p.paint(bold, string(scenario)+":") + " " + settings(results))
		p.table(results)
		p.histograms(results, scale)
		for _, res := range results {
			p.replies(res)
		}
		p.findings(results)
	}
	if len(r.Results) > 0 {
		p.line("")
		for _, note := range r.Notes {
			p.wrapped("Note: ", "  ", note)
		}
		p.line("Repeat: " + r.Command)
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
	word := strings.ToUpper(string(r.Verdict))
	if r.Partial {
		word += " (partial)"
	}
	style := map[Verdict]string{Pass: green, Fail: red, Inconclusive: yellow}[r.Verdict]
	headline := wordwrap.WrapString(word+": "+redact.Printable(r.Headline), pageWidth)
	p.line(strings.Replace(headline, word, p.paint(style, word), 1))
}

// settings describes the sales of one scenario.
func settings(results []Result) string {
	fullest := slices.MaxFunc(results, func(a, b Result) int { return int(a.Claims - b.Claims) })
	var parts []string
	if fullest.Stock != nil {
		parts = append(parts, counted(*fullest.Stock, "coupon"))
	}
	claims := counted(fullest.Claims, "claim")
	if len(fullest.Rounds) > 1 {
		claims += fmt.Sprintf(" in %d rounds", len(fullest.Rounds))
	}
	parts = append(parts, claims)
	if fullest.Scenario.LimitsUsers() {
		parts = append(parts, humanize.Comma(fullest.Clicks)+" per user")
	}
	return strings.Join(append(parts, humanize.Comma(int64(fullest.Concurrency))+" at a time"), ", ")
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// label names a result within its scenario.
func label(res Result) string { return string(res.Backend) + " " + res.Strategy }

// millis shows a latency in at most five characters.
func millis(ms float64) string {
	switch {
	case ms < 0.9995:
		return fmt.Sprintf("%.0fµs", ms*1000)
	case ms < 9.95:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0fms", ms)
	case ms < 99_950:
		return fmt.Sprintf("%.1fs", ms/1000)
	}
	return fmt.Sprintf("%.0fs", ms/1000)
}
