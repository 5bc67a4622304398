package advice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seckill/internal/judge"
	"seckill/report"
)

// acrossSweep makes one gate of those that say the same of one strategy, for a
// headline such as "naive broke, as expected (from c=2); atomic held".
func acrossSweep(gates []report.Gate, grounds map[report.Subject]judge.Ground) (merged []report.Gate) {
	type saying struct {
		subject report.Subject
		summary string
	}
	where, everywhere := map[saying][]int{}, map[report.Subject][]int{}
	for _, g := range gates {
		if g.Sweep > 0 {
			key := saying{g.Unswept(), g.Summary}
			where[key] = append(where[key], g.Sweep)
			everywhere[key.subject] = append(everywhere[key.subject], g.Sweep)
		}
	}
	ever := map[report.Subject][]judge.Ground{}
	for subject, went := range grounds {
		ever[subject.Unswept()] = append(ever[subject.Unswept()], went)
	}

	for _, g := range gates {
		if g.Sweep == 0 {
			merged = append(merged, g)
			continue
		}
		went := judge.NoGround
		if g.Kind == report.RulesGate {
			went = grounds[g.Subject]
		}
		g.Subject = g.Unswept()
		at, all := distinct(where[saying{g.Subject, g.Summary}]), distinct(everywhere[g.Subject])
		broke, serial := slices.Contains(ever[g.Subject], judge.BrokeAsExpected), slices.Contains(ever[g.Subject], judge.SerialControl)

		switch {
		case g.Summary == "":
		case went == judge.SerialControl && len(all) > 1, went == judge.HeldThoughRacy && broke:
			g.Summary = ""
		case went == judge.BrokeAsExpected || g.Verdict != report.Pass:
			g.Summary += span(at, all)
		case len(at) == len(all), serial && len(at) == len(all)-1 && at[0] > 1:
		default:
			g.Summary += span(at, all)
		}
		merged = append(merged, g)
	}
	return merged
}

func distinct(levels []int) []int { return slices.Compact(slices.Sorted(slices.Values(levels))) }

func span(at, all []int) string {
	if len(at) > 1 && slices.Equal(at, all[len(all)-len(at):]) {
		return fmt.Sprintf(" (from c=%d)", at[0])
	}
	return " (at c=" + commaList(at) + ")"
}

func commaList(levels []int) string {
	texts := make([]string, len(levels))
	for i, c := range levels {
		texts[i] = strconv.Itoa(c)
	}
	return strings.Join(texts, ",")
}
