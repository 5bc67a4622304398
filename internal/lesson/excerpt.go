package lesson

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"seckill/internal/intercept/proxy"
)

// Lengths in a column, in characters.
const (
	briefCommand = 110
	briefReply   = 60
)

// Brief is the step with a service's long command and reply cut down to what is of interest.
func (s Step) Brief() Step {
	if !s.isOwn {
		return s
	}
	s.Command = proxy.Shorten(s.Command, briefCommand)
	s.Reply = proxy.Shorten(cmp.Or(s.gist, s.Reply), briefReply)
	return s
}

// excerpt lays out as many of the steps that matter most as fit in that many lines.
func (o Ordering) excerpt(lanes Lanes, room int) (text string, isWhole bool) {
	drawn := make([]string, len(o.Steps))
	for i, step := range o.Steps {
		drawn[i] = lanes.Step(i, step)
	}
	if whole := strings.Join(drawn, ""); strings.Count(whole, "\n") <= room {
		return whole, true
	}

	shown := make([]string, len(o.Steps))
	for _, i := range o.byInterest() {
		wider := slices.Clone(shown)
		wider[i] = drawn[i]
		if strings.Count(withGaps(wider), "\n") <= room {
			shown = wider
		}
	}
	return withGaps(shown), false
}

// withGaps joins the steps, and counts those that are empty.
func withGaps(steps []string) string {
	var text strings.Builder
	gap := 0
	for i, step := range steps {
		if step == "" {
			gap++
		}
		if gap > 0 && (step != "" || i == len(steps)-1) {
			fmt.Fprintf(&text, "%*s %s\n", gutter-1, "⋮", english.Plural(gap, "step", ""))
			gap = 0
		}
		text.WriteString(step)
	}
	return text.String()
}

// byInterest lists the indexes of the steps that tell the story, and then of their neighbours.
func (o Ordering) byInterest() (indexes []int) {
	const reach = 2

	if len(o.Crossings) > 0 {
		best := o.Crossings[0]
		indexes = append(indexes, best.Reads[0]-1, best.Reads[1]-1, best.Write-1)
	}
	for _, matters := range []func(i int, s Step) bool{
		func(_ int, s Step) bool { return s.Wrong != "" },
		func(_ int, s Step) bool { return s.Outcome != nil },
		func(_ int, s Step) bool { return s.Blocked || s.Woke || s.Stalled },
		func(i int, s Step) bool { return i > 0 && o.Steps[i-1].Claim != s.Claim },
	} {
		for i, step := range o.Steps {
			if matters(i, step) {
				indexes = append(indexes, i)
			}
		}
	}
	central := slices.Clone(indexes)
	for distance := 1; distance <= reach; distance++ {
		for _, i := range central {
			indexes = append(indexes, max(i-distance, 0), min(i+distance, len(o.Steps)-1))
		}
	}
	return indexes
}
