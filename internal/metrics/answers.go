package metrics

import (
	"fmt"
	"regexp"
	"strings"

	"seckill/report"
	"seckill/scenarios"
)

// flatList is a JSON list of plain values, such as a grant's seats.
var flatList = regexp.MustCompile(`\[[^\[\]{}]+\]`)

// LookDifferent reports whether the replies that were counted as granted may not all be grants.
//
// Where claims differ, so do their grants: in the item, in the length of a list, and in numbers such as
// a quantity or a seat that was sold again. A number may also be a code, so it counts in a sale that broke.
func LookDifferent(grants []report.Reply, res *report.Result) bool {
	claimsDiffer := res.StockByItem != nil || res.Quantity != nil || res.Cancel != nil
	if !claimsDiffer {
		return len(grants) > 1
	}

	answers := map[string]bool{}
	for _, grant := range grants {
		if grant.Text == otherReplies {
			continue
		}
		frame, words := split(flatList.ReplaceAllString(grant.Text, "[*]"))
		for i, word := range words {
			_, isItem := res.StockByItem[word]
			isNumber := strings.Trim(word, "0123456789.") == ""
			if isItem || isNumber && res.Status != scenarios.Broken {
				words[i] = blank
			}
		}
		answers[fmt.Sprint(grant.Status, join(frame, words))] = true
	}
	return len(answers) > 1
}
