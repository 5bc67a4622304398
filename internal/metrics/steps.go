package metrics

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// stepMeters times the steps of a journey, by name.
type stepMeters map[string]*stepMeter

type stepMeter struct {
	Took   report.Histogram
	Failed int64
}

func (all stepMeters) of(name string) *stepMeter {
	if all[name] == nil {
		all[name] = &stepMeter{Took: newHistogram()}
	}
	return all[name]
}

func (all stepMeters) add(steps []load.Step) {
	for _, step := range steps {
		m := all.of(step.Name)
		_ = m.Took.HDR.RecordValue(int64(min(step.Took, scenarios.SaleTTL))) // that is within its range
		if step.Failed {
			m.Failed++
		}
	}
}

func (all stepMeters) merge(others stepMeters) {
	for name, other := range others {
		m := all.of(name)
		m.Took.HDR.Merge(other.Took.HDR)
		m.Failed += other.Failed
	}
}

// list is in the order of the journey.
func (all stepMeters) list() (steps []report.Step) {
	for name, m := range all {
		steps = append(steps, report.Step{Name: name, Sent: m.Took.HDR.TotalCount(), Failed: m.Failed, Latency: latency(m.Took.HDR)})
	}
	place := func(step report.Step) (stage, number int) {
		kind, digits, _ := strings.Cut(step.Name, " ")
		number, _ = strconv.Atoi(digits)
		return slices.Index([]string{"login", "before", "cancel"}, kind), number
	}
	slices.SortFunc(steps, func(a, b report.Step) int {
		stageA, numberA := place(a)
		stageB, numberB := place(b)
		return cmp.Or(stageA-stageB, numberA-numberB)
	})
	return steps
}
