package results

import (
	"cmp"
	"fmt"

	"seckill/internal/advice"
	"seckill/internal/intercept/fault"
	"seckill/internal/judge"
	"seckill/internal/metrics"
	"seckill/internal/sale"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// Series adds up one strategy's sales.
type Series struct {
	sum    sale.Log // with the facts that its sales share
	judged judge.Series
	rounds []report.Round

	sales   int  // begun or not
	partial bool // claims that were planned were not sent
	hunt    hunt
}

// NewSeries returns a series of no sales.
func NewSeries(shared sale.Facts) *Series {
	facts := sale.Facts{
		Subject: shared.Subject, Settings: shared.Settings, Server: shared.Server, Embedded: shared.Embedded, Own: shared.Own,
		Journey: shared.Journey,
		Allowed: shared.Allowed, MustBreak: shared.MustBreak, Demanded: shared.Demanded, Unprepared: shared.Unprepared,
	}
	return &Series{sum: sale.Log{Facts: facts, Tally: sale.Tally{Meter: metrics.NewMeter()}}, rounds: []report.Round{}}
}

// Add has a sale judged, and adds it to the others.
func (s *Series) Add(log *sale.Log) {
	verdict := s.judge(log, log.Case())
	if log.Unbegun {
		return
	}
	s.rounds = append(s.rounds, roundOf(log, verdict))
	s.sum.Meter.Merge(log.Meter)
	s.addFigures(log)
}

// judge also notes whatever cut the sale short.
func (s *Series) judge(log *sale.Log, c judge.Case) judge.Verdict {
	c.Allow = s.sum.Allowed // those of `seckill check` replace the run's
	verdict := s.judged.Add(c)
	s.sales++
	if verdict.Reason == judge.Disturbed {
		s.sum.Failure = cmp.Or(s.sum.Failure, log.Disturbance.Cause)
	}
	s.sum.Failure = cmp.Or(s.sum.Failure, log.Failure)
	s.sum.Interrupted = s.sum.Interrupted || log.Interrupted
	s.partial = s.partial || log.Interrupted || log.Cut || c.Found.Outcomes.Total() < log.PlannedClaims && !log.Confirming

	s.sum.Guess = cmp.Or(s.sum.Guess, log.Guess)
	s.sum.Lookalikes, s.sum.Confirmed = cmp.Or(s.sum.Lookalikes, log.Lookalikes), cmp.Or(s.sum.Confirmed, log.Confirmed)
	s.sum.Confirming = s.sum.Confirming || log.Confirming
	return verdict
}

func (s *Series) addFigures(log *sale.Log) {
	s.sum.Elapsed += log.Elapsed
	s.sum.Paused += log.Paused
	s.sum.CPULimited = s.sum.CPULimited || log.CPULimited
	s.sum.Unaudited = cmp.Or(s.sum.Unaudited, log.Unaudited)
	s.sum.PeakInFlight = max(s.sum.PeakInFlight, log.PeakInFlight)
	if log.Pacing != nil {
		s.sum.Pacing = cmp.Or(s.sum.Pacing, &load.Pacing{})
		s.sum.Pacing.Add(*log.Pacing)
	}
	if log.Injected != nil {
		s.sum.Injected = cmp.Or(s.sum.Injected, fault.NewTally())
		s.sum.Injected.Add(*log.Injected)
	}
	if log.Drain != nil {
		s.sum.Drain = new(max(*cmp.Or(s.sum.Drain, log.Drain), *log.Drain))
	}
	if log.Timing != nil {
		worst := cmp.Or(s.sum.Timing, log.Timing)
		s.sum.Timing = &sale.Timing{StartSkew: max(worst.StartSkew, log.Timing.StartSkew), ClockBound: max(worst.ClockBound, log.Timing.ClockBound)}
	}
	switch {
	case s.sales == 1 || log.Counter == nil:
		s.sum.Counter = log.Counter
	case s.sum.Counter != nil:
		s.sum.Counter = new(*s.sum.Counter + *log.Counter)
	}
}

// VerdictWith is what the verdict would be if that sale were added.
func (s *Series) VerdictWith(log *sale.Log) judge.Verdict { return s.judged.With(log.Case()) }

// Verdict is that of the sales so far.
func (s *Series) Verdict() judge.Verdict { return s.judged.Verdict() }

// Stopped reports whether a sale was cut short, so that no more should follow.
func (s *Series) Stopped() bool { return s.sum.Failure != "" || s.sum.Interrupted }

// NoteFailure is for what goes wrong outside any sale.
func (s *Series) NoteFailure(cause string) {
	s.sum.Failure = cmp.Or(s.sum.Failure, cause)
	s.judged.Add(judge.Case{Circumstances: judge.Circumstances{Unbegun: true, Failed: true}})
}

// RequireRounds makes it a failure if some of the planned sales are missing without a cause.
func (s *Series) RequireRounds() {
	if s.sales < s.sum.PlannedRounds && !s.sum.Interrupted {
		s.partial = true
		s.NoteFailure(fmt.Sprintf("the folder has only %d of its %d sales", s.sales, s.sum.PlannedRounds))
	}
}

func (s *Series) result(advisor advice.Advisor) report.Result {
	sum, verdict := &s.sum, s.judged.Verdict()
	res := report.Result{
		Subject: sum.Subject, Server: sum.Server, Embedded: sum.Embedded, Settings: sum.Settings,
		Allowed: append([]scenarios.Rule{}, sum.Allowed...), MustBreak: sum.MustBreak,
		Status: verdict.Status, Unhealthy: verdict.Reason.Unhealthy(),
		SerialControl: verdict.Reason == judge.Serial, Anonymous: verdict.Found.Anonymous,
		EitherRefusal: verdict.Found.ConflictWasEither && verdict.Found.Tested.StockRanOut,
		Figures:       figures(sum, verdict.Found), Witnesses: witnesses(verdict), Evidence: evidenceOf(verdict), Rounds: s.rounds,
		CancelReplies: sum.Meter.CancelReplies(), Steps: sum.Meter.Steps(), Items: itemsOf(verdict.Found, sum.Terms().Rules),
		Errors: []report.ErrorGroup{}, Replies: sum.Meter.Replies(), Histogram: sum.Meter.Decided,
	}
	for _, group := range sum.Meter.Errors() {
		res.Errors = append(res.Errors, group.ErrorGroup)
	}
	if s.judged.Hunt {
		res.Evidence.Sales = int64(s.sales)
	}
	if sum.Confirmed != nil {
		res.Evidence.ConfirmingSales = sum.Confirmed.Sales
	}
	advisor.Explain(&res, advice.Series{Log: sum, Verdict: verdict, Sales: s.sales, LeftOut: s.judged.Excused})
	return res
}
