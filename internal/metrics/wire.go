package metrics

import (
	"encoding/json"

	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// sentMeter is a meter on its way to another process.
type sentMeter struct {
	Decided, Service report.Histogram
	Waited           bool
	Steps            stepMeters
	Undecided        map[scenarios.Outcome]report.Histogram
	Errors           []ErrorGroup
	Replies          []sentReply
}

type sentReply struct {
	load.Reply
	Outcome scenarios.Outcome
	Count   int64
}

// MarshalBinary encodes the meter.
func (m *Meter) MarshalBinary() ([]byte, error) {
	s := sentMeter{
		Decided: report.Histogram{HDR: m.decided}, Service: report.Histogram{HDR: m.service}, Waited: m.waited, Steps: m.steps,
		Undecided: map[scenarios.Outcome]report.Histogram{},
	}
	for outcome, h := range m.undecided {
		s.Undecided[outcome] = report.Histogram{HDR: h}
	}
	for _, group := range m.errors {
		s.Errors = append(s.Errors, *group)
	}
	for key, n := range m.replies {
		s.Replies = append(s.Replies, sentReply{key.Reply, key.outcome, n})
	}
	return json.Marshal(s)
}

// UnmarshalBinary decodes one.
func (m *Meter) UnmarshalBinary(data []byte) error {
	var s sentMeter
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*m = *meterOf(s.Decided.HDR, s.Service.HDR)
	m.waited = s.Waited
	m.steps.merge(s.Steps)
	for outcome, h := range s.Undecided {
		m.undecided[outcome] = h.HDR
	}
	for _, group := range s.Errors {
		m.errors.add(group)
	}
	for _, r := range s.Replies {
		m.replies.add(replyKey{r.Outcome, r.Reply}, r.Count)
	}
	return nil
}
