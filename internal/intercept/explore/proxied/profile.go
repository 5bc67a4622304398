package proxied

import (
	"slices"
	"time"

	"seckill/internal/intercept/proxy"
	"seckill/scenarios"
)

type set map[string]bool

func (s set) hasAny(items []string) bool {
	return slices.ContainsFunc(items, func(item string) bool { return s[item] })
}

func (s set) add(items []string) {
	for _, item := range items {
		s[item] = true
	}
}

// profile is what a service was seen to do with one claim at a time. Commands are known by their shapes.
type profile struct {
	free    set            // those that come while no claim waits for them, as a poller's do
	follows map[string]set // what a claim may send after each; "" stands for its request
	times   map[string]int // how often one claim may send each

	// decisive is the tables whose order of use can change an outcome. With anyTable, all can.
	decisive set
	anyTable bool
	// opensAside is the first commands of the transactions that use none of those tables.
	opensAside set

	contrasts []contrast     // the replies that show another claim's work
	compared  map[place]bool // the commands that every claim of a run sends, so that their replies can be compared

	lingers bool          // some of the free commands write, perhaps for a claim that has had its reply
	slowest time.Duration // of the claims' requests
}

func profileOf(serialRuns []*matcher) (p profile) {
	var claimLogs []*claimLog
	var background []exchange
	seenIn := map[string]int{}
	for i, m := range serialRuns {
		own, ownBackground := m.history()
		claimLogs, background = append(claimLogs, own...), append(background, ownBackground...)
		seen := set{}
		for _, t := range own {
			if i > 0 { // the first ordering opens connections
				p.slowest = max(p.slowest, t.took)
			}
			for _, command := range t.commands {
				seen[command.Shape] = true
			}
		}
		for shape := range seen {
			seenIn[shape]++
		}
	}

	p.free = set{}
	for _, command := range background {
		p.free[command.Shape] = true
	}
	for _, t := range claimLogs {
		t.commands = slices.DeleteFunc(t.commands, func(command exchange) bool {
			return seenIn[command.Shape] < 2 || p.free[command.Shape]
		})
		t.indexes = nil
	}
	p.learnSequences(claimLogs)
	p.learnTables(claimLogs, background)
	p.anyTable = p.anyTable || p.hasUnseenWriter(claimLogs)
	p.contrasts, p.compared = lastingContrasts(serialRuns), comparedIn(serialRuns[len(serialRuns)-1])
	for table := range personalTables(serialRuns, p.contrasts, background) {
		delete(p.decisive, table)
	}
	p.learnTransactions(claimLogs)

	for _, command := range background {
		p.lingers = p.lingers || command.Kind != proxy.Read
	}
	return p
}

func (p *profile) learnSequences(claimLogs []*claimLog) {
	p.follows, p.times = map[string]set{}, map[string]int{}
	for _, t := range claimLogs {
		last, times := "", map[string]int{}
		for _, command := range t.commands {
			if p.follows[last] == nil {
				p.follows[last] = set{}
			}
			p.follows[last][command.Shape] = true
			last = command.Shape
			times[last]++
			p.times[last] = max(p.times[last], times[last])
		}
	}
}

// learnTables takes a table for decisive if a claim writes it, and either another command uses it or
// a claim that was not granted writes it too. Any other is only a record of what was decided.
func (p *profile) learnTables(claimLogs []*claimLog, background []exchange) {
	all := slices.Clone(background)
	for _, t := range claimLogs {
		all = append(all, t.commands...)
	}

	p.decisive = set{}
	for _, t := range claimLogs {
		for _, write := range t.commands {
			p.anyTable = p.anyTable || write.Kind == proxy.Write && write.Changes == nil && !write.Undoes
			for _, table := range write.Changes {
				usesIt := func(other exchange) bool {
					mayUse := other.Mentions == nil && other.Kind != proxy.End || slices.Contains(other.Mentions, table)
					return mayUse && other.Shape != write.Shape
				}
				p.decisive[table] = p.decisive[table] || t.outcome != scenarios.Granted || slices.ContainsFunc(all, usesIt)
			}
		}
	}
}

func (p *profile) learnTransactions(claimLogs []*claimLog) {
	p.opensAside = set{}
	contested := set{}
	for _, t := range claimLogs {
		openers := map[int64]string{}
		for _, command := range t.commands {
			if command.Transaction == 0 {
				continue
			}
			if openers[command.Transaction] == "" {
				openers[command.Transaction] = command.Shape
			}
			opener := openers[command.Transaction]
			contested[opener] = contested[opener] || !isBareEnd(command.Command) && !p.isMinor(command.Command)
			p.opensAside[opener] = !contested[opener]
		}
	}
}

func comparedIn(serialRun *matcher) map[place]bool {
	claimLogs, _ := serialRun.history()
	compared := map[place]bool{}
	for at := range claimLogs[0].indexes {
		compared[at] = !slices.ContainsFunc(claimLogs, func(t *claimLog) bool {
			_, wasSent := t.at(at)
			return !wasSent
		})
	}
	return compared
}

// hasUnseenWriter reports whether a read tells a grant from a refusal, and yet names no decisive table, as that of a view does.
func (p *profile) hasUnseenWriter(claimLogs []*claimLog) bool {
	for _, t := range claimLogs {
		for _, read := range t.commands {
			if read.Kind == proxy.Read && !p.decisive.hasAny(read.Mentions) && foretells(read.Shape, claimLogs) {
				return true
			}
		}
	}
	return false
}

// foretells reports whether a field of a command's last reply has one value in the claims that were granted, and another in the rest.
func foretells(shape string, claimLogs []*claimLog) bool {
	var granted, others [][]proxy.Field
	for _, t := range claimLogs {
		var last []proxy.Field
		for _, command := range t.commands {
			if command.Shape == shape {
				last = command.reply.Fields
			}
		}
		switch {
		case last == nil:
		case t.outcome == scenarios.Granted:
			granted = append(granted, last)
		default:
			others = append(others, last)
		}
	}
	if granted == nil || others == nil {
		return false
	}
	for i := range granted[0] {
		if allAgree(granted, i) && allAgree(others, i) && granted[0][i].Digest != others[0][i].Digest {
			return true
		}
	}
	return false
}

func allAgree(replies [][]proxy.Field, field int) bool {
	return !slices.ContainsFunc(replies, func(fields []proxy.Field) bool {
		return field >= len(fields) || fields[field].Digest != replies[0][field].Digest
	})
}

func (p *profile) tells(shape string) bool {
	return slices.ContainsFunc(p.contrasts, func(c contrast) bool { return c.shape == shape })
}

func (p *profile) knows(shape string) bool { return p.times[shape] > 0 }

// isMinor reports whether the place of a command among the others' makes no difference.
func (p *profile) isMinor(command proxy.Command) bool {
	isUnderstood := command.Mentions != nil && (command.Kind == proxy.Read || command.Kind == proxy.Write && p.knows(command.Shape))
	return isUnderstood && !p.anyTable && !p.decisive.hasAny(command.Mentions)
}
