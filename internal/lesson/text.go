package lesson

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
)

const (
	pageWidth   = 80
	gutter      = 6 // for a step's mark and number
	narrowest   = 24
	widest      = 36
	wrongMarker = ">>"
)

// Text writes the lesson for a terminal.
func Text(w io.Writer, l *Lesson) error {
	var text strings.Builder
	paragraph := func(sentences ...string) {
		for _, sentence := range sentences {
			if quoted, isQuoted := strings.CutPrefix(sentence, "  "); isQuoted {
				sentence = "  " + strings.ReplaceAll(wordwrap.WrapString(quoted, pageWidth-4), "\n", "\n    ")
			} else {
				sentence = wordwrap.WrapString(sentence, pageWidth)
			}
			text.WriteString(sentence + "\n")
		}
	}
	paragraph(l.Setting(), "")
	if doubt := l.Doubt(); doubt != "" {
		paragraph(doubt, "")
	}
	paragraph(l.Headline)
	paragraph(l.Notes...)
	if l.Burst != nil {
		paragraph(l.Burst.Sentence())
		text.WriteString("  " + l.Burst.Command + "\n")
	}
	paragraph("", l.Shown.Title+":", "")
	lanes := Lanes{l.Claimants}
	text.WriteString(lanes.Header())
	for i, step := range l.Shown.Steps {
		text.WriteString(lanes.Step(i, step))
	}
	paragraph("")
	paragraph(l.Afterwards()...)
	if l.Source != "" {
		paragraph("", l.File+":", "")
		for line := range strings.Lines(l.Source + "\n") {
			text.WriteString(strings.TrimRight("  "+strings.ReplaceAll(line, "\t", "  "), " \n") + "\n")
		}
	}
	if conclusion := l.Conclusion(); conclusion != nil {
		paragraph("")
		paragraph(conclusion...)
	}
	if l.Fix != nil {
		text.WriteString("  " + l.FixCommand() + "\n")
	}
	text.WriteString("\nReplay: " + l.Command + "\n")
	if l.subject.Own && l.Variables() != "" {
		paragraph(l.Variables())
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// Lanes lays steps out in a column for each claim.
type Lanes struct{ Claimants []string }

func (l Lanes) width() int { return min(max((pageWidth-gutter)/len(l.Claimants), narrowest), widest) }

// Header names the columns.
func (l Lanes) Header() string {
	names, rules := strings.Repeat(" ", gutter), strings.Repeat(" ", gutter)
	for i, user := range l.Claimants {
		names += fmt.Sprintf("%-*s", l.width(), fmt.Sprintf("claim %d (user %s)", i+1, user))
		rules += strings.Repeat("-", l.width()-2) + "  "
	}
	return strings.TrimRight(names, " ") + "\n" + strings.TrimRight(rules, " ") + "\n"
}

// Step returns the lines of the step with that index.
func (l Lanes) Step(index int, step Step) string {
	wrap := func(text string) []string {
		return strings.Split(strings.ReplaceAll(wordwrap.WrapString(text, uint(l.width()-3)), "\n", "\n  "), "\n")
	}
	lines := wrap(step.Command + " →\u00a0" + step.Reply) // the arrow stays with the reply
	switch {
	case step.Reply == "":
		lines = wrap(step.Command)
	case step.Woke:
		lines = wrap("wakes →\u00a0" + step.Reply)
	case len(lines) > 1 && strings.Contains(step.Reply, " "):
		lines = slices.Concat(wrap(step.Command), wrap("→ "+step.Reply))
	}
	for _, remark := range step.Remarks() {
		lines = append(lines, wrap(remark)...)
	}
	if step.Outcome != nil {
		lines = append(lines, "= "+strings.ToUpper(strings.ReplaceAll(step.Outcome.String(), "_", " ")))
	}
	var text strings.Builder
	margin := fmt.Sprintf("%*d ", gutter-1, index+1)
	if step.Wrong != "" {
		margin = wrongMarker + margin[len(wrongMarker):]
	}
	for _, line := range lines {
		fmt.Fprintf(&text, "%-*s%s\n", gutter+(step.Claim-1)*l.width(), margin, strings.ReplaceAll(line, "\u00a0", " "))
		margin = ""
	}
	for line := range strings.Lines(wordwrap.WrapString(step.Wrong, pageWidth-gutter)) {
		fmt.Fprintf(&text, "%-*s%s\n", gutter, wrongMarker, strings.TrimSpace(line))
	}
	return text.String()
}
