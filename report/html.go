package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

//go:embed html.tmpl
var htmlSource string

//go:embed html.css
var htmlStyle string

// HTML writes one page that needs no script and no network.
func HTML(w io.Writer, r *Report) error {
	t, err := template.New("report").Funcs(template.FuncMap{
		"gateWord": gateWord, "gateName": gateName, "replyText": replyText, "comma": humanize.Comma,
	}).Parse(htmlSource)
	if err != nil {
		return err
	}
	p := htmlPage{Report: r, Word: verdictWord(r), Style: template.CSS(htmlStyle), Extra: extraGates(r), Columns: columns[2:]}
	for _, results := range sections(r) {
		p.Sections = append(p.Sections, sectionOf(results))
	}
	return t.Execute(w, p)
}

type htmlPage struct {
	*Report
	Word     string
	Style    template.CSS
	Columns  []string
	Extra    []Gate
	Sections []htmlSection
}

type htmlSection struct {
	Title, Settings string
	Charts          []chart
	Results         []htmlResult
}

type htmlResult struct {
	Result
	Label, ServerLine, StatusWord string
	Colour                        int
	Cells, Sentences              []string
	Grants                        *chart
	Timelines                     []timeline
}

func sectionOf(results []Result) htmlSection {
	s := htmlSection{Title: title(results), Settings: settings(results)}
	if slices.ContainsFunc(results, timed) {
		s.Charts = []chart{histogramChart(results), percentileChart(results)}
	}
	for i, res := range results {
		cells := row("", res)
		shown := htmlResult{
			Result: res, Label: label(res), ServerLine: serverLine(res), Colour: colourOf(i),
			StatusWord: cells[1], Cells: cells[2:], Sentences: sentences(res),
		}
		round := 0 // the first witness's, if there is one
		for _, rule := range scenarios.Rules() {
			if witness, ok := res.Witnesses[rule]; ok {
				round = cmp.Or(round, witness.Round)
				shown.Timelines = append(shown.Timelines, timelineOf(rule, witness))
			}
		}
		if round = max(round, 1); round <= len(res.Rounds) {
			shown.Grants = new(grantsChart(res, round, shown.Colour))
		}
		s.Results = append(s.Results, shown)
	}
	return s
}

// colourOf picks one of the style sheet's colours.
func colourOf(i int) int { return i % 12 }
