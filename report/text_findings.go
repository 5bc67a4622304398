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
	type paragraph struct{ labels, sentences []string }
	var paragraphs []*paragraph
	for _, res := range results {
		said := sentences(res)
		i := slices.IndexFunc(paragraphs, func(other *paragraph) bool { return slices.Equal(other.sentences, said) })
		switch {
		case i >= 0:
			paragraphs[i].labels = append(paragraphs[i].labels, label(res))
		case len(said) > 0:
			paragraphs = append(paragraphs, &paragraph{[]string{label(res)}, said})
		}
	}
	if len(paragraphs) > 0 {
		p.line("")
	}
	for _, para := range paragraphs {
		p.line(p.paint(bold, wordwrap.WrapString(redact.Printable(strings.Join(para.labels, ", ")), pageWidth)))
		for _, sentence := range para.sentences {
			p.wrapped("  ", "    ", sentence)
		}
	}
}
