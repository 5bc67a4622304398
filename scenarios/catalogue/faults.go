package catalogue

import (
	"fmt"
	"slices"

	"seckill/scenarios"
)

// whyItBreaks is how each fault breaks the safe strategies that do not survive it.
var whyItBreaks = map[scenarios.Fault]string{
	scenarios.LostReply: "a claim can stop after its first step, and nobody takes the second",
	scenarios.Crash:     "a claim can stop after its first step, and nobody takes the second",
	scenarios.Pause:     "a claim can outlive its lock, and write after the next holder has",
	scenarios.Restart:   "a restart can lose writes that were acknowledged",
	scenarios.Retries:   "it cannot tell a resent claim from a new one",
}

// Under returns the entry as it is when those faults strike: racy, and with the
// reason, if it is not meant to survive one of them.
func (e Entry) Under(faults []scenarios.Fault) Entry {
	for _, fault := range faults {
		if e.Expect == scenarios.Safe && !slices.Contains(e.Survives, fault) {
			e.Expect, e.Why, e.UndoneBy = scenarios.Racy, whyItBreaks[fault], fault
		}
	}
	return e
}

// Without returns the entry as it is if it does not survive that fault after all.
func (e Entry) Without(fault scenarios.Fault) Entry {
	e.Survives = slices.DeleteFunc(slices.Clone(e.Survives), func(other scenarios.Fault) bool { return other == fault })
	return e
}

// FaultFlags returns what follows Explain to place those faults in the orderings.
func FaultFlags(faults []scenarios.Fault, retries int) (flags string) {
	for _, fault := range faults {
		flags += " --fault=" + string(fault)
	}
	if flags != "" && retries > 0 {
		flags += fmt.Sprint(" --retries=", retries)
	}
	return flags
}

// usuallySurvived is what a strategy survives unless its entry says otherwise.
func usuallySurvived(expect scenarios.Expect) []scenarios.Fault {
	if expect == scenarios.Racy {
		return []scenarios.Fault{}
	}
	return []scenarios.Fault{scenarios.LostReply, scenarios.Crash, scenarios.Pause, scenarios.Restart}
}

func (e Entry) surviving(faults ...scenarios.Fault) Entry {
	e.Survives = faults
	return e
}
