package metrics

import "seckill/report"

// atBest is the best that a figure of an open load could have been, had seckill
// itself been on time.
func (m metric) atBest(res report.Result) float64 {
	value, _ := m.measure(excused(res))
	if m.percentile == nil {
		return value
	}
	return leastLatency(res, *m.percentile, value)
}

// excused returns a result without the unsent claims that seckill lost. Where
// those are the most, the rest are taken to have met the queue that it left.
func excused(res report.Result) report.Result {
	p := *res.Pacing
	if p.Unsent -= p.UnsentLate; p.Unsent < p.UnsentLate {
		p.Unsent = 0
	}
	res.ClaimsPerSecond *= 1 + float64(res.Pacing.Unsent-p.Unsent)/float64(max(res.Claims, 1))
	res.Pacing = &p
	return res
}

// leastLatency takes seckill's worst lateness off a percentile, but stays above
// the service time, which has none in it.
func leastLatency(res report.Result, percentile, millis float64) float64 {
	millis -= res.Pacing.MostLateMS
	if s := res.Service; s != nil {
		for reported, service := range map[float64]float64{50: s.P50, 90: s.P90, 99: s.P99, 99.9: s.P999, 100: s.Max} {
			if reported <= percentile {
				millis = max(millis, service)
			}
		}
	}
	return millis
}
