// Package metrics times claims, groups their errors and replies, and holds the figures to thresholds and baselines.
package metrics

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckill/internal/percentile"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// Meter times claims and groups their errors and replies. It is not safe for concurrent use.
type Meter struct {
	decided   *hdrhistogram.Histogram
	service   *hdrhistogram.Histogram // the same claims, without their waits
	waited    bool
	undecided map[scenarios.Outcome]*hdrhistogram.Histogram
	errors    errorGroups
	replies   replyGroups
	steps     stepMeters
}

// NewMeter returns an empty meter.
func NewMeter() *Meter { return meterOf(newHistogram(), newHistogram()) }

func meterOf(decided, service *hdrhistogram.Histogram) *Meter {
	return &Meter{
		decided: decided, service: service, undecided: map[scenarios.Outcome]*hdrhistogram.Histogram{}, errors: errorGroups{}, replies: replyGroups{},
		steps: stepMeters{},
	}
}

func newHistogram() *hdrhistogram.Histogram { return hdrhistogram.New(1, int64(scenarios.SaleTTL), 3) }

// Add takes one claim.
func (m *Meter) Add(r *load.Ended, err error) {
	_ = m.histogram(r.Outcome).RecordValue(int64(latencyOf(r)))
	m.waited = m.waited || r.Wait > 0
	m.AddSteps(r.Steps)
	if timed(r.Outcome) {
		_ = m.service.RecordValue(int64(serviceTimeOf(r)))
	}
	if err != nil {
		m.errors.add(errorOf(r.Outcome, err))
	}
	if r.CancelFailure != nil {
		m.errors.add(errorOf(scenarios.Failed, r.CancelFailure))
	}
	if r.Reply != nil {
		m.replies.add(replyKey{r.Outcome, *r.Reply}, 1)
	}
}

// AddSteps takes requests of a journey.
func (m *Meter) AddSteps(steps []load.Step) { m.steps.add(steps) }

// Steps is the journey's, in its order.
func (m *Meter) Steps() []report.Step { return m.steps.list() }

// Errors is the causes of failed and unknown claims, commonest first.
func (m *Meter) Errors() []ErrorGroup { return m.errors.list() }

// Replies is what the user's own code said, by outcome and commonest first.
func (m *Meter) Replies() []report.Reply { return m.replies.list() }

// Histogram is the latencies of the granted and refused claims.
func (m *Meter) Histogram() report.Histogram { return report.Histogram{HDR: m.decided} }

// Latency is its percentiles, or nil if it is empty.
func (m *Meter) Latency() *report.Latency {
	if m.decided.TotalCount() == 0 {
		return nil
	}
	return new(latency(m.decided))
}

// serviceTimeOf and latencyOf keep to a histogram's range, since it would drop other values.
func serviceTimeOf(r *load.Ended) time.Duration {
	return min(max(r.End-r.Start-r.Lead, 0), scenarios.SaleTTL)
}

func latencyOf(r *load.Ended) time.Duration {
	took := serviceTimeOf(r)
	return took + min(max(r.Wait, 0), scenarios.SaleTTL-took)
}

// timed reports whether an outcome is part of the latencies. A queued claim has had the only reply that it will get.
func timed(outcome scenarios.Outcome) bool { return outcome.Decided() || outcome == scenarios.Queued }

// Mask hides secrets in the replies, once the last has come.
func (m *Meter) Mask(mask func(string) string) { m.replies = m.replies.masked(mask) }

func (m *Meter) histogram(outcome scenarios.Outcome) *hdrhistogram.Histogram {
	if timed(outcome) {
		return m.decided
	}
	if m.undecided[outcome] == nil {
		m.undecided[outcome] = newHistogram()
	}
	return m.undecided[outcome]
}

// Merge takes the claims of another meter.
func (m *Meter) Merge(other *Meter) {
	m.decided.Merge(other.decided)
	m.service.Merge(other.service)
	m.waited = m.waited || other.waited
	m.steps.merge(other.steps)
	for outcome, h := range other.undecided {
		m.histogram(outcome).Merge(h)
	}
	for _, group := range other.errors {
		m.errors.add(*group)
	}
	for key, n := range other.replies {
		m.replies.add(key, n)
	}
}

// Fill sets the figures that come from the clock.
func (m *Meter) Fill(f *report.Figures, elapsed time.Duration) {
	f.Seconds = elapsed.Seconds()
	if n := m.decided.TotalCount(); n > 0 {
		f.Latency = new(latency(m.decided))
		f.ClaimsPerSecond = float64(n) / max(elapsed, 1).Seconds()
		if m.waited {
			f.Service = new(latency(m.service))
		}
	}
	f.Undecided = map[scenarios.Outcome]report.Latency{}
	for outcome, h := range m.undecided {
		f.Undecided[outcome] = latency(h)
	}
}

func latency(h *hdrhistogram.Histogram) report.Latency {
	at := func(percent float64) float64 { return float64(percentile.Of(h, percent)) / 1e6 }
	return report.Latency{P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), Max: float64(h.Max()) / 1e6}
}
