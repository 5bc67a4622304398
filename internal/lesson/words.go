package lesson

import (
	"cmp"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/intercept/explore"
	"seckill/internal/redact"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

func ruleWords(rule scenarios.Rule) string { return strings.ReplaceAll(string(rule), "_", " ") }

func comma(n int) string { return humanize.Comma(int64(n)) }

// word fills in the lesson's sentences.
func (l *Lesson) word(survey explore.Summary) {
	chosen := l.subject.Chosen
	var rules, counted []string
	for _, rule := range scenarios.Rules() {
		if n := l.Rules[rule]; n > 0 {
			rules, counted = append(rules, ruleWords(rule)), append(counted, ruleWords(rule)+" in "+comma(n))
		}
	}
	if n := survey.BrokenByDeadlock; n > 0 {
		const rule = "an error for a deadlock"
		rules, counted = append(rules, rule), append(counted, rule+" in "+comma(n))
	}
	tried := english.Plural(l.Orderings, "ordering", "")
	if !l.Exhaustive {
		tried += " tried"
	}
	switch {
	case chosen && l.Broken > 0:
		l.Headline, l.Shown.Title = "This ordering breaks the rules: "+strings.Join(rules, ", ")+".", "The ordering"
	case chosen:
		l.Headline, l.Shown.Title = "This ordering keeps the rules.", "The ordering"
	case l.Broken > 0 && l.subject.Own:
		l.Headline, l.Shown.Title = fmt.Sprintf("%s, and the last broke the rules: %s.", tried, strings.Join(rules, ", ")), "The broken ordering"
	case l.Broken > 0:
		l.Headline, l.Shown.Title = fmt.Sprintf("%s, %s broken: %s.", tried, comma(l.Broken), strings.Join(counted, ", ")), "The shortest broken ordering"
	case l.Deadlocks > 0:
		l.Headline, l.Shown.Title = tried+", 0 broken; a deadlock in "+comma(l.Deadlocks)+".", "The shortest ordering with a deadlock"
	default:
		l.Headline, l.Shown.Title = tried+", 0 broken.", "One of the orderings"
	}

	l.Notes = l.notes(survey)

	l.Command = cmp.Or(l.subject.OwnCommand, l.Explain()) + catalogue.FaultFlags(l.Faults, l.Retries) + " --claimants=" + shellescape.Quote(strings.Join(l.Claimants, ","))
	if l.Stock != nil {
		l.Command += " --stock=" + shellescape.Quote(l.subject.Rules.SpellStock())
	}
	var order []string
	for _, move := range l.subject.movesToReplay(survey.Shown) {
		order = append(order, move.String())
	}
	l.Command += " --order=" + strings.Join(order, ",") + l.subject.ServerFlag
}

// movesToReplay leaves out a service's last moves, which follow by themselves and may be many.
func (s Subject) movesToReplay(p *explore.Ordering) []explore.Move {
	moves := p.Order()
	for s.Own && len(moves) > 1 && !p.Steps[len(moves)-1].Forced {
		moves = moves[:len(moves)-1]
	}
	return moves
}

// notes says what the orderings do not show.
func (l *Lesson) notes(survey explore.Summary) []string {
	notes, s := []string{}, l.subject
	note := func(when bool, text string) {
		if when {
			notes = append(notes, text)
		}
	}
	note(survey.OutOfTime, "Not exhaustive: its time ran out, having tried those with the fewest switches between claims first. --for gives it longer.")
	note(survey.Stopped && !survey.OutOfTime, "Not exhaustive: it stopped there, having tried those with the fewest switches between claims first. --max-orderings raises the limit.")
	note(survey.Interrupted, "Not exhaustive: it was interrupted.")
	note(survey.Retried, "Not exhaustive: retries have no end, so a claim that lost tried again only after another had ended.")
	note(survey.Differed, "Not exhaustive: a replay differed, so some orderings were out of reach.")
	note(len(l.Faults) > 0 && !s.Chosen, "Each ordering has at most one fault.")
	if s.Own {
		note(survey.Unanswered > survey.BrokenByDeadlock, fmt.Sprintf("In %s, a claim got an error and no answer.", english.Plural(survey.Unanswered, "ordering", "")))
		note(s.BreaksAlone, "It breaks with one claim at a time too, so look beyond a race: does --setup make a fresh sale of this --stock?")
		return notes
	}

	note(l.Lesson.Inside, "This strategy is racy all the same. Its race is inside one server command, where no ordering of commands can reach it.")
	note(l.Expect == scenarios.Racy && l.Broken == 0 && !l.Lesson.Inside,
		"This strategy is racy all the same. To see it break, leave out --claimants, --stock, --order, --step and --max-orderings.")
	note(l.Expect == scenarios.Safe && l.Broken > 0, "This strategy is meant to be safe.")
	return notes
}

// FixCommand explains the fix, or is empty if there is none.
func (l *Lesson) FixCommand() string {
	if l.Fix == nil {
		return ""
	}
	return l.Fix.Explain() + catalogue.FaultFlags(l.Faults, l.Retries) + l.subject.ServerFlag
}

// Variables says what to set before the replay, or is empty.
func (l *Lesson) Variables() string {
	names := redact.Variables(l.Command)
	if names == "" {
		return ""
	}
	return "Values that may hold a secret are left out: set " + names + " first, or add --claimants, --stock and --order to your own command."
}

// Setting describes the sale.
func (l *Lesson) Setting() string {
	text := fmt.Sprintf("%s/%s on ", l.Scenario, l.Name)
	if l.Embedded {
		text += "embedded "
	}
	text += l.Server + ", with " + l.claimantsAndStock()
	if flags := catalogue.FaultFlags(l.Faults, l.Retries); flags != "" {
		text += ", under" + flags
	}
	return text
}

func (l *Lesson) claimantsAndStock() string {
	text := "claims by " + english.WordSeries(l.Claimants, "and")
	if l.Stock != nil {
		text += " and a stock of " + cmp.Or(l.subject.Rules.SpellItems(), humanize.Comma(*l.Stock))
	}
	return text
}

// Afterwards is what the audit found, and each broken rule that no step is marked with.
func (l *Lesson) Afterwards() []string {
	said := []string{"There was no audit, so the replies alone were judged."}
	if l.Shown.Issued != nil {
		said[0] = fmt.Sprintf("Afterwards the store counts %d issued.", *l.Shown.Issued)
	}
	if counter := l.Shown.Counter; counter != nil && *counter > *l.Shown.Issued {
		said = append(said, fmt.Sprintf("Its counter ran on to %d, by design; that is no violation.", *counter))
	}
	marked := false
	for _, rule := range scenarios.Rules() {
		if detail, broke := l.Shown.Violations[rule]; broke && marked {
			said = append(said, "Also "+ruleWords(rule)+": "+detail+".")
		} else if broke {
			marked = true
		}
	}
	return said
}

// Conclusion says why a built-in strategy holds or fails, and what fixes it.
func (l *Lesson) Conclusion() []string {
	switch {
	case l.subject.Own:
		return nil
	case l.Fix == nil && l.Expect == scenarios.Racy:
		return []string{"Why it fails: " + l.Why + "."}
	case l.Fix == nil && l.Broken > 0:
		return []string{"Why it was meant to hold: " + l.Why + "."}
	case l.Fix == nil:
		return []string{"Why it holds: " + l.Why + "."}
	}
	return []string{"Why it fails: " + l.Why + ".", fmt.Sprintf("The fix is %s (%s): %s.", l.Fix.Name, l.Fix.Does, l.Fix.Why)}
}

// Remarks says what else there is to know of a step.
func (s Step) Remarks() (remarks []string) {
	remark := func(when bool, text string) {
		if when {
			remarks = append(remarks, text)
		}
	}
	remark(s.Blocked, "… blocked: it waits for a lock")
	remark(s.Fault == scenarios.LostReply, "✗ it ran, but no reply comes")
	remark(s.Fault == scenarios.Crash, "✗ the claim crashes here")
	remark(s.Folded > 0, fmt.Sprintf("(then %d more, not reordered)", s.Folded))
	remark(s.Stalled, "… waits inside the service")
	return remarks
}
