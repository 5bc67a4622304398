package advice

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/judge"
	"seckill/report"
	"seckill/scenarios"
)

// Raced is what the sentences about a pair take, besides the judge's facts.
type Raced struct {
	judge.Race

	Failure  string   // what failed, or why a participant gave no response
	Varied   []string // the fields in which the serial runs differed
	IDs      []string // the fields that may be ids
	Idle     string   // the participant that changed nothing
	IdleSaid string   // its reply
	// ChangesAfter is when the state changed with nothing sent, or is 0.
	ChangesAfter time.Duration
	// WitnessIsError is true if the witness is of an error under contention.
	WitnessIsError bool
	HasWait        bool // one of the two is a timer
	// OnlyRepliesDiffer is true if the witness ended in the state of a serial order.
	OnlyRepliesDiffer bool
}

// ExplainPair adds its sentences to a pair that has its status and figures.
func ExplainPair(p *report.Pair, r Raced, gap judge.RaceGap) {
	p.Reason = r.reason(p, gap)
	if p.Witness == nil {
		return
	}
	what := "this state"
	if r.OnlyRepliesDiffer {
		what = "these replies with this state"
	}
	p.Witness.Detail = fmt.Sprintf("No order of the two gives %s. It came in try %s, %s.", what, humanize.Comma(p.Witness.Try), r.offset(p))
	if r.WitnessIsError {
		p.Witness.Detail = fmt.Sprintf("Try %s got a server error that no serial run gave, though the state was right. "+
			"Retry inside the service or reply 409 or 503, or give --allow=%s.",
			humanize.Comma(p.Witness.Try), scenarios.ErrorsUnderContention)
	}
}

func (r Raced) offset(p *report.Pair) string {
	first, second, ms := p.Participants[0], p.Participants[1], p.Witness.OffsetMS
	if ms < 0 {
		first, second, ms = second, first, -ms
	}
	switch {
	case r.HasWait:
		return fmt.Sprintf("with %s sent %.1f ms after the before steps", second, ms)
	case ms < 0.1:
		return "with both sent at once"
	case first == second:
		return fmt.Sprintf("with the two begun %.1f ms apart", ms)
	}
	return fmt.Sprintf("with %s begun %.1f ms after %s", second, ms, first)
}

func (r Raced) reason(p *report.Pair, gap judge.RaceGap) string {
	switch gap {
	case judge.NoRaceGap:
	case judge.RaceInterrupted:
		return "the run was interrupted after " + p.Evidence.DescribeContests()
	case judge.RaceFailed:
		return r.Failure
	case judge.SerialRunsDiffer:
		return fmt.Sprintf("the same requests, sent one at a time, gave different results in %s; "+
			"have setup reset that and nothing else use it, wait for it with --settle, or leave it out with --ignore", someNames(r.Varied))
	case judge.StateUnchanged:
		return r.unchanged(p)
	case judge.TryUnconfirmed:
		return "a try fits no serial run, but that did not recur often enough to rule out chance, or the work of another sale; " +
			"race for longer with --for, on a service that nothing else is using"
	case judge.ErrorsUnconfirmed:
		return "the server errors were too few to put down to contention; race for longer with --for"
	case judge.OnlyIDsDiffer:
		return fmt.Sprintf("a try differs from the serial runs only in numbers that may be ids; "+
			"if they are, give --ignore=%s, and if not, observe them as JSON", strings.Join(r.IDs, ","))
	case judge.TriesUnanswered:
		return fmt.Sprintf("in %d of %s, a participant gave no response: %s", r.Unanswered, english.Plural(int(r.Tries), "try", "tries"), r.Failure)
	case judge.ParticipantIdle:
		return r.idle() + "; check it, and observe what it changes"
	case judge.FlipNotFound:
		return "no tries fell close to both sides of a moment at which the result flips; race for longer with --for, " +
			"and check that the two orders end differently, and that the timer or command takes the same time in each sale"
	case judge.NoTryOverlapped:
		return "the two never overlapped without both being turned away; race for longer with --for"
	}
	return ""
}

