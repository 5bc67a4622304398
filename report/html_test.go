package report_test

import (
	"regexp"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
)

func TestHTMLInChromium(t *testing.T) {
	const probe = `all => {
		const drawn = selector => all(selector).filter(e => e.getBoundingClientRect().width > 1).length;
		return {
			foreign: all("img, a, [src], [href], [onerror]").length,
			fetched: performance.getEntriesByType("resource").length,
			headline: all("h1")[0].textContent.includes("<img src=x"),
			lines: drawn("polyline"), stockLines: drawn(".limit line"), timelines: all(".timeline").length, witnesses: drawn(".named .track i"),
			fits: document.documentElement.scrollWidth <= innerWidth,
		};
	}`
	const want = `{"foreign":0,"fetched":0,"headline":true,"lines":6,"stockLines":2,"timelines":3,"witnesses":4,"fits":true}`

	// Without its policy, the page has only its escaping to rely on, and the probe can run.
	page := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllString(render(t, report.HTML, poisoned(t)).String(), "")
	for _, size := range []string{"1200,900", "500,900"} {
		if got := testenv.Browse(t, page, size, probe); got != want {
			t.Errorf("at %s:\ngot  %s\nwant %s", size, got, want)
		}
	}
}
