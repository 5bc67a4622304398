package report

import (
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"seckill/internal/redact"
)

// findings writes what there is to say beyond the table. Strategies of which
// the same is said share a paragraph.
func (p *page) findings(results []Result) {
	results = slices.DeleteFunc(slices.Clone(results), func(res Result) bool { return len(sentences(res)) == 0 })
	if len(results) > 0 {
		p.line("")
	}
	for _, alike := range groupBy(results, func(res Result) string { return strings.Join(sentences(res), "\n") }) {
		var labels []string
		for _, res := range alike {
			labels = append(labels, label(res))
		}
		p.line(p.paint(bold, wordwrap.WrapString(redact.Printable(strings.Join(labels, ", ")), pageWidth)))
		for _, sentence := range sentences(alike[0]) {
			p.wrapped("  ", "    ", sentence)
		}
		for _, res := range alike {
			if command := res.command(); command != "" { // unwrapped, so that it can be pasted
				p.line("  " + redact.Printable(command))
			}
		}
	}
}
