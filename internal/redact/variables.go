package redact

import (
	"regexp"

	"github.com/dustin/go-humanize/english"
)

var variable = regexp.MustCompile(`"\$\{?(SECKILL_\w+)`)

// Variables lists in words those that stand for secrets in a command line. It is empty if there are none.
func Variables(command string) string {
	var names []string
	for _, match := range variable.FindAllStringSubmatch(command, -1) {
		names = append(names, match[1])
	}
	return english.WordSeries(names, "and")
}
