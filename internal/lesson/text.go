package lesson

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
)

const (
	pageWidth   = 80
	screenLines = 60
	gutter      = 6 // for a step's mark and number
	narrowest   = 24
	widest      = 36
	wrongMarker = ">>"

	wholeElsewhere = "(--out lesson.html saves every step, in full)\n"
)

// Text writes the lesson for a terminal. That of a service leads with the answer, and fits on one screen.
func Text(w io.Writer, l *Lesson) error {
	lanes := Lanes{l.Claimants}
	opening, ending := l.opening()+lanes.Header(), l.ending()
	room := math.MaxInt
	if l.subject.Own {
		room = screenLines - strings.Count(opening+ending+wholeElsewhere, "\n")
	}
	steps, isWhole := l.Shown.excerpt(lanes, room)
	if !isWhole {
		steps += wholeElsewhere
	}
	_, err := io.WriteString(w, opening+steps+ending)
	return err
}

func (l *Lesson) opening() string {
	text := paragraph(l.Setting(), "")
	if answer := l.Answer(); answer != nil {
		text += paragraph(answer...) + "\n"
	}
	if doubt := l.Doubt(); doubt != "" {
		text += paragraph(doubt, "")
	}
	text += paragraph(l.Headline) + paragraph(l.Notes...)
	if l.Burst != nil {
		text += paragraph(l.Burst.Sentence()) + "  " + l.Burst.Command + "\n"
	}
	return text + paragraph("", l.Shown.Title+":", "")
}

func (l *Lesson) ending() string {
	text := "\n" + paragraph(l.Afterwards()...)
	if l.Source != "" {
		text += paragraph("", l.File+":", "")
		for line := range strings.Lines(l.Source + "\n") {
			text += strings.TrimRight("  "+strings.ReplaceAll(line, "\t", "  "), " \n") + "\n"
		}
	}
	if conclusion := l.Conclusion(); conclusion != nil {
		text += "\n" + paragraph(conclusion...)
	}
	if l.Fix != nil {
		text += "  " + l.FixCommand() + "\n"
	}
	text += "\nReplay: " + l.Command + "\n"
	if l.subject.Own && l.Variables() != "" {
		text += paragraph(l.Variables())
	}
	return text
}

// paragraph wraps each sentence. One that begins with two spaces stays indented.
func paragraph(sentences ...string) string {
	var text strings.Builder
	for _, sentence := range sentences {
		if quoted, isQuoted := strings.CutPrefix(sentence, "  "); isQuoted {
			sentence = "  " + strings.ReplaceAll(wordwrap.WrapString(quoted, pageWidth-4), "\n", "\n    ")
		} else {
			sentence = wordwrap.WrapString(sentence, pageWidth)
		}
		text.WriteString(sentence + "\n")
	}
	return text.String()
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
	step = step.Brief()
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
