//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seckill/internal/testenv"
)

var codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")

// howTos has the exit code of each sh block of a page, but for those that start a server.
var howTos = map[string]struct {
	codes []int
	needs []string
}{
	"checkout.md": {[]int{0, 0, 0, 1, 1, 0}, []string{"postgres"}},
	"ci.md":       {[]int{0, 0, 0}, []string{"redis-server"}},
	"faults.md":   {[]int{0, 0}, nil},
	"hunt.md":     {[]int{1}, nil},
	"json.md":     {[]int{0}, nil},
	"load.md":     {[]int{0, 0, 0, 0}, []string{"redis-server"}},
	"queries.md":  {[]int{1, 0}, []string{"postgres"}},
	"race.md":     {[]int{1}, nil},
	"rules.md":    {[]int{0}, nil},
	"run.md":      {[]int{0}, nil},
	"service.md":  {[]int{0, 0, 0, 1, 0, 0}, []string{"redis-server", "redis-cli"}},
}

// The pages take turns, so that their bursts leave the other tests some CPU.
func TestTheManualAsWritten(t *testing.T) {
	t.Parallel()
	t.Run("README.md", followTheReadme)
	t.Run("lesson.md", followTheLesson)
	for _, path := range pagesOfTheManual(t)[1:] {
		name, page := filepath.Base(path), readPage(t, path)
		if !strings.Contains(page, "```sh\n") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			for _, program := range howTos[name].needs {
				testenv.Need(t, program)
			}
			r := newReader(t, page)
			r.follow(page)
			r.requireCodes(howTos[name].codes)
		})
	}
}

func followTheReadme(t *testing.T) {
	page := readPage(t, "../../README.md")
	r := newReader(t, page)
	r.follow(strings.Replace(page, "make test\n", "", 1)) // which is running

	r.do(regexp.MustCompile("`(seckill serve [^`]*)`").FindStringSubmatch(page)[1])
	for _, cell := range regexp.MustCompile("\\| `(seckill [^`]*)` \\|").FindAllStringSubmatch(page, -1) {
		r.do(cell[1])
	}
	r.requireCodes([]int{0, 1, 0, 1, 1, 0})
}

// The lesson quotes a terminal. What an explanation prints is always the same, unlike the figures of a run.
func followTheLesson(t *testing.T) {
	for _, program := range []string{"redis-server", "mongod", "mysqld"} {
		testenv.Need(t, program)
	}
	page := readPage(t, "../../docs/lesson.md")
	r := newReader(t, page)
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		typed, shown, _ := strings.Cut(block[2], "\n")
		command, isCommand := strings.CutPrefix(typed, "$ ")
		if !isCommand {
			continue
		}
		r.do(command)
		if strings.HasPrefix(command, "seckill explain") {
			r.expect(shown)
		}
	}
	r.requireCodes(make([]int, strings.Count(page, "\n$ ")))
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([\w-]+))?\)`)
	for _, path := range append(pagesOfTheManual(t), "../../CHANGELOG.md") {
		for _, found := range link.FindAllStringSubmatch(readPage(t, path), -1) {
			target, anchor := path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			text, err := os.ReadFile(target)
			if err != nil || anchor != "" && !slices.Contains(anchorsOf(string(text)), anchor) {
				t.Errorf("%s has a broken link: %s", path, found[0])
			}
		}
	}
}

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

// pagesOfTheManual begins with the README.
func pagesOfTheManual(t *testing.T) []string {
	t.Helper()
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	return append([]string{"../../README.md"}, pages...)
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	must(t, err)
	return string(page)
}
