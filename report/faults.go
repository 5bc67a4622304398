package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/scenarios"
)

// Injected is what the faults and retries of a sale came to.
type Injected struct {
	// Fired has a count for each fault that was asked for, and InConsumer says how
	// many of those struck a strategy's consumer.
	Fired      map[scenarios.Fault]int64 `json:"fired"`
	InConsumer map[scenarios.Fault]int64 `json:"in_consumer"`

	Resent int64 `json:"resent"` // claims, however often each
}

var faultNouns = map[scenarios.Fault]string{
	scenarios.LostReply: "lost reply", scenarios.Crash: "crash", scenarios.Pause: "pause", scenarios.Restart: "restart",
}

// faultWords is the part of a heading that says what was made to go wrong.
func faultWords(s Settings) (parts []string) {
	if len(s.Faults) > 0 {
		parts = append(parts, "with "+english.WordSeries(s.Faults, "and"))
	}
	if s.Retries > 0 {
		parts = append(parts, english.Plural(s.Retries, "retry", ""))
	}
	return parts
}

func faultSentences(res Result) (said []string) {
	if in := res.Injected; in != nil {
		var parts []string
		for _, fault := range scenarios.Faults() {
			n, asked := in.Fired[fault]
			if !asked {
				continue
			}
			part := counted(n, faultNouns[fault])
			if own := in.InConsumer[fault]; own > 0 {
				part += fmt.Sprintf(" (%s in the consumer)", humanize.Comma(own))
			}
			if fault == scenarios.Restart && res.Durability != "" {
				part += " with --redis-durability=" + res.Durability
			}
			parts = append(parts, part)
		}
		if parts != nil {
			said = append(said, "Fired: "+strings.Join(parts, ", ")+".")
		}
		if res.Retries > 0 {
			said = append(said, "Resent: "+counted(in.Resent, "claim")+".")
		}
	}
	if res.DrainMS != nil {
		said = append(said, "The consumer took "+millis(*res.DrainMS)+" to drain after the last claim.")
	}
	return said
}
