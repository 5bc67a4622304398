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
	mostReplies   = 2048 // kept apart at one time
	repliesListed = 10   // under each outcome
	otherReplies  = "(other replies)"
)

type replyKey struct {
	Outcome scenarios.Outcome
	load.Reply
}

// replyGroups counts replies by what they say. Order numbers and times make each
// one different, so whenever there are too many, those words give way to a *.
type replyGroups map[replyKey]int64

func (groups *replyGroups) add(key replyKey, n int64) {
	if (*groups)[key] += n; len(*groups) > mostReplies {
		*groups = groups.generalised().commonest(mostReplies / 16)
	}
}

func (groups replyGroups) generalised() replyGroups {
	type kind struct {
		outcome scenarios.Outcome
		status  int
		alsoMet scenarios.Outcome
		frame   string
	}
	kinds := map[kind][]wording{}
	for key, n := range groups {
		frame, words := split(key.Text)
		k := kind{key.Outcome, key.Status, key.AlsoMet, frame}
		kinds[k] = append(kinds[k], wording{words, n})
	}
	general := replyGroups{}
	for k, wordings := range kinds {
		blankVarying(wordings)
		for _, w := range wordings {
			general[replyKey{k.outcome, load.Reply{Status: k.status, Text: join(k.frame, w.words), AlsoMet: k.alsoMet}}] += w.count
		}
	}
	return general
}

// commonest keeps n replies of each outcome, and counts the others together.
func (groups replyGroups) commonest(n int) replyGroups {
	kept, listed := replyGroups{}, map[scenarios.Outcome]int{}
	for _, key := range groups.sorted() {
		count := groups[key]
		if listed[key.Outcome]++; listed[key.Outcome] > n {
			key.Reply = load.Reply{Text: otherReplies}
		}
		kept[key] += count
	}
	return kept
}

func (groups replyGroups) sorted() []replyKey {
	rank := func(key replyKey) int { return slices.Index(scenarios.Outcomes(), key.Outcome) }
	weight := func(key replyKey) int64 {
		if key.Text == otherReplies { // they come last, however many they are
			return 0
		}
		return groups[key]
	}
	return slices.SortedFunc(maps.Keys(groups), func(a, b replyKey) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(weight(b), weight(a)),
			cmp.Compare(a.Status, b.Status), strings.Compare(a.Text, b.Text))
	})
}

// masked returns the groups that a report may list, with secrets hidden.
func (groups replyGroups) masked(mask func(string) string) replyGroups {
	hidden := replyGroups{}
	for key, n := range groups.generalised().commonest(repliesListed) {
		key.Text = mask(key.Text)
		hidden[key] += n
	}
	return hidden
}

// list returns the groups by outcome, commonest first.
func (groups replyGroups) list() []report.Reply {
	groups = groups.generalised().commonest(repliesListed)
	list := []report.Reply{}
	for _, key := range groups.sorted() {
		list = append(list, report.Reply{Outcome: key.Outcome, Status: key.Status, Text: redact.Excerpt(key.Text), Count: groups[key]})
	}
	return list
}

// Ambiguous returns the commonest reply that met a refusal's condition and was not counted as that,
// with that refusal. Its Count is of all such replies, and may be 0.
func (m *Meter) Ambiguous() (example report.Reply, alsoMet scenarios.Outcome) {
	groups := m.ReplyGroups.generalised()
	for _, key := range slices.Backward(groups.sorted()) {
		if key.AlsoMet != scenarios.Unknown {
			example = report.Reply{Outcome: key.Outcome, Status: key.Status, Text: key.Text, Count: example.Count + groups[key]}
			alsoMet = key.AlsoMet
		}
	}
	return example, alsoMet
}
