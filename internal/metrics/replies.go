package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"seckill/internal/redact"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

const (
	repliesListed = 10 // under each outcome
	otherReplies  = "(other replies)"
	mostSamples   = 32 // of a kind
)

// replyKinds counts the replies of each kind, and keeps the text of a few.
type replyKinds map[uint32]*replyKind

type replyKind struct {
	load.Reply
	Counts  [scenarios.Queued + 1]int64 // by outcome
	Samples []string
	masked  bool // all its samples are
}

func (kinds replyKinds) of(r *load.Reply) *replyKind {
	k := kinds[r.Kind]
	if k == nil {
		k = &replyKind{Reply: *r}
		k.Text = ""
		kinds[r.Kind] = k
	}
	return k
}

func (kinds replyKinds) add(outcome scenarios.Outcome, r *load.Reply) {
	k := kinds.of(r)
	k.Counts[outcome]++
	if r.Sampled && len(k.Samples) < mostSamples || len(k.Samples) == 0 && r.Text != "" { // the samples may all have been polls
		k.Samples, k.masked = append(k.Samples, r.Text), false
	}
}

func (kinds replyKinds) merge(others replyKinds) {
	for _, other := range others {
		k := kinds.of(&other.Reply)
		for outcome, n := range other.Counts {
			k.Counts[outcome] += n
		}
		room := min(mostSamples-len(k.Samples), len(other.Samples))
		k.Samples = append(k.Samples, other.Samples[:room]...)
	}
}

func (kinds replyKinds) mask(hide func(string) string) {
	for _, k := range kinds {
		if len(k.Samples) > 0 && !k.masked {
			k.Samples, k.masked = []string{hide(k.text())}, true
		}
	}
}

// text has a * for each word that differs between the samples.
func (k *replyKind) text() string {
	if len(k.Samples) == 0 {
		return otherReplies
	}
	frame, words := split(k.Samples[0])
	for _, sample := range k.Samples[1:] {
		otherFrame, others := split(sample)
		for i := range min(len(words), len(others)) {
			if otherFrame == frame && words[i] != others[i] {
				words[i] = blank
			}
		}
	}
	return join(frame, words)
}

// list returns the replies by outcome, commonest first. Kinds that read alike are listed as one.
func (kinds replyKinds) list() []report.Reply {
	type shape struct {
		outcome scenarios.Outcome
		status  int
		frame   string
	}
	shapes := map[shape][]wording{}
	for _, k := range kinds {
		for outcome, n := range k.Counts {
			if n > 0 {
				frame, words := split(k.text())
				alike := shape{scenarios.Outcome(outcome), k.Status, frame}
				shapes[alike] = append(shapes[alike], wording{words, n})
			}
		}
	}

	counts := map[report.Reply]int64{}
	for alike, wordings := range shapes {
		blankVarying(wordings)
		for _, w := range wordings {
			counts[report.Reply{Outcome: alike.outcome, Status: alike.status, Text: redact.Excerpt(join(alike.frame, w.words))}] += w.count
		}
	}
	return commonest(counts)
}

// commonest lists a few replies of each outcome, and counts the others together.
func commonest(counts map[report.Reply]int64) []report.Reply {
	ordered := slices.SortedFunc(maps.Keys(counts), func(a, b report.Reply) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a.Status, b.Status), strings.Compare(a.Text, b.Text))
	})
	list := []report.Reply{}
	for _, outcome := range scenarios.Outcomes() {
		others, listed := report.Reply{Outcome: outcome, Text: otherReplies}, 0
		for _, r := range ordered {
			switch {
			case r.Outcome != outcome:
			case listed == repliesListed || r.Text == otherReplies:
				others.Count += counts[r]
			default:
				r.Count = counts[r]
				list, listed = append(list, r), listed+1
			}
		}
		if others.Count > 0 {
			list = append(list, others)
		}
	}
	return list
}

// Kinds has a reply of each, by its number.
func (m *Meter) Kinds() map[uint32]*load.Reply {
	replies := map[uint32]*load.Reply{}
	for id, k := range m.ReplyKinds {
		replies[id] = &k.Reply
	}
	return replies
}

// Ambiguous returns the commonest reply that met a refusal's condition and was not counted as that,
// with that refusal. Its Count is 0 if there is none.
func (m *Meter) Ambiguous() (example report.Reply, alsoMet scenarios.Outcome) {
	for _, k := range m.ReplyKinds {
		for outcome, n := range k.Counts {
			if k.AlsoMet != scenarios.Unknown && n > example.Count {
				example, alsoMet = report.Reply{Outcome: scenarios.Outcome(outcome), Status: k.Status, Text: k.text(), Count: n}, k.AlsoMet
			}
		}
	}
	return example, alsoMet
}
