package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/load"
	"seckill/internal/plan"
	"seckill/report"
)

const (
	mostRate   = 10_000_000
	mostStages = 100
)

// ScheduleOptions is the flags of an open load.
type ScheduleOptions struct {
	Rate     string
	Duration time.Duration
	Stages   []string
	Arrivals string
	Backlog  int64
}

func (o *ScheduleOptions) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.Rate, "rate", "", "let this `number` of claims arrive each second, whether or not the server keeps up")
	flags.DurationVar(&o.Duration, "duration", 0, "how long --rate lasts")
	flags.StringSliceVar(&o.Stages, "stages", nil, "a changing rate, as a comma `list` of TIME:RATE, or TIME:FROM-TO for a ramp: 5s:0-2000,1s:20000")
	flags.StringVar(&o.Arrivals, "arrivals", "even", "`spacing` of arrivals: even or poisson")
	o.Backlog = 100_000
	flags.Var((*count)(&o.Backlog), "backlog", "arrivals that may wait for a client, up to 10,000,000; the rest are never sent")
}

// rivals lists, for a flag, those that say the length of a load another way. Set
// in a higher layer of a config, one of them takes the flag's place.
var rivals = map[string][]string{
	"claims": {"duration", "stages"}, "duration": {"claims", "stages"}, "rate": {"stages"}, "stages": {"rate", "duration"},
}

// resolveSchedule also sets the number of claims, if the load is open.
func (o *Options) resolveSchedule(r *Run) error {
	stages, err := o.stages()
	if err != nil || stages == nil {
		return err
	}
	spacing, err := Pick("arrivals", o.Arrivals, "even", "poisson")
	if err := cmp.Or(err, within("backlog", o.Backlog, 0, 10_000_000)); err != nil {
		return err
	}
	r.Schedule, r.Backlog = &plan.Schedule{Stages: stages, Poisson: spacing == "poisson"}, o.Backlog
	flag := "--rate"
	if o.given("stages") {
		flag = "--stages"
	}
	switch claims := math.Round(r.Schedule.Claims()); {
	case r.Schedule.Length() > load.Longest:
		return fmt.Errorf("%s would last over %.0f hours, the limit for a sale", flag, load.Longest.Hours())
	case claims < 1 || claims > mostClaims:
		return fmt.Errorf("%s comes to %.0f claims; it must be from 1 to 1,000,000,000", flag, claims)
	default:
		r.Claims = int64(claims)
	}
	return nil
}

// stages returns nil for a closed load.
func (o *Options) stages() (stages []plan.Stage, err error) {
	switch {
	case o.given("stages"):
		if err := o.refuse("does not go with --stages, which give the rate and the time", "rate", "duration", "claims"); err != nil {
			return nil, err
		}
		return parseStages(o.Stages)
	case !o.given("rate"):
		return nil, o.refuse("needs --rate", "duration", "arrivals", "backlog")
	}
	rate, err := parseRate(o.Rate)
	length := o.Duration
	switch {
	case err != nil:
		return nil, fmt.Errorf("--rate: %w", err)
	case rate == 0:
		return nil, errors.New("--rate is 0; leave it out to send claims as fast as they are answered")
	case o.given("duration") && length <= 0:
		return nil, fmt.Errorf("--duration is %v; it must be over 0", length)
	case o.given("duration"):
		err = o.refuse("does not go with both --rate and --duration; give two of the three", "claims")
	case o.given("claims"):
		length = time.Duration(math.Round(min(float64(o.Claims)/rate, 2*load.Longest.Seconds()) * 1e9))
	default:
		return nil, errors.New("--rate needs --duration, as in --duration=10s, or --claims")
	}
	return []plan.Stage{{Length: length, From: rate, To: rate}}, err
}

func parseStages(texts []string) (stages []plan.Stage, err error) {
	for _, text := range texts {
		if strings.TrimSpace(text) == "" {
			continue
		}
		stage, err := parseStage(text)
		if err != nil {
			return nil, fmt.Errorf("--stages has %.40q: %w", text, err)
		}
		stages = append(stages, stage)
	}
	if len(stages) == 0 || len(stages) > mostStages {
		return nil, fmt.Errorf("--stages has %d stages; it must have from 1 to %d", len(stages), mostStages)
	}
	return stages, nil
}

func parseStage(text string) (s plan.Stage, err error) {
	length, rates, ok := strings.Cut(strings.ToLower(text), ":")
	if s.Length, err = time.ParseDuration(strings.TrimSpace(length)); !ok || err != nil || s.Length <= 0 || s.Length > load.Longest {
		return s, errors.New("write a time and a rate, as in 10s:2000, or 10s:0-2000 for a ramp")
	}
	from, to, ramps := strings.Cut(rates, "-")
	if !ramps {
		to = from
	}
	var badFrom, badTo error
	s.From, badFrom = parseRate(from)
	s.To, badTo = parseRate(to)
	return s, cmp.Or(badFrom, badTo)
}

// A third decimal is refused, since 20.000 may be twenty thousand.
var rateText = regexp.MustCompile(`(?i)^\s*(\d+(?:\.\d\d?)?)\s*(?:/s)?\s*$`)

func parseRate(text string) (float64, error) {
	match := rateText.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%.40q is not a rate; write the claims a second in plain digits, as in 20000 or 0.5", text)
	}
	rate, err := strconv.ParseFloat(match[1], 64)
	if err != nil || rate > mostRate {
		return 0, errors.New("a rate is at most 10,000,000 a second")
	}
	return rate, nil
}

// described is the schedule as a report gives it.
func (r *Run) described() *report.Schedule {
	if r.Schedule == nil {
		return nil
	}
	s := &report.Schedule{Arrivals: "even", Backlog: r.Backlog}
	if r.Schedule.Poisson {
		s.Arrivals = "poisson"
	}
	for _, stage := range r.Schedule.Stages {
		s.Stages = append(s.Stages, report.Stage{Seconds: stage.Length.Seconds(), From: stage.From, To: stage.To})
	}
	return s
}
