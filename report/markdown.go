package report

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/internal/redact"
)

// Markdown writes the report for a job summary.
func Markdown(w io.Writer, r *Report) error {
	var md markdown
	md.block("## %s: %s", verdictWord(r), r.Headline)
	md.pairs(r.Pairs)
	for _, results := range sections(r) {
		md.block("### %s: %s", title(results), settings(results))
		rows := [][]string{append([]string{"server", "strategy"}, columnsOf(results)[1:]...)}
		for _, res := range results {
			cells := row(res.Strategy+res.point(), res)
			if broke := whatBroke(res); broke != "" {
				cells[statusColumn] += ": " + broke
			}
			rows = append(rows, append([]string{serverLine(res)}, cells...))
		}
		md.table(rows)
		md.table(timingRows(results))
		for _, res := range notable(results) {
			md.findings(res)
		}
	}
	rows := [][]string{{"verdict", "strategy", "gate", "detail"}}
	for _, g := range extraGates(r) {
		rows = append(rows, []string{gateWord(g), g.FullName(), gateName(g), cmp.Or(g.Detail, g.Summary)})
	}
	md.table(rows)
	for _, skipped := range r.Skipped {
		md.block("Skipped %s: %s", skipped.FullName(), skipped.Reason)
	}
	for _, note := range r.Notes {
		md.block("Note: %s", note)
	}
	if r.Command != "" {
		md.WriteString("Repeat:\n\n    " + redact.Printable(r.Command) + "\n")
	}
	_, err := io.WriteString(w, md.String())
	return err
}

type markdown struct{ strings.Builder }

// markup is what could begin a tag, a link, a cell, a formula or emphasis.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@]|://|www\\.")

func escaped(text string) string {
	return markup.ReplaceAllStringFunc(redact.Printable(text), func(mark string) string {
		if len(mark) > 1 && mark[0] == 'w' {
			return `www\.`
		}
		return `\` + mark
	})
}

// line fills each %s with text that stays text.
func (md *markdown) line(format string, texts ...string) {
	for _, text := range texts {
		before, after, _ := strings.Cut(format, "%s")
		md.WriteString(before + escaped(text))
		format = after
	}
	md.WriteString(format + "\n")
}

func (md *markdown) block(format string, texts ...string) { md.line(format+"\n", texts...) }

// table writes nothing if there is only the header.
func (md *markdown) table(rows [][]string) {
	if len(rows) < 2 {
		return
	}
	for i, cells := range rows {
		md.line("|"+strings.Repeat(" %s |", len(cells)), cells...)
		if i == 0 {
			md.line("|" + strings.Repeat("---|", len(cells)))
		}
	}
	md.line("")
}

func (md *markdown) findings(res Result) {
	said := sentences(res)
	if len(said)+len(res.Replies)+len(res.Items) == 0 {
		return
	}
	md.block("**%s**", strings.TrimSpace(label(res)))
	for _, sentence := range said {
		md.line("- %s", sentence)
	}
	if res.Explain != "" {
		md.line("- To see how: %s", res.Explain)
	}
	if res.Evidence.Hunt != "" {
		md.line("- %s", res.Evidence.Hunt)
	}
	md.line("")
	md.table(itemRows(res, itemsShown))
	rows := [][]string{{"counted as", "replies", "reply"}}
	for _, reply := range res.Replies {
		rows = append(rows, []string{res.countedAs(reply.Outcome), humanize.Comma(reply.Count), replyText(reply)})
	}
	for _, reply := range res.CancelReplies {
		rows = append(rows, []string{cancelWords(reply.Outcome), humanize.Comma(reply.Count), replyText(reply)})
	}
	md.table(rows)
}
