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

// Meter times claims and groups their errors and replies. It is not safe for
// concurrent use. Its fields are exported for gob.
type Meter struct {
	Decided     report.Histogram // of the granted and refused claims
	Service     report.Histogram // the same claims, without their waits
	Waited      bool
	Undecided   map[scenarios.Outcome]report.Histogram
	ErrorGroups errorGroups
	ReplyKinds  replyKinds
	CancelKinds replyKinds
	StepMeters  stepMeters
}

// NewMeter returns an empty meter.
func NewMeter() *Meter {
	return &Meter{
		Decided: newHistogram(), Service: newHistogram(), Undecided: map[scenarios.Outcome]report.Histogram{},
		ErrorGroups: errorGroups{}, ReplyKinds: replyKinds{}, CancelKinds: replyKinds{}, StepMeters: stepMeters{},
	}
}

func newHistogram() report.Histogram {
	return report.Histogram{HDR: hdrhistogram.New(1, int64(scenarios.SaleTTL), 3)}
}

// Add takes one claim.
func (m *Meter) Add(r *load.Ended, err error) {
	_ = m.histogram(r.Outcome).RecordValue(int64(latencyOf(r)))
	m.Waited = m.Waited || r.Wait > 0
	m.AddSteps(r.Steps)
	if timed(r.Outcome) {
		_ = m.Service.HDR.RecordValue(int64(serviceTimeOf(r)))
	}
	if err != nil {
		m.ErrorGroups.add(errorOf(r.Outcome, err))
	}
	if r.CancelFailure != nil {
		m.ErrorGroups.add(errorOf(scenarios.Failed, r.CancelFailure))
	}
	for _, click := range r.CancelAnswers {
		m.CancelKinds.add(click.Outcome, click.Reply)
	}
	if r.Reply != nil {
		m.ReplyKinds.add(r.Outcome, r.Reply)
	}
}

// AddSteps takes requests of a journey.
func (m *Meter) AddSteps(steps []load.Step) { m.StepMeters.add(steps) }

// Steps is the journey's, in its order.
func (m *Meter) Steps() []report.Step { return m.StepMeters.list() }

// Errors is the causes of failed and unknown claims, commonest first.
func (m *Meter) Errors() []ErrorGroup { return m.ErrorGroups.list() }

// Replies is what the user's own code said, by outcome and commonest first.
func (m *Meter) Replies() []report.Reply { return m.ReplyKinds.list() }

// CancelReplies is the same for the clicks of cancels.
func (m *Meter) CancelReplies() []report.Reply { return m.CancelKinds.list() }

// Latency is the percentiles of the granted and refused claims, or nil without any.
func (m *Meter) Latency() *report.Latency {
	if m.Decided.HDR.TotalCount() == 0 {
		return nil
	}
	return new(latency(m.Decided.HDR))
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

// Mask hides secrets in the replies, once the last has come. One user's reply may hold another's.
func (m *Meter) Mask(mask func(string) string) {
	m.ReplyKinds.mask(mask)
	m.CancelKinds.mask(mask)
}

func (m *Meter) histogram(outcome scenarios.Outcome) *hdrhistogram.Histogram {
	if timed(outcome) {
		return m.Decided.HDR
	}
	if m.Undecided[outcome].HDR == nil {
		m.Undecided[outcome] = newHistogram()
	}
	return m.Undecided[outcome].HDR
}

// Merge takes the claims of another meter.
func (m *Meter) Merge(other *Meter) {
	m.Decided.HDR.Merge(other.Decided.HDR)
	m.Service.HDR.Merge(other.Service.HDR)
	m.Waited = m.Waited || other.Waited
	m.StepMeters.merge(other.StepMeters)
	for outcome, h := range other.Undecided {
		m.histogram(outcome).Merge(h.HDR)
	}
	for _, group := range other.ErrorGroups {
		m.ErrorGroups.add(*group)
	}
	m.ReplyKinds.merge(other.ReplyKinds)
	m.CancelKinds.merge(other.CancelKinds)
}

// Fill sets the figures that come from the clock. The rate leaves out the time that the sale was paused.
func (m *Meter) Fill(f *report.Figures, elapsed, paused time.Duration) {
	f.Seconds = elapsed.Seconds()
	if n := m.Decided.HDR.TotalCount(); n > 0 {
		f.Latency = new(latency(m.Decided.HDR))
		f.ClaimsPerSecond = float64(n) / max(elapsed-paused, 1).Seconds()
		if m.Waited {
			f.Service = new(latency(m.Service.HDR))
		}
	}
	f.Undecided = map[scenarios.Outcome]report.Latency{}
	for outcome, h := range m.Undecided {
		f.Undecided[outcome] = latency(h.HDR)
	}
}

func latency(h *hdrhistogram.Histogram) report.Latency {
	at := func(percent float64) float64 { return float64(percentile.Of(h, percent)) / 1e6 }
	return report.Latency{P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), Max: float64(h.Max()) / 1e6}
}
