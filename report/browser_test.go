package report_test

import (
	"regexp"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
)

// Each probe lists what is wrong with a page.
const (
	figuresBesideNames = `all => all(".result").flatMap(row => {
		const name = row.querySelector(".name");
		const width = document.documentElement.clientWidth;
		row.scrollIntoView();
		const astray = cell => {
			const box = cell.getBoundingClientRect();
			const cut = box.left < 0 || box.right > width || cell.scrollWidth > cell.clientWidth;
			return cut || box.width === 0 || box.bottom - name.getBoundingClientRect().top > 160;
		};
		return [...row.cells].filter(astray).map(cell => name.textContent + ": " + cell.textContent);
	}).concat(all(".result").length ? [] : "no rows")`

	wholeLabels = `all => {
		all("details").forEach(fold => fold.open = true);
		const width = document.documentElement.clientWidth;
		const unreadable = text => {
			const box = text.getBoundingClientRect();
			return text.textContent && (box.height < 11 || box.left < 0 || box.right > width);
		};
		return all("svg text").filter(unreadable).map(text => text.textContent)
			.concat(document.documentElement.scrollWidth > width ? "the page scrolls sideways" : []);
	}`

	linesDiffer = `all => all(".comparison .chart").filter(chart => {
		const pens = [...chart.querySelectorAll(".plot path[stroke]")].map(line => line.getAttribute("stroke"));
		return new Set(pens).size < pens.length;
	}).map(chart => chart.textContent)`

	rowsLinkToCards = `all => all(".result .name").filter(name => {
		const card = document.querySelector(name.querySelector("a").hash);
		return !card.querySelector("h3").textContent.includes(name.textContent.trim() + " ");
	}).map(name => name.textContent)`

	nothingActive = `all => all("img, script, [src], [onerror], [href]:not([href^='#'])").map(e => e.outerHTML)
		.concat(performance.getEntriesByType("resource").map(entry => entry.name))
		.concat(all("h1")[0].textContent.includes("<img src=x") ? [] : "the headline lost its text")`

	noBlackShapes = `all => all(".plot path, .key *, .witness rect").filter(shape => {
		const style = getComputedStyle(shape);
		return style.stroke === "none" && ["none", "rgb(0, 0, 0)"].includes(style.fill) ||
			shape.matches(".plot [stroke]") && style.fill !== "none";
	}).map(shape => shape.outerHTML)
		.concat(getComputedStyle(document.body).maxWidth === "none" ? [] : "the styles were not dropped")`

	nothingFolded = `all => all(".plot, .witness").filter(e => !e.checkVisibility()).map(e => e.textContent)`
)

var policy = regexp.MustCompile(`<meta http-equiv[^>]*>`)

func TestPagesInChromium(t *testing.T) {
	browser := testenv.Chromium(t)
	expect := func(what, probe, want string) {
		t.Helper()
		if got := browser.Ask(probe); got != want {
			t.Errorf("%s: got %s, want %s", what, got, want)
		}
	}
	const none = "[]"

	for name, r := range map[string]*report.Report{"one result": stalled(t), "16 results": sixteen(t), "a sweep": sweep(t), "several runs": severalRuns(t)} {
		for device, screen := range map[string]testenv.Screen{"phone": testenv.Phone, "tablet": {Width: 761, Height: 1024}, "laptop": testenv.Laptop} {
			browser.Open(page(t, r), screen)
			expect(name+" on a "+device+", figures away from their names", figuresBesideNames, none)
			expect(name+" on a "+device+", unreadable labels", wholeLabels, none)
		}
	}

	browser.Open(page(t, sixteen(t)), testenv.Screen{Width: 718, Height: 1047}) // A4, within its margins
	expect("charts with two lines of one colour", linesDiffer, none)
	expect("rows that do not lead to their cards", rowsLinkToCards, none)
	browser.AsPrinted()
	expect("figures cut off the paper", figuresBesideNames, none)
	expect("charts left off the paper", nothingFolded, none)

	browser.Open(page(t, stalled(t)), testenv.Laptop)
	expect("the times under the stall's band", `all => {
		const chart = all(".time .plot")[0];
		const plot = chart.getBoundingClientRect(), band = chart.querySelector(".band").getBoundingClientRect();
		return [band.left, band.right].map(x => (3 * (x - plot.left) / plot.width).toFixed(1));
	}`, `["2.0","2.6"]`)

	browser.Open(page(t, sweep(t)), testenv.Laptop)
	expect("a sweep's dots, and whether its rate rises to the right", `all => {
		const [a, b, c] = all(".comparison circle").map(dot => dot.getBoundingClientRect());
		return [all(".comparison circle").length, a.x < b.x && b.x < c.x, a.y > b.y && b.y > c.y];
	}`, `[18,true,true]`)

	expect("dots of a sweep that hide another", `all => all(".comparison .plot").flatMap(plot => {
		const places = [...plot.querySelectorAll("circle")].map(dot => dot.getAttribute("cx") + dot.getAttribute("cy"));
		return places.filter((place, i) => places.indexOf(place) < i);
	})`, none)

	fromOne := sweep(t)
	for i, c := range []int{1, 1, 2, 2, 2000, 2000} {
		fromOne.Results[i].Sweep, fromOne.Results[i].Concurrency = c, c
	}
	browser.Open(page(t, fromOne), testenv.Phone)
	expect("the ticks of a sweep", `all => [...all(".comparison .x")[0].children].map(text => text.textContent)`, `["1","2","2k","claims in flight"]`)

	browser.Open(page(t, closeThresholds(t)), testenv.Phone)
	expect("the labels of close thresholds, and how many overlap", `all => {
		const boxes = [...all(".time .level")[0].querySelectorAll("text")].map(text => text.getBoundingClientRect());
		return [boxes.length, boxes.filter((box, i) => i > 0 && box.top < boxes[i - 1].bottom - 2).length];
	}`, `[4,0]`)

	// Without its policy, the page has only its escaping to rely on.
	browser.Open(policy.ReplaceAllString(page(t, poisoned(t)), ""), testenv.Phone)
	expect("markup from users", nothingActive, none)
	expect("labels pushed out by users' text", wholeLabels, none)

	const jenkins = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'">`
	for _, r := range []*report.Report{saved(t), stalled(t)} {
		browser.Open(policy.ReplaceAllString(page(t, r), jenkins), testenv.Laptop)
		expect("black shapes without the styles", noBlackShapes, none)
	}
}
