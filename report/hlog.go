package report

import (
	"cmp"
	"fmt"
	"io"
	"regexp"

	"github.com/HdrHistogram/hdrhistogram-go"
)

var notInTags = regexp.MustCompile(`[^\pL\pN/._-]+`)

// HistogramLog writes an HdrHistogram interval log, in nanoseconds. Each sale is
// an interval, tagged with its strategy.
func HistogramLog(w io.Writer, r *Report) error {
	var first int64 // stays 0 for histories that have no date
	for _, res := range r.Results {
		for _, round := range res.Rounds {
			if ms := round.Started.UnixMilli(); ms > 0 {
				first = min(cmp.Or(first, ms), ms)
			}
		}
	}
	first -= first % 1000 // the header has whole seconds
	log := hdrhistogram.NewHistogramLogWriter(w)
	log.SetBaseTime(first)
	if err := cmp.Or(log.OutputLogFormatVersion(), log.OutputStartTime(first), log.OutputBaseTime(first), log.OutputLegend()); err != nil {
		return err
	}
	for _, res := range r.Results {
		for _, round := range res.Rounds {
			h, err := hdrhistogram.Decode([]byte(round.Histogram))
			if err != nil {
				return fmt.Errorf("the histogram of sale %s: %w", round.Sale, err)
			}
			h.SetTag(notInTags.ReplaceAllString(res.FullName(), "/"))
			h.SetStartTimeMs(max(round.Started.UnixMilli(), first))
			h.SetEndTimeMs(h.StartTimeMs() + max(int64(round.Seconds*1000), 1))
			if err := log.OutputIntervalHistogram(h); err != nil {
				return err
			}
		}
	}
	return nil
}