func (r Raced) idle() string {
	if r.IdleSaid == "" {
		return r.Idle + " never changed what is observed"
	}
	return fmt.Sprintf("%s never changed what is observed, and gave %s", r.Idle, r.IdleSaid)
}

func (r Raced) unchanged(p *report.Pair) string {
	text := r.idle()
	if p.Participants[0] != p.Participants[1] {
		text += ", nor did " + p.Participants[1]
	}
	switch {
	case r.ChangesAfter > 0:
		return fmt.Sprintf("%s; the state changes by itself after %v, so if that is a timer, add a participant with wait",
			text, r.ChangesAfter.Round(time.Millisecond))
	case len(p.Noise) > 0:
		return fmt.Sprintf("%s; %s varied from sale to sale, so check that each sale starts afresh, and observe what the requests change", text, someNames(p.Noise))
	}
	return text + "; check the requests, and observe what they change"
}

// someNames keeps a list short enough for a screen.
func someNames(names []string) string {
	const most = 12
	if len(names) > most {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("%d more", len(names)-most))
	}
	return english.WordSeries(names, "and")
}

// PairGate words the gate of a pair.
func PairGate(p report.Pair) report.Gate {
	g := report.Gate{Kind: report.RulesGate, Name: p.Name(), Verdict: judge.OfStatus(p.Status), Detail: p.Reason}
	switch {
	case p.Violations[scenarios.Unserializable] > 0:
		g.Summary, g.Detail = fmt.Sprintf("%s crossed, in try %s", p.Name(), humanize.Comma(p.Witness.Try)), p.Witness.Detail
	case p.Status == scenarios.Broken:
		g.Summary, g.Detail = p.Name()+" gave errors under contention", p.Witness.Detail
	case p.Status == scenarios.Held:
		g.Summary = p.Name() + " held in " + p.Evidence.DescribeContests()
	default:
		g.Summary = p.Name() + " could not be judged"
	}
	return g
}

// RaceHeadline names the first few pairs that broke, and counts the rest.
func RaceHeadline(gates []report.Gate) string {
	const mostNamed = 3
	var phrases []string
	counts := map[report.Verdict]int{}
	for _, g := range gates {
		if len(gates) == 1 || g.Kind == report.RunGate || g.Verdict == report.Fail && len(phrases) < mostNamed {
			phrases = append(phrases, g.Summary)
		} else {
			counts[g.Verdict]++
		}
	}
	count := func(verdict report.Verdict, noun, what string) {
		if n := counts[verdict]; n > 0 {
			phrases = append(phrases, english.Plural(n, noun, "")+" "+what)
		}
	}
	count(report.Fail, "more pair", "broke")
	count(report.Inconclusive, "pair", "could not be judged")
	count(report.Pass, "pair", "held")
	return strings.Join(phrases, "; ")
}

// RaceNotes says what was not compared as it is.
func RaceNotes(pairs []report.Pair) []string {
	var noise, drifting []string
	settle := 0.0
	for _, p := range pairs {
		noise, drifting, settle = append(noise, p.Noise...), append(drifting, p.Drifting...), max(settle, p.SettleMS)
	}
	slices.Sort(noise)
	slices.Sort(drifting)

	notes := []string{}
	if len(noise) > 0 {
		notes = append(notes, fmt.Sprintf("Not compared, as noise: %s.", someNames(slices.Compact(noise))))
	}
	if len(drifting) > 0 {
		notes = append(notes, fmt.Sprintf("Compared by the change within each sale: %s.", someNames(slices.Compact(drifting))))
	}
	if settle > 0 {
		notes = append(notes, fmt.Sprintf("Observations waited up to %.0f ms for late writes.", settle))
	}
	return notes
}
