package lesson_test

import (
	"fmt"
	"strings"
	"testing"

	"seckill/internal/lesson"
	"seckill/internal/testenv"
	"seckill/scenarios"
)

const stepsOnPage = 12

// pageOf is a lesson in which the claimants take turns to send one command.
func pageOf(t *testing.T, l lesson.Lesson, command string) string {
	t.Helper()
	for i := range stepsOnPage {
		l.Shown.Steps = append(l.Shown.Steps, lesson.Step{Claim: i%len(l.Claimants) + 1, Command: command, Reply: "1"})
	}
	last := &l.Shown.Steps[stepsOnPage-1]
	last.Outcome, last.Wrong = new(scenarios.Granted), "oversells: 2 granted from a stock of 1"

	var page strings.Builder
	if err := lesson.HTML(&page, &l); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func builtInPage(t *testing.T) string {
	t.Helper()
	source := strings.Repeat(strings.Repeat("a long line of code ", 10)+"\n", 60)
	return pageOf(t, lesson.Lesson{
		Claimants: []string{"A", "A", "B"},
		File:      "scenarios/redissale/combined_compensate_with_a_long_name.go", Source: source,
		FixFile: "scenarios/redissale/combined_atomic.go", FixSource: source,
	}, "INCR issued")
}

// servicePage has no source and no fix, and statements that are long and look like markup.
func servicePage(t *testing.T) string {
	t.Helper()
	columns := strings.Repeat(`"shop_coupon"."remaining",`, 12)
	statement := "SELECT " + columns + " FROM shop_coupon WHERE note = '<img src=x>' AND 0<remaining"
	return pageOf(t, lesson.Lesson{Claimants: []string{"A", "B"}}, statement)
}

// stageProbe gives the current step's number, and then whatever is out of view.
const stageProbe = `all => {
	const box = selector => all(selector)[0].getBoundingClientRect();
	const width = document.documentElement.clientWidth;
	const onScreen = b => b.left >= 0 && b.right <= width && b.top >= -1 && b.bottom <= innerHeight + 1;
	const step = box(".now"), headings = box("thead");
	const faults = {
		"the buttons are off the screen": !["#back", "#next", "#all", "#place"].map(box).every(onScreen),
		"the headings are off the screen": !onScreen(headings),
		"the step is under the headings": step.top < headings.bottom - 1,
		"the step is under the buttons": step.bottom > box("nav").top + 1,
		"the page scrolls sideways": document.documentElement.scrollWidth > width,
		"a command overflows its column": all(".now td").some(cell => cell.scrollWidth > cell.clientWidth),
	};
	return [Number(all(".now th")[0].textContent), ...Object.keys(faults).filter(fault => faults[fault])];
}`

// audience looks at a lesson in a browser.
type audience struct {
	*testenv.Browser
	t     *testing.T
	scene string
}

func (a audience) expect(what, probe, want string) {
	a.t.Helper()
	if got := a.Ask(probe); got != want {
		a.t.Errorf("%s, %s: got %s, want %s", a.scene, what, got, want)
	}
}

func (a audience) expectStep(after string, step int) {
	a.t.Helper()
	a.expect("after "+after, stageProbe, fmt.Sprintf("[%d]", step))
}

func (a audience) click(button string) { a.Ask(`all => all("` + button + `")[0].click()`) }

func (a audience) stepBothWays() {
	a.t.Helper()
	const placeOfNext = `all => all("#next")[0].getBoundingClientRect()`
	atFirst := a.Ask(placeOfNext)
	for step := 1; step <= stepsOnPage; step++ {
		a.click("#next")
		a.expectStep("Next", step)
	}
	a.expect("the place of Next", placeOfNext, atFirst)
	for step := stepsOnPage - 1; step >= 1; step-- {
		a.Press("ArrowLeft")
		a.expectStep("Left", step)
	}
	a.click("#all")
	a.expectStep("Show all", stepsOnPage)
}

func (a audience) present() {
	a.t.Helper()
	const visible = `all => [".step", "#fix pre", "nav"].map(s => all(s).filter(e => e.checkVisibility()).length)`
	a.Press("PageDown")
	a.Press("PageDown")
	a.expectStep("PageDown twice", 2)
	a.Reload()
	a.expectStep("a reload", 2)
	a.expect("steps, fixes and button bars", visible, "[2,0,1]")

	a.Ask(`all => { all("pre")[0].focus(); scrollTo(0, document.body.scrollHeight) }`)
	a.Press("PageUp")
	a.expect("steps after PageUp in the source", visible, "[2,0,1]")
	a.Press("ArrowRight")
	a.expect("steps after Right in the source", visible, "[3,0,1]")
	a.expect("source that only scrolling sideways would show", `all => all("pre").filter(e => e.scrollWidth > e.clientWidth).length`, "0")

	a.click("#all")
	a.expect("steps, fixes and button bars at the end", visible, "[12,1,1]")
	a.click("#back")
	a.AsPrinted()
	a.expect("steps, fixes and button bars on paper", visible, "[12,1,0]")
}

func TestThePageInChromium(t *testing.T) {
	browser := testenv.Chromium(t)
	open := func(scene, page string, screen testenv.Screen) audience {
		browser.Open(page, screen)
		return audience{browser, t, scene}
	}

	for device, screen := range map[string]testenv.Screen{"phone": testenv.Phone, "laptop": testenv.Laptop} {
		open("a built-in strategy on a "+device, builtInPage(t), screen).stepBothWays()
		service := open("a service on a "+device, servicePage(t), screen)
		service.stepBothWays()
		service.expect("markup and empty parts", `all => all("img, pre, #fix, code:empty").length`, "0")
	}
	open("a talk", builtInPage(t), testenv.Laptop).present()
}
