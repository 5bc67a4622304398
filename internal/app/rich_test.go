package app_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

const richLayout = " --lua-key={{prefix}}sold --lua-key={{prefix}}held:{{user}}" +
	" --lua-arg={{item}} --lua-arg={{quantity}} --lua-arg={{stock}} --lua-arg={{limit}}"

// richScript returns the first of the seats that it grants.
const richScript = `
local item, quantity, stock, limit = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local sold, held = tonumber(redis.call('HGET', KEYS[1], item) or 0), tonumber(redis.call('GET', KEYS[2]) or 0)
if held + quantity > limit then return -1 end
if sold + quantity > stock then return 0 end
redis.call('HINCRBY', KEYS[1], item, quantity)
redis.call('INCRBY', KEYS[2], quantity)
return {'ok', sold + 1}`

func TestRichScripts(t *testing.T) {
	t.Parallel()
	flags := "--scenario=combined --stock=A=20,B=50 --limit=4 --quantity=1-3 --unique=json.1 --granted=json.0=ok --n=800 --redis=" +
		testenv.Redis(t).URL + richLayout
	for _, tc := range []struct {
		right, wrong string
		breaks       scenarios.Rule
	}{
		{"", "", ""},
		{"sold + quantity > stock", "sold >= stock", scenarios.Oversells},
		{"held + quantity > limit", "held >= limit", scenarios.DoubleGrants},
		{"sold + quantity > stock", "sold + quantity >= stock", scenarios.Undersells},
		{"sold + 1}", "held + 1}", scenarios.SharedGrants},
	} {
		res := only(t, seckill(t, flags+" --lua="+write(t, "claim.lua", strings.Replace(richScript, tc.right, tc.wrong, 1))))
		switch {
		case tc.breaks == "" && (res.Status != scenarios.Held || res.Units.Granted != 70):
			t.Errorf("the right script is %s (%s) with %v and %+v", res.Status, res.Reason, res.Witnesses, res.Units)
		case tc.breaks != "" && res.Witnesses[tc.breaks].Item == "":
			t.Errorf("with %s it is %s (%s) with %v; want %s of an item", tc.wrong, res.Status, res.Reason, res.Witnesses, tc.breaks)
		}
	}
}

func TestARuleThatWasNotDeclaredIsSuggested(t *testing.T) {
	t.Parallel()
	const (
		twoEach = `if redis.call('HINCRBY', ARGV[4] .. 'clicks', ARGV[1], 1) > 2 then return -1 end `
		oneUnit = `return redis.call('DECR', KEYS[1]) >= 0 and 1 or 0`
		noStock = `redis.call('DECR', KEYS[1]) return 1`
		three   = `if tonumber(redis.call('GET', KEYS[1])) < 3 then return 0 end redis.call('DECRBY', KEYS[1], 3) return 1`
	)
	server := testenv.Redis(t)
	for _, tc := range []struct{ scenario, script, want string }{
		{"combined", twoEach + oneUnit, "--limit=2"},
		{"stock", three, "--quantity=3"},
		{"combined", twoEach + noStock, ""}, // a race, too, can give most users the same number
		{"stock", noStock, ""},
	} {
		r := seckill(t, "--n=600 --scenario="+tc.scenario+" --redis="+server.URL+" --lua="+write(t, "claim.lua", tc.script))
		res := only(t, r)
		suggests := noted(res, "--limit") || noted(res, "--quantity")
		if r.Verdict != report.Fail || suggests != (tc.want != "") || suggests && !noted(res, tc.want) || noted(res, "--allow") {
			t.Errorf("%s\n gave %s with %q; want a suggestion of %q", tc.script, r.Verdict, res.Notes, tc.want)
		}
	}
}

func TestAThousandItemsStayReadable(t *testing.T) {
	t.Parallel()
	var stock []string
	for i := range 1000 {
		stock = append(stock, fmt.Sprintf("sku%03d=1", i))
	}
	script := strings.Replace(richScript, "> stock then", "> stock and item ~= 'sku777' then", 1)
	r := seckill(t, "--scenario=stock --clicks=1 --limit=1 --granted=json.0=ok --stock="+strings.Join(stock, ",")+
		" --redis="+testenv.Redis(t).URL+" --lua="+write(t, "claim.lua", script)+richLayout)
	if res := only(t, r); *res.Stock != 1000 || len(res.Items) != 1000 || res.Witnesses[scenarios.Oversells].Item != "sku777" {
		t.Fatalf("%s: %d items, %v", r.Headline, len(res.Items), res.Witnesses)
	}

	r.Command = "" // it has to list every item
	text := func(w io.Writer, r *report.Report) error { return report.Text(w, r, false) }
	for name, format := range map[string]struct {
		render func(io.Writer, *report.Report) error
		hasAll bool
	}{
		"text": {text, false}, "Markdown": {report.Markdown, false}, "JUnit": {report.JUnit, false}, "CSV": {report.CSV, false},
		"HTML": {report.HTML, true}, "JSON": {report.JSON, true},
	} {
		var out strings.Builder
		check(t, format.render(&out, r))
		page := out.String()
		if !strings.Contains(page, "sku777") || strings.Contains(page, "sku500") != format.hasAll {
			t.Errorf("%s must show the broken item, and the others only if it has room: %.2000s", name, page)
		}
		if !format.hasAll && (len(page) > 5000 || !strings.Contains(page, "991 more")) {
			t.Errorf("%s does not add up the rest: %.5000s", name, page)
		}
	}
}
