package state

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sample is a look at one sale, with the sale's first look and the one just before this.
type Sample struct{ First, Previous, After *Look }

// Alone returns the sample of a look that nothing came before, such as a reply.
func Alone(l *Look) Sample { return Sample{First: &Look{}, Previous: &Look{}, After: l} }

// State is what is compared of a sample. A figure that drifts is given by its change, as in "-1".
type State map[Field]string

// Known is what a filter need not learn.
type Known struct {
	Ignore   Ignore
	Restless map[Column]bool // they change all the time, as a clock does
	Now      time.Time
}

// Filter takes the noise out of samples.
type Filter struct {
	Known

	// Unsteady names what differed between repeats, and is no id, time or drifting figure.
	Unsteady []string
	// MayBeIDs names the columns that look like a sequence, and have no name to say so.
	MayBeIDs []string

	seen     map[Column]bool
	words    map[Column]map[string]bool // of each noisy column, those that are not noise
	growing  map[Column]bool            // lists that keep rows from earlier sales
	sums     map[Field]comparison
	unsteady map[Field]bool
}

// comparison is how a sum is compared.
type comparison int

const (
	notAtAll comparison = iota
	byValue
	byChange
)

// Learn takes groups of samples. Those of a group were made in the same way, each in a sale of its own.
func Learn(repeats [][]Sample, known Known) *Filter {
	f := &Filter{
		Known: known, seen: map[Column]bool{}, words: map[Column]map[string]bool{},
		growing: map[Column]bool{}, sums: map[Field]comparison{}, unsteady: map[Field]bool{},
	}
	f.findNoisyColumns(repeats)
	for _, group := range repeats {
		f.findWords(group)
	}
	f.compareFields(repeats)
	return f
}

// isNoisy is true of a line with a new label, since that may itself be an id.
func (f *Filter) isNoisy(c Column) bool { return f.words[c] != nil || c.Label != "" && !f.seen[c] }

func (f *Filter) findNoisyColumns(repeats [][]Sample) {
	for _, group := range repeats {
		for _, sample := range group {
			for column := range sample.After.digests {
				f.seen[column] = true
			}
			for _, column := range sample.After.Differences(group[0].After) {
				f.words[column] = map[string]bool{}
			}
		}
	}
	for _, n := range numberings(repeats) {
		switch {
		case isNamedAsID(n.Column):
			f.words[n.Column] = map[string]bool{}
		case n.mayBeID() && !f.isNoisy(n.Column):
			f.MayBeIDs = append(f.MayBeIDs, n.Name())
		}
	}
	slices.Sort(f.MayBeIDs)
}

// findWords keeps the words of noisy columns that have no digit, and that each sample of a group has.
func (f *Filter) findWords(group []Sample) {
	samples := map[use]int{}
	for i, sample := range group {
		for leaf := range sample.After.leaves() {
			if !f.isNoisy(leaf.column) {
				continue
			}
			for each := range strings.FieldsSeq(leaf.text) {
				if u := (use{leaf.column, each}); samples[u] == i && !hasDigit(each) {
					samples[u]++
				}
			}
		}
	}
	for u, n := range samples {
		if n == len(group) {
			f.words[u.column][u.text] = true
		}
	}
}

// reading is a sample's fields.
type reading struct{ first, after fields }

func (r reading) value(field Field) string {
	if field.Kind == Value {
		return r.after.values[field]
	}
	return spellNumber(r.after.numbers[field])
}

func (r reading) change(field Field) string {
	return spellNumber(r.after.numbers[field] - r.first.numbers[field])
}

// spellNumber rounds away what adding fractions leaves over.
func spellNumber(n float64) string {
	if math.Abs(n) < 5e-7 {
		return "0"
	}
	return strconv.FormatFloat(math.Round(n*1e6)/1e6, 'f', -1, 64)
}

func (f *Filter) read(s Sample) reading { return reading{f.fieldsOf(s.First), f.fieldsOf(s.After)} }

// readings is groups of repeats.
type readings [][]reading

// agree reports whether the repeats of each group give the same text.
func (all readings) agree(field Field, text func(reading, Field) string) bool {
	for _, group := range all {
		for _, r := range group[1:] {
			if text(r, field) != text(group[0], field) {
				return false
			}
		}
	}
	return true
}

