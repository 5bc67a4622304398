package metrics

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"seckill/internal/percentile"
	"seckill/internal/spec"
	"seckill/report"
	"seckill/scenarios"
)

// metric is a figure that a threshold can name.
type metric struct {
	name       string
	figure     report.Figure
	percentile *float64                            // set in a latency
	floor      bool                                // more is better
	measure    func(report.Result) (float64, bool) // false without samples
	parse      func(string) (float64, error)
	show       func(float64) string
}

var (
	thresholdParts = regexp.MustCompile(`^([^<>=]+)([<>])(=?)([^<>=]+)$`)
	percentileName = regexp.MustCompile(`^p(?:(\d\d?(?:\.\d+)?)|99(\d+))$`)
	plainNumber    = regexp.MustCompile(`^\d*\.?\d+$`)
)

// ParseThreshold reads text such as "p99<50ms".
func ParseThreshold(text string) (t spec.Threshold, _ error) {
	t.Text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	parts := thresholdParts.FindStringSubmatch(t.Text)
	if parts == nil {
		return t, errors.New("write one limit, in quotes, as in 'p99<50ms', 'claims_per_second>1000' or 'errors<0.1%'")
	}
	t.Figure, t.Equal = parts[1], parts[3] != ""
	m, err := metricNamed(t.Figure)
	if err != nil {
		return t, err
	}
	if m.floor != (parts[2] == ">") {
		return t, fmt.Errorf("a threshold says what must be true, so turn the %s round", parts[2])
	}
	t.Limit, err = m.parse(parts[4])
	if err == nil && t.Limit == 0 && !t.Equal && !m.floor {
		err = errors.New("nothing is below 0; use <=")
	}
	return t, err
}

func metricNamed(name string) (metric, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(name) {
	case "max", "p100":
		return percentileOf(name, 100), nil
	case "claimspersecond", "claims/s", "rps", "throughput":
		return throughput, nil
	case "errors", "errorshare", "errorrate":
		return share(report.ErrorsFigure, "the share of failed and unknown claims", scenarios.Failed, scenarios.Unknown), nil
	case "unsent":
		return unsent, nil
	case "shed":
		return share(report.ShedFigure, "the share of shed claims", scenarios.Shed), nil
	}
	digits := percentileName.FindStringSubmatch(name)
	if digits == nil {
		return metric{}, fmt.Errorf("there is no figure %q; choose from p50, p99, p99.9 or any percentile, max, claims_per_second, errors, shed, unsent", name)
	}
	if digits[2] != "" {
		digits[1] = "99." + digits[2]
	}
	percent, err := strconv.ParseFloat(digits[1], 64)
	return percentileOf(name, percent), err
}

func percentileOf(name string, percent float64) metric {
	return metric{
		name: name, figure: report.LatencyFigure, percentile: &percent, show: showMillis,
		measure: func(res report.Result) (float64, bool) {
			if res.Latency == nil {
				return 0, false
			}
			// Claims that were never sent are the slowest of all.
			h := res.Histogram.HDR
			rank := percentile.Rank(percent, h.TotalCount()+res.Unsent())
			if rank > h.TotalCount() {
				return math.Inf(1), true
			}
			return float64(percentile.AtRank(h, rank)) / 1e6, true
		},
		parse: func(text string) (float64, error) {
			d, err := time.ParseDuration(text)
			if err != nil || d < 0 {
				return 0, errors.New("give a time with its unit, as in 50ms")
			}
			return float64(d) / 1e6, nil
		},
	}
}

var throughput = metric{
	name: "claims per second", figure: report.RateFigure, floor: true, show: showRate,
	measure: func(res report.Result) (float64, bool) { return res.ClaimsPerSecond, res.Latency != nil },
	parse:   func(text string) (float64, error) { return parseNumber(strings.TrimSuffix(text, "/s")) },
}

func share(figure report.Figure, name string, outcomes ...scenarios.Outcome) metric {
	return metric{
		name: name, figure: figure, parse: ParseShare, show: showShare,
		measure: func(res report.Result) (float64, bool) {
			var n int64
			for _, outcome := range outcomes {
				n += res.Outcomes[outcome]
			}
			return float64(n) / float64(max(res.Claims, 1)), res.Claims > 0
		},
	}
}

var unsent = metric{
	name: "the share of claims never sent", figure: report.UnsentFigure, parse: ParseShare, show: showShare,
	measure: func(res report.Result) (float64, bool) {
		arrived := res.Claims + res.Unsent()
		return float64(res.Unsent()) / float64(max(arrived, 1)), arrived > 0
	},
}

// ParseShare reads "5%" or "0.05". A bare 5 could be either, so it is refused.
func ParseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := parseNumber(strings.TrimSpace(number))
	switch {
	case err != nil:
		return 0, err
	case percent: // dividing would round twice, and 0.7% would not be 7 in 1000
		return strconv.ParseFloat(strings.TrimSpace(number)+"e-2", 64)
	case share >= 1:
		return 0, fmt.Errorf("write %s%% if it is a percentage", number)
	}
	return share, nil
}

func parseNumber(text string) (float64, error) {
	if !plainNumber.MatchString(text) {
		return 0, fmt.Errorf("%q is not a number in plain digits", text)
	}
	return strconv.ParseFloat(text, 64)
}

func showMillis(ms float64) string   { return humanize.CommafWithDigits(ms, 3) + "ms" }
func showShare(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }
func showRate(rate float64) string   { return humanize.CommafWithDigits(rate, 1) }

// Gate holds a result to a threshold.
func Gate(t spec.Threshold, res report.Result) report.Gate {
	m, _ := metricNamed(t.Figure) // ParseThreshold has found it
	g := report.Gate{Subject: res.Subject, Kind: report.ThresholdGate, Name: t.Text, Verdict: report.Pass}
	g.Limit = &report.Limit{Figure: m.figure, Value: t.Limit}
	value, sampled := m.measure(res)
	g.Detail = m.describe(value)
	switch {
	case !sampled:
		g.Verdict, g.Summary, g.Detail = report.Inconclusive, "has no samples for a threshold", "there are no claims to measure"
	case res.Workers > 0 && res.Unhealthy && res.Claims+res.Unsent() < res.PlannedClaims*int64(res.PlannedRounds):
		g.Verdict, g.Summary = report.Inconclusive, "has too few of its claims for a threshold"
		g.Detail += " in the claims that the workers handed in"
	case m.admits(t, value):
	case res.Pacing != nil && m.admits(t, m.atBest(res)):
		g.Verdict, g.Summary = report.Inconclusive, "missed "+t.Text+", perhaps because seckill was late"
		g.Detail += ", and seckill itself was up to " + showMillis(res.Pacing.MostLateMS) + " late"
	case res.CPULimited && (m.figure == report.LatencyFigure || m.figure == report.RateFigure):
		g.Verdict, g.Summary = report.Inconclusive, "missed "+t.Text+", perhaps because seckill was short of CPU"
	default:
		g.Verdict, g.Summary = report.Fail, "missed "+t.Text
	}
	return g
}

func (m metric) describe(value float64) string {
	if math.IsInf(value, 1) {
		return m.name + " falls among the claims that were never sent"
	}
	return m.name + " is " + m.show(value)
}

func (m metric) admits(t spec.Threshold, value float64) bool {
	return value == t.Limit && t.Equal || value < t.Limit && !m.floor || value > t.Limit && m.floor
}
