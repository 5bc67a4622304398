package proxied

import (
	"slices"
	"strings"

	"seckill/internal/intercept/proxy"
	"seckill/scenarios"
)

// place finds a command in any claim: it is the one that follows so many of its shape.
type place struct {
	shape string
	nth   int
}

// contrast is a command whose reply to one claim differed from its reply to an earlier one.
type contrast struct {
	place
	question     string // the earlier claim's command, as it reads in every sale
	sameUser     bool
	sameQuestion bool
	refused      bool // the later claim was not granted
	// mayBeAnEffect is true if the claims asked different things after they had been told different things.
	mayBeAnEffect bool
	changes       []change
	seenBy        *matcher // which knows the secrets of that sale
}

// change is one field of the two replies.
type change struct {
	index         int
	before, after proxy.Field
	steady        bool // it had the same value before in every sale, unlike a time or an id
}

// contrastOf takes a command of an earlier claim. It has no changes if the later one did not send that, or got the same reply.
func (m *matcher) contrastOf(earlier, later *claimLog, asked exchange) contrast {
	again, wasSent := later.at(asked.place)
	if !wasSent {
		return contrast{}
	}
	c := contrast{place: asked.place, sameUser: earlier.user == later.user, refused: later.outcome != scenarios.Granted}
	for i, before := range asked.reply.Fields[:min(len(asked.reply.Fields), len(again.reply.Fields))] {
		if i > 0 && asked.Adds && asked.Picks == nil { // an INSERT returns what it was given
			break
		}
		if after := again.reply.Fields[i]; before.Name == after.Name && before.Digest != after.Digest {
			c.changes = append(c.changes, change{index: i, before: before, after: after})
		}
	}
	c.sameQuestion = asked.Text == again.Text
	if c.changes == nil || !c.sameQuestion && !slices.Equal(earlier.writesBefore(asked), later.writesBefore(again)) {
		return contrast{} // each may be reading back its own work
	}
	c.question, c.seenBy = m.rename(asked.Text), m
	return c
}

// writesBefore is the shapes of the claim's writes, up to a read, to the tables of that read.
func (t *claimLog) writesBefore(read exchange) (shapes []string) {
	wasRead := func(table string) bool { return slices.Contains(read.Mentions, table) }
	for _, command := range t.commands[:t.indexes[read.place]] {
		if command.Stores && slices.ContainsFunc(command.Changes, wasRead) {
			shapes = append(shapes, command.Shape)
		}
	}
	return shapes
}

// contrasts compares each claim of a serial run with those before it, the last two claims first.
func (m *matcher) contrasts() (found []contrast) {
	claimLogs, _ := m.history()
	slices.SortFunc(claimLogs, func(a, b *claimLog) int { return a.turn - b.turn })
	for i, later := range slices.Backward(claimLogs) {
		for _, earlier := range slices.Backward(claimLogs[:i]) {
			for _, asked := range earlier.commands {
				c := m.contrastOf(earlier, later, asked)
				if c.changes != nil && !slices.ContainsFunc(found, c.isLike) {
					found = append(found, c)
				}
			}
		}
	}
	return found
}

func (c contrast) isLike(other contrast) bool {
	return c.place == other.place && c.sameUser == other.sameUser
}

// lastingContrasts returns those that every serial run has, and that cannot be put down to each claim's asking about its own rows.
func lastingContrasts(serialRuns []*matcher) []contrast {
	found := serialRuns[0].contrasts()
	for _, c := range found {
		for i := range c.changes {
			c.changes[i].steady = true
		}
	}
	for _, m := range serialRuns[1:] {
		others := m.contrasts()
		for i, c := range found {
			var again contrast
			if at := slices.IndexFunc(others, c.isLike); at >= 0 {
				again = others[at]
			}
			found[i].sameQuestion = c.sameQuestion && again.sameQuestion
			found[i].changes = sharedChanges(c.changes, again.changes)
		}
	}
	for i, c := range found {
		isUnsteady := func(each change) bool { return !each.steady }
		if !c.sameQuestion || slices.ContainsFunc(c.changes, func(each change) bool { return each.steady }) {
			found[i].changes = slices.DeleteFunc(c.changes, isUnsteady)
		}
	}
	found = slices.DeleteFunc(found, func(c contrast) bool { return len(c.changes) == 0 })
	for i := range found {
		found[i].mayBeAnEffect = i > 0 && !found[i].sameQuestion
	}
	return found
}

func sharedChanges(changes, others []change) (shared []change) {
	for _, each := range changes {
		if i := slices.IndexFunc(others, func(other change) bool { return other.index == each.index }); i >= 0 {
			each.steady = each.steady && each.before.Digest == others[i].before.Digest
			shared = append(shared, each)
		}
	}
	return shared
}

// missedBy keeps the changes that two other replies lack, since they agree there.
func (c contrast) missedBy(one, other exchange) contrast {
	c.changes = slices.DeleteFunc(slices.Clone(c.changes), func(each change) bool {
		value, found := each.in(one)
		otherValue, otherFound := each.in(other)
		isComparable := one.Text == other.Text || each.steady && value.Digest == each.before.Digest
		return !found || !otherFound || value.Digest != otherValue.Digest || !isComparable
	})
	return c
}

// in returns the same field of another reply.
func (c change) in(e exchange) (_ proxy.Field, found bool) {
	if c.index >= len(e.reply.Fields) || e.reply.Fields[c.index].Name != c.before.Name {
		return proxy.Field{}, false
	}
	return e.reply.Fields[c.index], true
}

// fieldsIn writes the fields of a reply that the contrast is about.
func (c contrast) fieldsIn(e exchange) string {
	var texts []string
	for _, each := range c.changes {
		if field, found := each.in(e); found {
			texts = append(texts, field.Text)
		}
	}
	return strings.Join(texts, " ")
}

// laterReply writes what the later claim got in those fields.
func (c contrast) laterReply() string {
	var texts []string
	for _, each := range c.changes {
		texts = append(texts, each.after.Text)
	}
	return c.seenBy.rename(c.seenBy.mask(strings.Join(texts, " ")))
}

// isHarmless reports whether the later reply cannot be why its claim was refused, since another claim was granted with it.
func (c contrast) isHarmless(serialRuns []*matcher) bool {
	gotTheSame := func(t *claimLog) bool {
		e, _ := t.at(c.place)
		differs := func(each change) bool {
			field, found := each.in(e)
			return !found || field.Digest != each.after.Digest
		}
		return t.outcome == scenarios.Granted && !slices.ContainsFunc(c.changes, differs)
	}
	return c.refused && slices.ContainsFunc(serialRuns, func(m *matcher) bool {
		claimLogs, _ := m.history()
		return slices.ContainsFunc(claimLogs, gotTheSame)
	})
}
