package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/internal/redact"
	"seckill/scenarios"
)

// repliesShown is how many replies of each outcome fit a screen; the JSON has more.
const repliesShown = 3

// replies shows what the user's own code said, under the outcome it was taken for.
func (p *page) replies(res Result) {
	if len(res.Replies) == 0 {
		return
	}
	width := max(len("replies"), len(humanize.Comma(res.Claims)))
	p.line("")
	p.line(fmt.Sprintf("%-17s %*s", "counted as", width, "replies"))
	p.replyRows(res.Replies, res.countedAs, width)
	p.replyRows(res.CancelReplies, cancelWords, width)
}

// cancelWords names what came of a cancel's click.
func cancelWords(outcome scenarios.Outcome) string {
	switch outcome {
	case scenarios.Granted:
		return "cancel done"
	case scenarios.Failed:
		return "cancel not done"
	default:
		return "cancel unknown"
	}
}

func (p *page) replyRows(all []Reply, nameOf func(scenarios.Outcome) string, width int) {
	for _, outcome := range scenarios.Outcomes() {
		replies := slices.DeleteFunc(slices.Clone(all), func(r Reply) bool { return r.Outcome != outcome })
		if len(replies) > repliesShown+1 {
			rest := Reply{Text: "(other replies)"}
			for _, r := range replies[repliesShown:] {
				rest.Count += r.Count
			}
			replies = append(replies[:repliesShown], rest)
		}
		name, shared := nameOf(outcome), sharedStart(replies)
		for _, r := range replies {
			if rest, ok := strings.CutPrefix(r.Text, shared); ok && shared != "" {
				r.Text = "…" + rest
			}
			line := fmt.Sprintf("  %-15s %*s  %s", name, width, humanize.Comma(r.Count), redact.Printable(replyText(r)))
			p.line(shortened(line, pageWidth))
			name = ""
		}
	}
}

// sharedStart is what to leave out of long replies, so that a line reaches the
// place where the commonest two differ.
func sharedStart(replies []Reply) string {
	const fits, context = 45, 15
	if len(replies) < 2 {
		return ""
	}
	a, b := []rune(replies[0].Text), []rune(replies[1].Text)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < fits {
		return ""
	}
	return string(a[:same-context])
}
