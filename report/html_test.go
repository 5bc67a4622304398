package report_test

import (
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"seckill/internal/testenv"
	"seckill/report"
)

// probe reports what the browser made of the page.
const probe = `<script>addEventListener("load", () => {
	const all = selector => [...document.querySelectorAll(selector)];
	const drawn = selector => all(selector).filter(e => e.getBoundingClientRect().width > 1).length;
	document.body.textContent = "FOUND " + JSON.stringify({
		foreign: all("img, a, [src], [href], [onerror]").length,
		fetched: performance.getEntriesByType("resource").length,
		headline: all("h1")[0].textContent.includes("<img src=x"),
		lines: drawn("polyline"), stockLines: drawn(".limit line"), timelines: all(".timeline").length, witnesses: drawn(".named .track i"),
		fits: document.documentElement.scrollWidth <= innerWidth,
	});
})</script>`

func TestHTMLInChromium(t *testing.T) {
	testenv.Need(t, "chromium")
	// Without its policy, the page has only its escaping to rely on, and the probe can run.
	page := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllLiteral(render(t, report.HTML, poisoned(t)).Bytes(), []byte(probe))
	dir := t.TempDir()
	path := filepath.Join(dir, "report.html")
	if err := os.WriteFile(path, page, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, size := range []string{"1200,900", "500,900"} {
		args := []string{
			"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--disable-background-networking", "--disable-component-update",
			"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + dir, "--window-size=" + size, "--dump-dom", "file://" + path,
		}
		if os.Geteuid() == 0 { // Chromium does not start as root otherwise
			args = append(args, "--no-sandbox")
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		out, err := exec.CommandContext(ctx, "chromium", args...).Output()
		cancel()
		got := html.UnescapeString(regexp.MustCompile(`FOUND \{.*\}`).FindString(string(out)))
		const want = `FOUND {"foreign":0,"fetched":0,"headline":true,"lines":6,"stockLines":2,"timelines":3,"witnesses":4,"fits":true}`
		if err != nil || got != want {
			t.Errorf("at %s: %v\ngot  %s\nwant %s", size, err, got, want)
		}
	}
}
