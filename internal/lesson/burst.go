package lesson

import (
	"strings"

	"seckill/internal/judge"
	"seckill/report"
	"seckill/scenarios"
)

// Burst is the load that shows a race which no ordering can.
type Burst struct {
	Command string           `json:"command"`
	Status  scenarios.Status `json:"status"`
	Reason  string           `json:"reason,omitempty"` // why it is inconclusive
	Rule    scenarios.Rule   `json:"rule"`             // the first that it broke, or empty
	Rules   []scenarios.Rule `json:"-"`                // all that it broke
	Own     bool             `json:"-"`                // it was aimed at a user's service

	outage bool
}

// NewBurst takes the report of a burst.
func NewBurst(command string, own bool, r *report.Report) *Burst {
	b := UnsentBurst(command, own, "it was interrupted")
	for _, skipped := range r.Skipped {
		b.Reason = skipped.Reason
	}
	for _, res := range r.Results {
		b.Status, b.Reason, b.Rules = res.Status, strings.TrimSuffix(res.Reason, "."), res.BrokenRules()
	}
	if len(b.Rules) > 0 {
		b.Rule = b.Rules[0]
	}
	return b
}

// UnsentBurst is one that could not be run.
func UnsentBurst(command string, own bool, reason string) *Burst {
	return &Burst{Command: command, Own: own, Status: new(judge.Series).Verdict().Status, Reason: reason}
}

// CutShortBurst is one during which a database went down. Whatever it broke, correct code might have broken too.
func CutShortBurst(command string, outage error) *Burst {
	b := UnsentBurst(command, true, outage.Error())
	b.outage = true
	return b
}

// Sentence says what the burst showed. Its counts differ each time, so they are left to its command.
func (b *Burst) Sentence() string {
	const outOfReach = "A race inside one statement, or in the service's memory, is out of the orderings' reach. "
	switch {
	case b.Own && b.Status == scenarios.Broken:
		return outOfReach + "Bursts were sent just now, and one broke the rules: " + ruleWords(b.Rule) + ". For its witness, run:"
	case b.Own && b.Status == scenarios.Held:
		return outOfReach + "Bursts were sent just now, and they held. For more evidence, run:"
	case b.Own:
		return outOfReach + "The bursts that were sent just now were inconclusive. To see why, run:"
	case b.Status == scenarios.Broken:
		return "A burst does reach it. One was run just now, and showed " + ruleWords(b.Rule) + ". For the counts, run:"
	case b.Status == scenarios.Inconclusive:
		return "A burst can reach it. The one that was begun just now was interrupted or unhealthy; try again with:"
	}
	return "A burst can reach it, by chance. The one that was run just now did not; try again with:"
}
