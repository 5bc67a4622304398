package reply

import (
	"iter"
	"strings"

	"seckill/scenarios"
)

// smallPage is how many bytes one can have for all its texts to count, as those of an API's XML do.
const smallPage = 4 << 10

// headingStarts is how the parts of a larger page begin that say what came of a request.
var headingStarts = []string{
	"<title", "<h1", "<h2", "<main", `role="alert"`, `role="status"`,
	`class="alert`, `class="error`, `class="flash`, `class="message`, `class="notice`, `class="success`, `class="warning`,
}

// part is one text of a page.
type part struct {
	id     digest
	tag    string // the last that was opened before it
	text   string
	within string // the text with that tag, if no other stands between them
}

func (p part) place() place {
	at := place{id: p.id, key: p.tag, name: "body", within: p.within}
	if !isTelling(at.key) && isAmong(htmlTags, at.key) {
		at.key = "body"
	}
	return at
}

var htmlTags = []string{"title", "h1", "h2", "h3", "p", "div", "span", "b", "strong", "html", "main", ""}

// partsOfPage goes through the whole of a large page for each heading, so it looks for them all
// only in a reply that is taken for a grant by default.
func partsOfPage(page string, meaning Reading) iter.Seq[part] {
	return func(yield func(part) bool) {
		if len(page) <= smallPage {
			firstParts(page, emptyDigest, smallPage, yield)
			return
		}
		starts, each := headingStarts[:2], 1
		if meaning.Outcome == scenarios.Granted && !meaning.Given {
			starts, each = headingStarts, 2 // a heading may be the shop's name, with the answer below it
		}
		for _, start := range starts {
			if i := strings.Index(page, start); i >= 0 && !firstParts(page[i:], emptyDigest.withText(start), each, yield) {
				return
			}
		}
	}
}

// firstParts takes markup that begins at a tag or within one. It reports false once yield has.
func firstParts(markup string, id digest, most int, yield func(part) bool) bool {
	var lastTag string
	for most > 0 {
		end := strings.IndexByte(markup, '>')
		if end < 0 {
			return true
		}
		tag, text, rest := markup[:end+1], markup[end+1:], ""
		if next := strings.IndexByte(text, '<'); next >= 0 {
			text, rest = text[:next], text[next:]
		}
		within := markup[:min(len(tag)+len(text)+1, len(markup))]
		if data, isData := strings.CutPrefix(tag, "<![CDATA["); isData {
			text, within = strings.TrimSuffix(data, "]]>"), tag
		} else {
			lastTag = nameOfTag(tag)
		}
		markup = rest

		line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
		if line == "" || lastTag == "script" || lastTag == "style" {
			continue
		}
		if strings.Contains(within, "\n") {
			within = ""
		}
		id, most = id.withText(lastTag), most-1
		if !yield(part{id: id, tag: lastTag, text: strings.TrimSpace(line), within: within}) {
			return false
		}
	}
	return true
}

// nameOfTag is empty for a closing one, and has no namespace.
func nameOfTag(tag string) string {
	name, isOpening := strings.CutPrefix(tag, "<")
	if !isOpening {
		return ""
	}
	name = name[:strings.IndexAny(name, " \t\r\n/>")]
	return name[strings.IndexByte(name, ':')+1:]
}
