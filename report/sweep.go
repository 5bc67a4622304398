package report

import (
	"slices"

	"seckill/scenarios"
)

// A sweep's results are shown by strategy, with a row for each concurrency.

func swept(section []Result) bool { return section[0].Sweep > 0 }

// byStrategy splits a sweep's section, and sorts each part by concurrency.
func byStrategy(section []Result) [][]Result {
	parts := groupBy(section, Result.Unswept)
	for _, part := range parts {
		slices.SortStableFunc(part, func(a, b Result) int { return a.Sweep - b.Sweep })
	}
	return parts
}

// notable is the results whose findings are spelled out. In a sweep those are
// where a strategy first breaks and where anything else is amiss, or else its last.
func notable(section []Result) (chosen []Result) {
	if !swept(section) {
		return section
	}
	for _, part := range byStrategy(section) {
		first := slices.IndexFunc(part, func(res Result) bool { return res.Status == scenarios.Broken })
		before := len(chosen)
		for i, res := range part {
			amiss := res.Reason != "" && !res.SerialControl || len(res.Undecided) > 0 || res.Unsent() > 0 || res.Pacing != nil && res.Pacing.Late > 0
			if i == first || amiss || i == len(part)-1 && len(chosen) == before {
				chosen = append(chosen, res)
			}
		}
	}
	return chosen
}

func allViolations(res Result) (sum int64) {
	for _, n := range res.Violations {
		if n != nil {
			sum += *n
		}
	}
	return sum
}
