package race

import (
	"maps"
	"net/http"
	"slices"

	"seckill/internal/race/state"
	"seckill/internal/spec"
	"seckill/internal/target/reply"
	"seckill/internal/traffic/load"
)

// model is what the serial runs allow.
type model struct {
	participants spec.Pair
	filter       *state.Filter
	replies      [2]*state.Filter
	// outcomes is of both orders, then of each participant alone, and then of neither.
	outcomes []outcome
	orders   int // how many of those have both participants
	statuses [2]map[int]bool
}

// outcome is what a serial run comes to.
type outcome struct {
	sides   []int // in the order that they were sent
	state   state.State
	replies [2]state.State // nil for one that was left out
	changed [2]bool
	example *trial
}

// learn takes the repeats of each serial order. A run's first turn shows what that participant does alone,
// and its first look what comes of neither.
func learn(participants spec.Pair, orders [][]*trial, known state.Known) *model {
	m := &model{participants: participants, orders: len(orders), statuses: [2]map[int]bool{{}, {}}}
	var untouched []state.Sample
	var samples [][]state.Sample
	var replies [2][][]state.Sample
	for _, repeats := range orders {
		for i, first := range repeats[0].turns {
			var looks, said []state.Sample
			for _, t := range repeats {
				looks, said = append(looks, t.sample(i+1)), append(said, state.Alone(t.turns[i].reply))
				m.statuses[m.speaker(first.side)][t.turns[i].Status] = true
			}
			samples = append(samples, looks)
			replies[m.speaker(first.side)] = append(replies[m.speaker(first.side)], said)
		}
		for _, t := range repeats {
			untouched = append(untouched, t.sample(0))
		}
	}

	m.filter = state.Learn(append(samples, untouched), known)
	for side := range m.replies {
		m.replies[side] = state.Learn(replies[m.speaker(side)], state.Known{Ignore: known.Ignore.OfJSON(), Now: known.Now})
	}
	for _, turns := range []int{2, 1} {
		for _, repeats := range orders {
			m.outcomes = append(m.outcomes, m.outcomeOf(repeats[0], turns))
		}
	}
	m.outcomes = append(m.outcomes, m.outcomeOf(orders[0][0], 0))
	return m
}

// speaker is the side under which a participant's replies are kept. One that is raced against itself has only one.
func (m *model) speaker(side int) int {
	if m.participants.IsTwice() {
		return 0
	}
	return side
}

// outcomeOf takes the first few turns of a serial run.
func (m *model) outcomeOf(t *trial, turns int) outcome {
	o := outcome{state: m.filter.State(t.sample(0)), example: t}
	for i, each := range t.turns[:turns] {
		after := m.filter.State(t.sample(i + 1))
		o.sides = append(o.sides, each.side)
		o.replies[each.side], o.changed[each.side] = m.replyOf(each), !maps.Equal(o.state, after)
		o.state = after
	}
	return o
}

func (m *model) replyOf(t turn) state.State { return m.replies[t.side].State(state.Alone(t.reply)) }

// meaning is what the serial runs say of a reply. It may be both, or neither.
type meaning struct{ yes, no bool }

func (m *model) meaningOf(t turn) (is meaning) {
	if t.err != nil || m.participants[t.side].Wait > 0 {
		return meaning{yes: true, no: true}
	}
	said := m.replyOf(t)
	for _, o := range m.outcomes {
		for _, side := range o.sides {
			if m.speaker(side) == m.speaker(t.side) && maps.Equal(o.replies[side], said) {
				is.yes, is.no = is.yes || o.changed[side], is.no || !o.changed[side]
			}
		}
	}
	is.no = is.no || is.yes && m.isRefusal(t) // a refusal need not always leave its trace, such as a count of attempts
	return is
}

// isRefusal is true of an error status, and of a body that says no where the participant alone says something else.
func (m *model) isRefusal(t turn) bool {
	if t.Status >= http.StatusBadRequest {
		return true
	}
	alone := m.outcomes[m.orders+m.speaker(t.side)].example.turns[0]
	if maps.Equal(m.replyOf(t), m.replyOf(alone)) {
		return false
	}
	said := t.said()
	return said.SaysNo() || said.Has(load.Code) && alone.said().Has(load.Yes)
}

func (t turn) said() *load.Reply { return reply.Reply{Status: t.Status, Body: []byte(t.Body)}.Said() }

func (is meaning) fits(changed bool) bool { return is.yes == is.no || is.yes == changed }

