package report

import (
	"cmp"
	"fmt"

	"seckill/scenarios"
)

// Evidence is how hard a result was tested.
type Evidence struct {
	// Contests is how often a race had its chance: contested sell-outs, or winners
	// whose clicks overlapped. With both rules it is the smaller count.
	Contests int64 `json:"contests"`
	// Bound is the rate of breaking per contest that is ruled out at 95%, taking
	// contests as independent. It is nil if a rule was broken, or there was no contest.
	Bound *float64 `json:"bound"`

	// Sales is how many a hunt held, and otherwise 0.
	Sales int64 `json:"sales,omitempty"`
	// ConfirmingSales is how many small ones followed the rounds, and did not break. Contests includes theirs.
	ConfirmingSales int64 `json:"confirming_sales,omitempty"`

	// For the user's own code that held in few contests, Advice says so, and Hunt is the command that gets more.
	Advice string `json:"advice,omitempty"`
	Hunt   string `json:"hunt,omitempty"`
}

// Describe returns a phrase such as "30,000 contested sell-outs: a race that strikes
// over 0.01% of them would have shown (95%)".
func (e Evidence) Describe(rules scenarios.Scenario) string {
	contests := counted(e.Contests, "contested sell-out")
	if !rules.LimitsStock() {
		contests = counted(e.Contests, "contested grant")
	}
	return e.withBound(contests)
}

func (e Evidence) withBound(contests string) string {
	if e.Bound == nil {
		return contests
	}
	return fmt.Sprintf("%s: a race that strikes over %s%% of them would have shown (95%%)", contests, significant(*e.Bound*100, 2))
}

// command is what to run next, if anything.
func (res Result) command() string { return cmp.Or(res.SuggestedFlags, res.Explain, res.Evidence.Hunt) }
