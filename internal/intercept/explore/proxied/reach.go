package proxied

import (
	"slices"

	"seckill/internal/intercept/proxy"
	"seckill/scenarios"
)

// Unreached is what the orderings of a service's claims cannot test.
type Unreached struct {
	// Writes is true if those that decide the sale belong to no claim, as those of a queue's worker do.
	Writes bool
	// Step is a command of every granted claim that the service also sends by itself, or is empty.
	Step string
}

// unreached takes the serial runs that the profile was made of.
func (p *profile) unreached(serialRuns []*matcher) Unreached {
	var claimLogs []*claimLog
	for _, m := range serialRuns {
		own, _ := m.history()
		claimLogs = append(claimLogs, own...)
	}
	idle, _ := serialRuns[0].unowned()
	return Unreached{Writes: p.writesElsewhere(claimLogs, aftermath(serialRuns, idle)), Step: p.hiddenStep(claimLogs, idle)}
}

// aftermath is the commands that claims bring about and do not wait for. One that was seen in a single run may be a timer's.
func aftermath(serialRuns []*matcher, idle set) []proxy.Command {
	var all []proxy.Command
	seenIn := map[string]int{}
	for _, m := range serialRuns {
		_, later := m.unowned()
		all = append(all, later...)
		for shape := range m.shapes() {
			seenIn[shape]++
		}
	}
	return slices.DeleteFunc(all, func(command proxy.Command) bool { return idle[command.Shape] || seenIn[command.Shape] < 2 })
}

// writesElsewhere is true if claims are answered before they are decided, if they store nothing,
// or if their aftermath writes what a decision is read from. A mere record may be written late.
func (p *profile) writesElsewhere(claimLogs []*claimLog, aftermath []proxy.Command) bool {
	claimsStore, decidedBy := false, set{}
	for _, t := range claimLogs {
		if t.outcome == scenarios.Queued {
			return true
		}
		for _, command := range t.commands {
			claimsStore = claimsStore || command.Kind == proxy.Write && p.knows(command.Shape)
			if command.Kind == proxy.Read && foretells(command.Shape, claimLogs) {
				decidedBy.add(command.Mentions)
			}
		}
	}
	for _, command := range aftermath {
		if command.Kind == proxy.Read {
			decidedBy.add(command.Mentions)
		}
	}
	writesThat := func(command proxy.Command) bool { return command.Stores && decidedBy.hasAny(command.Changes) }
	return !claimsStore || slices.ContainsFunc(aftermath, writesThat)
}

// hiddenStep finds a command on the sale's data that passes freely, since the idle service sends it too.
func (p *profile) hiddenStep(claimLogs []*claimLog, idle set) string {
	granted := slices.DeleteFunc(slices.Clone(claimLogs), func(t *claimLog) bool { return t.outcome != scenarios.Granted })
	if len(granted) == 0 {
		return ""
	}
	for _, command := range granted[0].commands {
		lacksIt := func(t *claimLog) bool {
			return !slices.ContainsFunc(t.commands, func(other exchange) bool { return other.Shape == command.Shape })
		}
		if idle[command.Shape] && p.free[command.Shape] && p.decisive.hasAny(command.Mentions) && !slices.ContainsFunc(granted, lacksIt) {
			return command.Shape
		}
	}
	return ""
}