// allows reports whether a try's state is that of a serial run in which each yes changed the state, and each no did not.
func (m *model) allows(t *trial) bool { return m.allowsBut(t, func(state.Field) bool { return false }) }

// allowsBut is allows without some of the fields.
func (m *model) allowsBut(t *trial, isLeftOut func(state.Field) bool) bool {
	without := func(s state.State) state.State {
		s = maps.Clone(s)
		maps.DeleteFunc(s, func(field state.Field, _ string) bool { return isLeftOut(field) })
		return s
	}
	var said [2]meaning
	for _, each := range t.turns {
		said[each.side] = m.meaningOf(each)
	}
	ended := without(m.filter.State(t.last()))
	return slices.ContainsFunc(m.outcomes, func(o outcome) bool {
		fits := said[0].fits(o.changed[0]) && said[1].fits(o.changed[1])
		fitsSwapped := m.participants.IsTwice() && said[0].fits(o.changed[1]) && said[1].fits(o.changed[0])
		return (fits || fitsSwapped) && maps.Equal(without(o.state), ended)
	})
}

// hasState reports whether a try ended as one of the serial orders does.
func (m *model) hasState(t *trial) bool {
	ended := m.filter.State(t.last())
	return slices.ContainsFunc(m.outcomes[:m.orders], func(o outcome) bool { return maps.Equal(o.state, ended) })
}

// hasReplies reports whether both of a try's replies are those of one serial order.
func (m *model) hasReplies(t *trial) bool {
	a, b := m.replyOf(t.turns[0]), m.replyOf(t.turns[1])
	return slices.ContainsFunc(m.outcomes[:m.orders], func(o outcome) bool {
		isSwapped := m.participants.IsTwice() && maps.Equal(o.replies[0], b) && maps.Equal(o.replies[1], a)
		return isSwapped || maps.Equal(o.replies[0], a) && maps.Equal(o.replies[1], b)
	})
}

// winner returns the side that went first in a try, as far as its state and replies tell.
func (m *model) winner(t *trial) (side int, isKnown bool) {
	if m.orders < 2 {
		return 0, false
	}
	ended := m.filter.State(t.last())
	var likeness [2]int
	for first, o := range m.outcomes[:2] {
		if maps.Equal(o.state, ended) {
			likeness[first] += 3 // the state counts for more than both replies
		}
		for _, each := range t.turns {
			if maps.Equal(o.replies[each.side], m.replyOf(each)) {
				likeness[first]++
			}
		}
	}
	if likeness[1] > likeness[0] {
		return 1, true
	}
	return 0, likeness[0] > likeness[1]
}

// changes reports whether a participant changed the state in any serial run.
func (m *model) changes(side int) bool {
	return slices.ContainsFunc(m.outcomes, func(o outcome) bool { return o.changed[side] || m.participants.IsTwice() && o.changed[1-side] })
}

func (m *model) isUnchanged() bool { return !m.changes(0) && !m.changes(1) }

// idle returns a participant that changed nothing, and that the two orders cannot be told apart by.
func (m *model) idle() (side int, isAny bool) {
	for side := range m.participants {
		if !m.changes(side) && (m.orders < 2 || maps.Equal(m.outcomes[0].replies[side], m.outcomes[1].replies[side])) {
			return side, true
		}
	}
	return 0, false
}

// hasNewError reports whether a participant gave a 5xx other than 503 that it never gave in a serial run.
func (m *model) hasNewError(t *trial) bool {
	return slices.ContainsFunc(t.turns, func(each turn) bool {
		isError := each.Status >= 500 && each.Status != http.StatusServiceUnavailable && m.participants[each.side].IsRequest()
		return isError && !m.statuses[m.speaker(each.side)][each.Status]
	})
}

// noise names the fields that are not compared in full, and those that are compared by their change.
func (m *model) noise() (noise, drifting []string) {
	var states []state.State
	for _, o := range m.outcomes {
		states = append(states, o.state)
	}
	return m.filter.Noise(states)
}

// unforeseen names the fields in which a serial run differs from those of its order.
func (m *model) unforeseen(t *trial) (names []string) {
	first := t.turns[0].side
	for i, o := range []outcome{m.outcomes[m.orders+first], m.outcomes[first]} {
		names = append(names, o.state.Differences(m.filter.State(t.sample(i+1)))...)
		if each := t.turns[i]; !m.statuses[m.speaker(each.side)][each.Status] {
			names = append(names, "the status of "+m.participants[each.side].Name)
		}
	}
	return names
}
