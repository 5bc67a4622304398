package reply

import (
	"iter"
	"strings"

	"seckill/scenarios"
)

// headingStarts is how the parts of a page begin that say what came of a request. The last few are for XML.
var headingStarts = []string{"<title", "<h1", "<h2", `role="alert"`, `class="alert`, `class="error`, `class="flash`, `class="message`, "<status", "<result", "<code"}

// headings yields the first text after each of those, or else the page's first text. Each search goes through
// the whole page, so all are made only of a reply that is taken for a grant by default.
func headings(page string, meaning Reading) iter.Seq[string] {
	return func(yield func(string) bool) {
		starts, found := headingStarts[:2], false
		if meaning.Outcome == scenarios.Granted && !meaning.Given {
			starts = headingStarts
		}
		for _, start := range starts {
			i := strings.Index(page, start)
			if i < 0 {
				continue
			}
			found = true
			if !yield(firstText(page[i:])) {
				return
			}
		}
		if !found {
			yield(firstText(page))
		}
	}
}

// firstText takes a part of a page that begins within a tag.
func firstText(markup string) string {
	for markup != "" {
		var text string
		_, markup, _ = strings.Cut(markup, ">")
		text, markup, _ = strings.Cut(markup, "<")
		if line, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); line != "" {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
