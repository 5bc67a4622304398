package report_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
)

// unguarded drops the page's policy: then it has only its escaping to rely on, and a probe can run.
func unguarded(t *testing.T, r *report.Report) string {
	t.Helper()
	return regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllString(render(t, report.HTML, r).String(), "")
}

func TestSweepPlotsInChromium(t *testing.T) {
	r := saved(t)
	results := r.Results
	r.Results = nil
	for _, c := range []int{1, 10, 100} {
		for _, res := range results {
			res.Sweep, res.Concurrency, res.ClaimsPerSecond = c, c, float64(c)
			r.Results = append(r.Results, res)
		}
	}
	var dots [][2]float64
	found := testenv.Browse(t, unguarded(t, r), "1200,900", `all => all("circle").map(e => e.getBoundingClientRect()).map(r => [r.x, r.y])`)
	if err := json.Unmarshal([]byte(found), &dots); err != nil || len(dots) != 3*len(r.Results) {
		t.Fatalf("want a dot for each result in three plots, got %s: %v", found, err)
	}
	for i := range 2 {
		if dots[i+1][0] < dots[i][0]+50 || dots[i+1][1] > dots[i][1]-20 {
			t.Errorf("claims per second do not rise to the right: %v", dots[:3])
		}
	}
}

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

	page := unguarded(t, poisoned(t))
	for _, size := range []string{"1200,900", "500,900"} {
		if got := testenv.Browse(t, page, size, probe); got != want {
			t.Errorf("at %s:\ngot  %s\nwant %s", size, got, want)
		}
	}
}
