//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seckill/internal/testenv"
)

const addressOnPage = "127.0.0.1:8080"

var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// reader does what the page says. Only the shop's port differs.
type reader struct {
	*testing.T
	dir     string
	shop    testenv.ExampleShop
	address string
	exports string // each block has a shell of its own
	printed string // by the last block
	codes   []int
}

func TestTheCheckoutPageAsWritten(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/checkout.md")
	if err != nil {
		t.Fatal(err)
	}
	r := &reader{T: t, dir: t.TempDir(), shop: testenv.BuildExampleShop(t), address: addressOnPage}

	walkThrough, _, _ := strings.Cut(string(page), "\n## init\n")
	for _, block := range codeBlock.FindAllStringSubmatch(walkThrough, -1) {
		language, text := block[1], strings.ReplaceAll(block[2], addressOnPage, r.address)
		flags, startsShop := strings.CutPrefix(text, "go run ./examples/shop")
		switch {
		case startsShop:
			r.startShop(strings.Fields(flags))
		case language == "sh":
			r.run(text)
		case language == "diff":
			r.edit(text)
		default:
			r.expect(text)
		}
	}
	want := []int{0, 0, 0, 1, 0} // paste, init, probe, the race, the fix
	if !slices.Equal(r.codes, want) {
		t.Errorf("the exit codes are %v, want %v", r.codes, want)
	}
}

// startShop takes a free port, and points the config at it.
func (r *reader) startShop(flags []string) {
	address := r.shop.Open(r.T, flags...).Address
	config, err := os.ReadFile(r.config())
	if err == nil {
		r.save(strings.ReplaceAll(string(config), r.address, address))
	}
	r.address = address
}

func (r *reader) run(script string) {
	shell := exec.Command("sh", "-c", r.exports+script)
	shell.Dir = r.dir
	printed, _ := shell.CombinedOutput() // the exit code is checked at the end
	r.printed = string(printed)
	r.codes = append(r.codes, shell.ProcessState.ExitCode())
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, "export ") {
			r.exports += line
		}
	}
}

var commentOrGap = regexp.MustCompile(`(?m)^(#.*)?\n`)

// edit requires the diff's old side to be the whole config, but for its comments.
func (r *reader) edit(diff string) {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	config, err := os.ReadFile(r.config())
	r.must(err)
	if commentOrGap.ReplaceAllString(string(config), "") != before.String() {
		r.Fatalf("the page's diff does not start from what init printed:\n%s", config)
	}
	r.save(after.String())
}

// expect looks for each line in what was printed. After a … come the figures of a race, which vary.
func (r *reader) expect(shown string) {
	fixed, _, _ := strings.Cut(shown, "…")
	r.expectAll(fixed)
}

func (r *reader) expectAll(fixed string) {
	for line := range strings.Lines(fixed) {
		if !strings.Contains(r.printed, line) {
			r.Fatalf("the page shows %q, which is not in:\n%s", line, r.printed)
		}
	}
}

func (r *reader) config() string { return filepath.Join(r.dir, "shop.yaml") }

func (r *reader) save(config string) { r.must(os.WriteFile(r.config(), []byte(config), 0o600)) }

func (r *reader) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}
