package state

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// sampleOf reads "BEFORE -> AFTER", or only what came after.
func sampleOf(text string) Sample {
	before, after, hasBoth := strings.Cut(text, " -> ")
	if !hasBoth {
		before, after = "", text
	}
	same := func(text string) string { return text }
	first := Read(same, Text{Body: before})
	return Sample{First: first, Previous: first, After: Read(same, Text{Body: after})}
}

func learnFrom(repeats []string, ignore ...string) *Filter {
	var group []Sample
	for _, text := range repeats {
		group = append(group, sampleOf(text))
	}
	return Learn([][]Sample{group}, Known{Ignore: ignore, Now: time.Unix(1_800_000_000, 0)})
}

func TestNoiseIsLeftOutAndNothingElse(t *testing.T) {
	for name, c := range map[string]struct {
		repeats     []string
		same, other string
	}{
		"an id": {[]string{`{"code": 7, "status": "paid"}`, `{"code": 8, "status": "paid"}`},
			`{"status": "paid", "code": "ZZZ"}`, `{"code": 9, "status": "open"}`},
		"a time that may be null": {[]string{`{"paid": "10:01", "closed": null}`, `{"paid": "10:02", "closed": null}`},
			`{"paid": "11:00", "closed": null}`, `{"paid": "10:03", "closed": "10:03"}`},
		"an id in a sentence": {[]string{`{"m": "order 7 is paid"}`, `{"m": "order 8 is paid"}`}, `{"m": "order XY is paid"}`, `{"m": "order 9 is gone"}`},
		"the order of a list": {[]string{`[{"n": "a", "v": 1}, {"n": "b", "v": 2}]`}, `[{"v": 2, "n": "b"}, {"n": "a", "v": 1}]`, `[{"n": "a", "v": 2}, {"n": "b", "v": 1}]`},
		"a second row":        {[]string{`[{"code": "a1"}]`, `[{"code": "b2"}]`}, `[{"code": "c3"}]`, `[{"code": "c3"}, {"code": "d4"}]`},
		"ids as keys":         {[]string{`{"17": {"s": "paid"}}`, `{"18": {"s": "paid"}}`}, `{"19": {"s": "paid"}}`, `{"19": {"s": "open"}}`},
		"a gap in restarted ids": {[]string{`[] -> [{"id": 1, "sum": 5}]`, `[] -> [{"id": 1, "sum": 5}]`},
			`[] -> [{"id": 2, "sum": 5}]`, `[] -> [{"id": 1, "sum": 6}]`},
		"an id that is given twice":    {[]string{`[] -> [{"id": 1}, {"id": 2}]`, `[] -> [{"id": 1}, {"id": 2}]`}, `[] -> [{"id": 1}, {"id": 3}]`, `[] -> [{"id": 1}, {"id": 1}]`},
		"a number that is given twice": {[]string{"A-7|10:01\nA-8|10:02", "A-9|10:03\nA-10|10:04"}, "A-11|10:05\nA-12|10:05", "A-11|10:05\nA-11|10:06"},
		"a figure that drifts": {[]string{`{"left": 90} -> {"left": 89}`, `{"left": 89} -> {"left": 88}`},
			`{"left": 50} -> {"left": 49}`, `{"left": 50} -> {"left": 48}`},
		"money that drifts": {[]string{`{"sum": "0.10"} -> {"sum": "0.30"}`, `{"sum": "0.30"} -> {"sum": "0.50"}`},
			`{"sum": "0.70"} -> {"sum": "0.90"}`, `{"sum": "0.70"} -> {"sum": "1.10"}`},
		"a figure that drifts in a row that changes": {[]string{"7|open|90 -> 7|paid|89", "8|open|89 -> 8|paid|88"}, "9|open|50 -> 9|paid|49", "9|open|50 -> 9|paid|48"},
		"a list that grows":                          {[]string{"1|paid -> 1|paid\n2|paid", "1|paid\n2|paid -> 1|paid\n2|paid\n3|paid"}, "5|paid -> 6|paid\n5|paid", "5|paid -> 5|paid\n6|paid\n7|paid"},
		"a figure beside an id":                      {[]string{"order: 7\nstock: 4", "order: 8\nstock: 4"}, "stock: 4\norder: 4", "order: 9\nstock: 3"},
		"a Unix time": {[]string{`{"t": 1800000000, "n": 0} -> {"t": 1800000000, "n": 1}`, `{"t": 1800000002, "n": 0} -> {"t": 1800000002, "n": 1}`},
			`{"t": 1800000003, "n": 0} -> {"t": 1800000004, "n": 1}`, `{"t": 1800000003, "n": 0} -> {"t": 1800000003, "n": 2}`},
	} {
		f := learnFrom(c.repeats)
		learnt := f.State(sampleOf(c.repeats[0]))
		if len(f.Unsteady) > 0 {
			t.Errorf("%s: %v is unsteady", name, f.Unsteady)
		}
		if differences := learnt.Differences(f.State(sampleOf(c.same))); len(differences) > 0 {
			t.Errorf("%s: %s differs in %v", name, c.same, differences)
		}
		if maps.Equal(learnt, f.State(sampleOf(c.other))) {
			t.Errorf("%s: %s does not differ", name, c.other)
		}
	}
}

func TestAResultThatVariesIsNoNoise(t *testing.T) {
	for want, repeats := range map[string][]string{
		"json.left": {`{"left": 5} -> {"left": 4}`, `{"left": 5} -> {"left": 5}`},
		"json.sold": {`{"sold": 7} -> {"sold": 8}`, `{"sold": 9} -> {"sold": 11}`},
		"json.rows": {`{"rows": []} -> {"rows": ["a"]}`, `{"rows": []} -> {"rows": ["a", "a"]}`},
	} {
		if got := learnFrom(repeats).Unsteady; !slices.Equal(got, []string{want}) {
			t.Errorf("%v: got %v, want %s", repeats, got, want)
		}
	}
}

func TestIgnoredFields(t *testing.T) {
	for _, typed := range []string{"json.rows.version", "json.rows.0.version", "json.rows[].version", "json.rows.#.version", "json.rows"} {
		name, ok := ParseIgnored(typed)
		f := learnFrom([]string{`{"rows": [{"version": 1}], "n": 1}`}, name)
		differences := f.State(sampleOf(`{"rows": [{"version": 1}], "n": 1}`)).Differences(f.State(sampleOf(`{"rows": [{"version": 2}], "n": 2}`)))
		if !ok || !slices.Equal(differences, []string{"json.n"}) {
			t.Errorf("with %s ignored, the differences are %v", typed, differences)
		}
	}
}
