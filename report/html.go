package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/internal/redact"
	"seckill/scenarios"
)

//go:embed html.tmpl html_chart.tmpl html_pairs.tmpl
var htmlTemplates embed.FS

//go:embed html.css
var htmlStyle string

// HTML writes one page that needs no script and no network.
func HTML(w io.Writer, r *Report) error {
	t, err := template.New("html.tmpl").Funcs(template.FuncMap{
		"gateWord": gateWord, "gateName": gateName, "replyText": replyText, "outcomeWords": outcomeWords, "cancelWords": cancelWords,
		"comma": humanize.Comma, "pairRows": pairRows, "witnessRows": witnessRows, "pairSentences": pairSentences,
		"countedAs": countedAsWords,
	}).ParseFS(htmlTemplates, "*.tmpl")
	if err != nil {
		return err
	}
	p := htmlPage{Report: r, Word: verdictWord(r), Style: template.CSS(htmlStyle), Extra: extraGates(r)}
	for i, results := range sections(r) {
		p.Sections = append(p.Sections, sectionOf(r, results, i+1))
	}
	p.fold()
	return t.Execute(redact.Escaping(w), p)
}

type htmlPage struct {
	*Report
	Word     string
	Style    template.CSS
	Extra    []Gate
	Sections []htmlSection
}

type htmlSection struct {
	ID, Title, Settings string
	Columns             []string
	Rows                []htmlRow
	Timings             [][]string
	Comparison          []chart
	Cards               []*htmlCard
	Lone                bool // it has the report's only result, whose card then comes first
}

type htmlRow struct {
	Result
	Label, StatusWord, Broke string
	NewServer                string // empty if the row above has the same
	CardID                   string // empty without a card
	Pen                      pen
	Cells                    []string
}

func sectionOf(r *Report, results []Result, number int) htmlSection {
	s := htmlSection{
		ID: fmt.Sprint("s", number), Title: title(results), Settings: settings(results),
		Columns: columnsOf(results)[2:], Timings: timingRows(results), Lone: len(r.Results) == 1,
	}
	lines := slices.Collect(slices.Chunk(results, 1))
	if swept(results) {
		lines = byStrategy(results)
		s.Comparison = sweepCharts(lines)
	} else {
		s.Comparison = latencyCharts(results)
	}
	for i, line := range lines {
		s.addLine(line, penOf(i), r.Gates)
	}
	return s
}

// addLine adds the rows and cards of one result, or of one strategy's sweep.
func (s *htmlSection) addLine(line []Result, p pen, gates []Gate) {
	carded := notable(line)
	firstBroken := slices.IndexFunc(carded, func(res Result) bool { return res.Status == scenarios.Broken })
	for _, res := range line {
		r := rowOf(res, p)
		if len(s.Rows) == 0 || serverLine(s.Rows[len(s.Rows)-1].Result) != serverLine(res) {
			r.NewServer = serverLine(res)
		}
		if i := slices.IndexFunc(carded, func(other Result) bool { return other.Sweep == res.Sweep }); i >= 0 {
			r.CardID = fmt.Sprint(s.ID, "-", len(s.Rows)+1)
			card := cardOf(r, gates)
			if i == firstBroken || i == len(carded)-1 { // a long sweep would otherwise run to megabytes
				card.draw(s.Lone)
			}
			s.Cards = append(s.Cards, card)
		}
		s.Rows = append(s.Rows, r)
	}
}

func rowOf(res Result, p pen) htmlRow {
	cells := row("", res)
	return htmlRow{Result: res, Label: label(res), Pen: p, StatusWord: cells[1], Broke: whatBroke(res), Cells: cells[2:]}
}

// tally is the rows of a section that have one status.
type tally struct {
	Status       scenarios.Status
	Words, Broke string
}

// Tallies sums a section up for the index.
func (s htmlSection) Tallies() (tallies []tally) {
	if len(s.Rows) == 1 {
		return []tally{{s.Rows[0].Status, s.Rows[0].StatusWord, s.Rows[0].Broke}}
	}
	for _, rows := range groupBy(s.Rows, func(r htmlRow) string { return r.StatusWord }) {
		tallies = append(tallies, tally{Status: rows[0].Status, Words: fmt.Sprint(len(rows), " ", rows[0].StatusWord)})
	}
	return tallies
}

// fold hides the charts of a long report's cards, except for the first few that did not pass.
func (p htmlPage) fold() {
	const mostOpen = 4
	var cards []*htmlCard
	for _, s := range p.Sections {
		cards = append(cards, s.Cards...)
	}
	if len(cards) <= mostOpen {
		return
	}
	open := 0
	for _, card := range cards {
		card.Folded = card.passed() || open == mostOpen
		if !card.Folded {
			open++
		}
	}
}

func outcomeWords(o scenarios.Outcome) string { return strings.ReplaceAll(o.String(), "_", " ") }

func countedAsWords(res Result, o scenarios.Outcome) string {
	return strings.ReplaceAll(res.countedAs(o), "_", " ")
}
