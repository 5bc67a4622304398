package race

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seckill/internal/race/state"
	"seckill/internal/redact"
	"seckill/report"
)

const (
	mostFields   = 8
	longestValue = 100
)

// witness puts a try beside the serial orders, with only the fields that differ.
func (p *pair) witness(t *try) *report.PairWitness {
	w := &report.PairWitness{Try: t.number, OffsetMS: milliseconds(t.offset()), Fields: []string{}}
	var trials []*trial
	var states []state.State
	for _, o := range p.model.outcomes[:p.model.orders] {
		name := p.participants[o.sides[0]].Name + ", then " + p.participants[o.sides[1]].Name
		w.Runs, trials, states = append(w.Runs, report.WitnessRun{Name: name}), append(trials, o.example), append(states, o.state)
	}
	w.Runs, trials = append(w.Runs, report.WitnessRun{Name: "together"}), append(trials, t.trial)
	states = append(states, p.model.filter.State(t.last()))

	for side := range p.participants {
		for i, text := range p.replies(trials, side) {
			w.Runs[i].Replies[side] = shown(trials[i], "", text)
		}
	}
	table := p.model.filter.Table(states)
	table = table[:min(len(table), mostFields)]
	for _, d := range table {
		w.Fields = append(w.Fields, shown(t.trial, "", heading(d, table)))
		for i, cell := range d.Cells {
			w.Runs[i].State = append(w.Runs[i].State, shown(trials[i], lastKey(d.Path), cell))
		}
	}
	return w
}

// replies gives a participant's status in each trial. Where that does not tell its replies apart, it adds what does.
func (p *pair) replies(trials []*trial, side int) []string {
	a := p.participants[side]
	texts := make([]string, len(trials))
	if a.Wait > 0 {
		return texts
	}
	var said []state.State
	statuses := map[int]bool{}
	for _, t := range trials {
		said, statuses[t.turnOf(side).Status] = append(said, p.model.replyOf(t.turnOf(side))), true
	}
	if p.participants.IsTwice() { // its other reply in the serial run shows what tells them apart
		other := trials[0].turnOf(1 - side)
		said, statuses[other.Status] = append(said, p.model.replyOf(other)), true
	}
	var table []state.Difference
	if len(statuses) == 1 {
		table = p.model.replies[side].Table(said)
	}

	for i, t := range trials {
		given := t.turnOf(side)
		words := []string{strconv.Itoa(given.Status)}
		switch {
		case given.err != nil:
			words = []string{"no response"}
		case !a.IsRequest():
			words = []string{"exit", words[0]}
		}
		for _, d := range table {
			if d.Kind != state.Repeats && d.Cells[i] != state.Absent && len(words) < 3 {
				words = append(words, shown(t, lastKey(d.Path), d.Cells[i]))
			}
		}
		texts[i] = strings.Join(words, " ")
	}
	return texts
}

func lastKey(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// heading is a field's last key, unless another field has the same.
func heading(d state.Difference, table []state.Difference) string {
	isAlike := func(other state.Difference) bool {
		return other.Column != d.Column && lastKey(other.Path) == lastKey(d.Path)
	}
	switch {
	case d.Kind == state.Repeats:
		return "repeats of " + strings.TrimPrefix(d.Name(), "json.")
	case d.Path == "json":
		return fmt.Sprint("observe.", d.Source)
	case !strings.HasPrefix(d.Path, "json."):
		return d.Name()
	case slices.ContainsFunc(table, isAlike):
		return fmt.Sprintf("%s (%d)", strings.TrimPrefix(d.Path, "json."), d.Source)
	}
	return lastKey(d.Path)
}

// shown masks a value, whose name may say that it is a secret, and then cuts it short.
func shown(t *trial, name, value string) string {
	if name != "" && redact.NamesSecret(name) && value != state.Absent {
		return redact.Mask
	}
	runes := []rune(t.mask(value))
	if len(runes) > longestValue {
		return string(runes[:longestValue-1]) + "…"
	}
	return string(runes)
}
