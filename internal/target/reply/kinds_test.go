package reply

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"seckill/internal/metrics"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// listed sorts and counts some grants, and returns the lines of a report. It also says how many were turned into text.
func listed(n int, body func(i int) string) (lines []string, shown int) {
	var sorter Sorter
	meter := metrics.NewMeter()
	for i := range n {
		r := sorter.Sort(Reply{Status: 200, Body: []byte(body(i))}, Reading{Outcome: scenarios.Granted}, nil, func(text string) string { return text })
		if r.Sampled {
			shown++
		}
		meter.Add(&load.Ended{Record: scenarios.Record{Outcome: scenarios.Granted}, Reply: r}, nil)
	}
	for _, r := range meter.Replies() {
		lines = append(lines, fmt.Sprint(r.Count, " ", r.Text))
	}
	return lines, shown
}

func TestARareKindIsCountedExactlyAmongRepliesThatAllDiffer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{20, 20_000} {
		got, shown := listed(n, func(i int) string {
			code := 0
			if i == n-3 {
				code = 4010001
			}
			return fmt.Sprintf(`{"code":%d,"order":"%x","left":%d,"at":"10:04:%02d.%d"}`, code, random.Uint64(), n-i, i%60, i)
		})
		want := []string{fmt.Sprint(n-1, ` {"code":0,"order":"*","left":*,"at":"*"}`), `1 {"code":4010001,"order":"*","left":*,"at":"*"}`}
		if !slices.Equal(got, want) || shown > 100 {
			t.Errorf("got %q with %d as text, want %q", got, shown, want)
		}
	}
}

func TestARefusalIsSeenInAFieldThatHoldsData(t *testing.T) {
	got, _ := listed(500, func(i int) string {
		if i >= 490 {
			return `{"result":"sold out"}`
		}
		return fmt.Sprintf(`{"result":"%c%c"}`, 'A'+i%26, 'A'+i/26)
	})
	if want := []string{`490 {"result":"*"}`, `10 {"result":"sold out"}`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongReplyLeadsWithWhatTellsItApart(t *testing.T) {
	padding := strings.Repeat("lorem ipsum ", 40)
	for body, want := range map[string]string{
		`{"data":{"note":"` + padding + `"},"errors":[{"extensions":{"code":"SOLD_OUT"}}]}`: "1 (json.errors.0.extensions.code=SOLD_OUT) {",
		"<html><p>" + padding + "</p><h1 id=a>\n <b>Too late</b></h1></html>":               "1 (body~Too late) <html>",
	} {
		if got, _ := listed(1, func(int) string { return body }); !strings.HasPrefix(got[0], want) {
			t.Errorf("got %q, want it to begin with %q", got, want)
		}
	}
}

func TestRepliesWithNothingInCommonStayBoundedAndCounted(t *testing.T) {
	const n = 3 * mostKinds
	got, shown := listed(n, func(i int) string { return fmt.Sprintf(`{"%c%c%c":true}`, 'a'+i%26, 'a'+i/26%26, 'a'+i/676) })
	total := 0
	for _, line := range got {
		var count int
		if _, err := fmt.Sscan(line, &count); err != nil {
			t.Fatal(err)
		}
		total += count
	}
	if total != n || shown > mostKinds+samplesOfEach {
		t.Errorf("%d replies are listed and %d were text, of %d", total, shown, n)
	}
}

func TestEachMarkIsAConditionThatItsReplyMeets(t *testing.T) {
	for _, body := range []string{
		`{"ok":false,"code":7,"msg":"Order 1234567890 is sold out","data":null,"list":[{"a":""}],"n":1.5}`,
		`"sold out"`, "sold out\ntry tomorrow", "-1", "", `<h1>Thanks, user 12</h1>`, `[{"error":{"why":"a \"b\""}}]`,
	} {
		r, o := Reply{Status: 200, Body: []byte(body)}, outline{explains: true}
		o.ofHead(r, Reading{}, nil)
		o.ofBody(r, Reading{})
		for _, mark := range o.marks {
			if c, err := ParseCondition(mark.Condition, Service); err != nil || !c.matches(r) {
				t.Errorf("%s does not meet %s: %v", body, mark.Condition, err)
			}
		}
	}
}

func TestAPatternNeverTakesAReplyOfAnotherKind(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	rarely := func(usual string, others ...string) string {
		if random.IntN(200) == 0 {
			return others[random.IntN(len(others))]
		}
		return usual
	}
	var sorter Sorter
	matched := 0
	for i := range 20_000 {
		r := Reply{Status: 200, Body: fmt.Appendf(nil, `{"code":%s,"order":%s,"trace":"%s","left":%d,"at":"10:%02d:%02d.%dZ"}`,
			rarely("0", "1", "-1"), rarely(fmt.Sprint(1e9+random.Int64N(1e9)), "0", "null"),
			rarely(fmt.Sprintf("%x1", random.Uint64()), "E42", "none"), i, i/3000, i/50%60, i%1000)}
		got := sorter.Sort(r, Reading{}, nil, func(text string) string { return text })

		known := sorter.known.Load()
		o := outline{data: known.data}
		o.ofHead(r, Reading{}, nil)
		if want := o.ofBody(r, Reading{}).short(); i > 100 && got.Kind != want {
			t.Fatalf("%s was taken for %v", r.Body, got.Marks)
		}
		if slices.ContainsFunc(known.common, func(k *kind) bool { return k.pattern.Load().matches(string(r.Body)) }) {
			matched++
		}
	}
	if matched < 19_000 {
		t.Errorf("only %d replies were matched by a pattern", matched)
	}
}
