package proxied

import (
	"slices"
)

// personalTables is the SQL tables in which each claim keeps to rows of its own, as with carts and sessions: claims add
// rows to them, every other statement on them picks its rows by a value of that claim's, and no reply shows another claim's work.
func personalTables(serialRuns []*matcher, contrasts []contrast, background []exchange) set {
	addedTo, shared := set{}, set{}
	sharesRows := sharedShapes(serialRuns)
	for _, m := range serialRuns {
		claimLogs, _ := m.history()
		for _, t := range claimLogs {
			for _, command := range t.commands {
				tells := slices.ContainsFunc(contrasts, func(c contrast) bool { return c.shape == command.Shape })
				if command.Adds {
					addedTo.add(command.Changes)
				}
				if tells || sharesRows[command.Shape] {
					shared.add(command.Mentions)
				}
				if command.Mentions == nil && !command.Undoes {
					return nil // it may use any table
				}
			}
		}
	}
	for _, command := range background {
		if command.Stores {
			shared.add(command.Changes)
		}
	}
	for table := range shared {
		delete(addedTo, table)
	}
	return addedTo
}

// sharedShapes is those of the commands with which two claims may reach one row.
func sharedShapes(serialRuns []*matcher) set {
	type pick struct{ shape, values string }
	pickedBy := map[pick]int{} // by the claim of that index, in any run
	shared := set{}
	for _, m := range serialRuns {
		claimLogs, _ := m.history()
		for i, t := range claimLogs {
			for _, command := range t.commands {
				// What is a user's own is common to that user's claims, and one that was refused early has not shown which that is.
				isUntold := func(other *claimLog) bool {
					_, wasSent := other.at(place{shape: command.Shape})
					return other.user == t.user && t.user != "" && !wasSent
				}
				if command.Picks == nil && !command.Adds || command.Picks != nil && slices.ContainsFunc(claimLogs, isUntold) {
					shared[command.Shape] = true
				}
				for _, values := range command.Picks {
					key := pick{command.Shape, m.rename(values)}
					if claim, wasPicked := pickedBy[key]; values == "" || wasPicked && claim != i {
						shared[command.Shape] = true
					}
					pickedBy[key] = i
				}
			}
		}
	}
	return shared
}
