package testenv

import (
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

// Browse opens a page in Chromium with no network, at a window size such as
// "1200,900". Once it has loaded, it returns the probe function's value as JSON.
func Browse(tb testing.TB, page, size, probe string) string {
	tb.Helper()
	Need(tb, "chromium")
	dir := tb.TempDir()
	path := filepath.Join(dir, "page.html")
	page += `<script>addEventListener("load", () => {
		const all = selector => [...document.querySelectorAll(selector)];
		document.body.textContent = "FOUND " + JSON.stringify((` + probe + `)(all));
	})</script>`
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		tb.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + dir, "--window-size=" + size, "--dump-dom", "file://" + path,
	}
	if os.Geteuid() == 0 { // Chromium does not start as root otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(tb.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, "chromium", args...).Output()
	found := regexp.MustCompile(`FOUND ([\[{].*)</body>`).FindSubmatch(out)
	if found == nil {
		tb.Fatalf("the probe did not run: %v\n%.2000s", err, out)
	}
	return html.UnescapeString(string(found[1]))
}
