package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/sale"
	"seckill/scenarios"
)

// view is the live lines of one sale.
type view struct {
	*round
	recent []sample // of about the last second, oldest first
}

// sample is how many claims had ended by a time.
type sample struct {
	at     time.Duration
	claims int64
}

func newView(r *round) *view { return &view{round: r, recent: []sample{{}}} }

func (r *round) beginView() {
	r.watched.Lock()
	defer r.watched.Unlock()
	r.sendingSince = time.Now()
}

// freezeView leaves the tally to the audit.
func (r *round) freezeView() {
	r.watched.Lock()
	defer r.watched.Unlock()
	r.finalClaims = new(r.log.Checker.Outcomes().Total())
}

// lines is one line until a burst has lasted for a second.
func (v *view) lines() []string {
	v.watched.Lock()
	defer v.watched.Unlock()
	switch {
	case v.sendingSince.IsZero():
		return []string{v.heading(v.readiness())}
	case v.finalClaims != nil:
		return []string{v.heading(v.progress(*v.finalClaims) + ", auditing")}
	}

	progress := v.log.Progress()
	now := sample{time.Since(v.sendingSince), progress.Outcomes.Total()}
	rate := v.rateUpTo(now)
	if now.at < time.Second {
		return []string{v.heading(v.progress(now.claims))}
	}
	lines := []string{
		v.heading(v.progress(now.claims) + v.timeLeft(now)),
		"  " + speedWords(rate, progress),
		"  " + outcomeWords(progress),
	}
	if broken := violationWords(progress); broken != "" {
		lines = append(lines, "  already broken: "+broken)
	}
	return lines
}

func (v *view) heading(status string) string {
	if v.Rounds > 1 {
		status += fmt.Sprintf(", round %d of %d", v.number+1, v.Rounds)
	}
	return v.log.FullName() + ": " + status
}

func (v *view) readiness() string {
	if v.owner.Job.Journey && len(v.Service.Login) > 0 {
		loggedIn := v.owner.LoggedIn.Load() + v.fleet.LoggedIn()
		return fmt.Sprintf("%s of %s users have logged in", humanize.Comma(loggedIn), humanize.Comma(v.Users()))
	}
	return v.progress(0)
}

func (v *view) progress(claims int64) string {
	return fmt.Sprintf("%s of %s claims", humanize.Comma(claims), humanize.Comma(v.Claims))
}

// rateUpTo is the claims that ended in each second, lately.
func (v *view) rateUpTo(now sample) float64 {
	for len(v.recent) > 1 && now.at-v.recent[1].at >= time.Second {
		v.recent = v.recent[1:]
	}
	v.recent = append(v.recent, now)
	since := v.recent[0]
	return float64(now.claims-since.claims) / max(now.at-since.at, 1).Seconds()
}

// timeLeft follows an open load's schedule, and a closed load's pace so far.
func (v *view) timeLeft(now sample) string {
	if v.Schedule != nil {
		return fmt.Sprintf(", %v left", max(v.Schedule.Length()-now.at, 0).Round(time.Second))
	}
	if now.claims == 0 {
		return ""
	}
	left := min(now.at.Seconds()*float64(v.Claims-now.claims)/float64(now.claims), scenarios.SaleTTL.Seconds())
	return fmt.Sprintf(", about %v left", time.Duration(left+1)*time.Second)
}

func speedWords(rate float64, g sale.Progress) string {
	words := humanize.Comma(int64(rate)) + " claims/s now"
	if l := g.Latency; l != nil {
		words += fmt.Sprintf("; so far p50 %v, p99 %v", threeDigits(l.P50), threeDigits(l.P99))
	}
	return words
}

func threeDigits(ms float64) time.Duration {
	exact, unit := time.Duration(ms*1e6), time.Nanosecond
	for exact >= 1000*unit {
		unit *= 10
	}
	return exact.Round(unit)
}

func outcomeWords(g sale.Progress) string {
	var parts []string
	for _, outcome := range scenarios.Outcomes() {
		if n := g.Outcomes[outcome]; n > 0 || outcome == scenarios.Granted {
			parts = append(parts, humanize.Comma(n)+" "+strings.ReplaceAll(outcome.String(), "_", " "))
		}
	}
	return strings.Join(parts, ", ")
}

func violationWords(g sale.Progress) string {
	var parts []string
	for _, rule := range scenarios.Rules() {
		if n := g.Violations[rule]; n > 0 {
			singular := strings.TrimSuffix(strings.ReplaceAll(string(rule), "_", "-"), "s")
			parts = append(parts, humanize.Comma(n)+" "+english.PluralWord(int(n), singular, ""))
		}
	}
	return strings.Join(parts, ", ")
}