// isFickle reports whether a number that varies is a figure all the same, and no id. One that always begins the same is,
// if it changes in only some repeats. One that drifts is, if it changes in place by different amounts, as when others use it too.
func (all readings) isFickle(field Field) bool {
	start, isThere := all[0][0].first.numbers[field]
	beginsElsewhere := func(r reading) bool { return r.first.numbers[field] != start }
	if !slices.ContainsFunc(slices.Concat(all...), beginsElsewhere) {
		stays := func(r reading, field Field) string { return strconv.FormatBool(r.change(field) == "0") }
		return isThere && !all.agree(field, stays)
	}
	comesOrGoes := func(r reading) bool { return r.first.terms[field] == 0 || r.first.terms[field] != r.after.terms[field] }
	return slices.ContainsFunc(all, func(group []reading) bool {
		return !slices.ContainsFunc(group, comesOrGoes) && !readings{group}.agree(field, reading.change)
	})
}

func (f *Filter) compareFields(repeats [][]Sample) {
	all, found := make(readings, len(repeats)), map[Field]bool{}
	for i, group := range repeats {
		for _, sample := range group {
			r := f.read(sample)
			all[i] = append(all[i], r)
			for field := range r.after.values {
				found[field] = true
			}
			for field := range r.after.numbers {
				found[field] = true
			}
		}
	}

	for field := range found {
		switch {
		case field.Kind == Repeats:
			if !slices.ContainsFunc(slices.Concat(all...), func(r reading) bool { return r.change(field) != "0" }) {
				f.sums[field] = byChange
			}
		case all.agree(field, reading.value):
			f.sums[field] = byValue
		case field.Kind == Count && all.agree(field, reading.change):
			f.growing[field.Column] = true
		case field.Kind == Sum && all.agree(field, reading.change):
			f.sums[field] = byChange
		case field.Kind != Sum || all.isFickle(field):
			f.unsteady[field] = true
			f.Unsteady = append(f.Unsteady, field.Name())
		}
	}
	f.Unsteady = distinct(f.Unsteady)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// State returns what is left of a sample without its noise.
func (f *Filter) State(s Sample) State {
	r := f.read(s)
	state := State(r.after.values)
	for _, numbers := range []map[Field]float64{r.first.numbers, r.after.numbers} {
		for field := range numbers {
			text := "0"
			switch {
			case f.Drifts(field):
				text = r.change(field)
			case field.Kind == Count || f.sums[field] == byValue:
				text = r.value(field)
			}
			if text != "0" {
				state[field] = text
			}
		}
	}
	maps.DeleteFunc(state, func(field Field, _ string) bool { return f.unsteady[field] })
	return state
}

// Drifts reports whether a field is compared by its change.
func (f *Filter) Drifts(field Field) bool {
	return f.sums[field] == byChange || field.Kind == Count && f.growing[field.Column]
}

// Noise names the columns that are not compared in full, and Drifting those that are compared by their change.
// A number that drifts and never changes within a sale is most likely an id, so it is named as noise.
func (f *Filter) Noise(states []State) (noise, drifting []string) {
	compared := map[string]bool{}
	for _, state := range states {
		for field := range state {
			if f.Drifts(field) {
				drifting = append(drifting, field.Name())
			}
			compared[field.Name()] = compared[field.Name()] || field.Kind == Sum
		}
	}
	for column := range f.seen {
		if (f.isNoisy(column) || f.Restless[column]) && !compared[column.Name()] && !f.Ignore.covers(column) {
			noise = append(noise, column.Name())
		}
	}
	return distinct(noise), distinct(drifting)
}

// Ignores reports whether a change in a column is of no account.
func (k Known) Ignores(c Column) bool { return k.Restless[c] || k.Ignore.covers(c) }

// Differences names the fields in which two states differ.
func (s State) Differences(other State) (names []string) {
	for _, one := range []State{s, other} {
		for field := range one {
			if s[field] != other[field] {
				names = append(names, field.Name())
			}
		}
	}
	return distinct(names)
}
