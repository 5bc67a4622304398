package race

import (
	"errors"
	"slices"
	"time"

	"seckill/internal/redact"
	"seckill/internal/results"
	"seckill/report"
)

// result has the pair judged, given what ended it.
func (p *pair) result(failure error, interrupted bool) report.Pair {
	res := report.Pair{
		Participants: p.names(), Seconds: time.Since(p.began).Seconds(), SettleMS: milliseconds(p.settle()),
		Noise: []string{}, Drifting: []string{},
	}
	f := p.facts
	f.Allow, f.Interrupted, f.DiffersInIDs = p.owner.Run.Allow, interrupted, p.withIDs != nil
	f.Unsteady, f.Varied, f.ChangesAfter = errors.Is(failure, errUnsteady), p.varied, p.idle.lead
	f.HasWait = p.participants.HasWait()
	if failure != nil && !f.Unsteady {
		f.Failed, f.Failure = true, redact.Excerpt(failure.Error())
	}
	if p.offsets != nil {
		f.NeedsFlip, f.FlipIsPinned = p.offsets.needsFlip, p.offsets.isPinned()
	}
	if p.model == nil {
		return results.JudgePair(res, f)
	}

	noise, drifting := p.model.noise()
	res.Noise, res.Drifting = append(res.Noise, noise...), append(res.Drifting, drifting...)
	f.Unchanged = p.model.isUnchanged()
	idle, isAnyIdle := p.model.idle()
	f.OneIsIdle = isAnyIdle
	if f.Unchanged {
		idle = 0
	}
	f.Idle, f.IdleSaid = p.participants[idle].Name, p.said(p.model.outcomes[idle].example, idle)

	switch {
	case f.Unsteady:
	case f.Disallowed:
		res.Witness, res.FirstSeen = p.witness(p.disallowed), new(p.firstSeen.Seconds())
	case f.Errors > 0:
		res.Witness, f.WitnessIsError = p.witness(p.withError), true
	case p.disallowed != nil:
		res.Witness = p.witness(p.disallowed)
	case f.ErrorsUnconfirmed:
		res.Witness, f.WitnessIsError = p.witness(p.withError), true
	case p.withIDs != nil:
		res.Witness = p.witness(p.withIDs)
	}
	if p.disallowed != nil {
		f.OnlyRepliesDiffer = p.model.hasState(p.disallowed.trial)
	}
	return results.JudgePair(res, f)
}

// said quotes a participant's response in a trial. It is empty for a wait.
func (p *pair) said(t *trial, side int) string {
	given := t.turnOf(side)
	switch a := p.participants[side]; {
	case a.Wait > 0:
		return ""
	case given.Complaint != "":
		return redact.Excerpt(given.Complaint)
	case a.Run != "":
		return "exit status " + t.quote(given.Response)
	}
	return t.quote(given.Response)
}

func (t *trial) turnOf(side int) turn {
	return t.turns[slices.IndexFunc(t.turns, func(each turn) bool { return each.side == side })]
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
