package internal_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seckill/internal/lesson"
	"seckill/report"
	"seckill/scenarios"
)

// These tests hold what users' programs read to what has been released. Add to their lists, and take nothing away.

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// jsonField is a field of one of seckill's structs that goes into JSON. An embedded struct has no name there.
type jsonField struct {
	owner reflect.Type
	reflect.StructField
}

func (f jsonField) jsonName() string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// jsonFields lists the fields of a type, and of the types within it.
func jsonFields(t reflect.Type) (fields []jsonField) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return jsonFields(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			field := jsonField{t, f}
			if f.Anonymous || field.jsonName() != "" && field.jsonName() != "-" {
				fields = append(fields, field)
				fields = append(fields, jsonFields(f.Type)...)
			}
		}
	}
	return fields
}

func TestTheReportKeepsItsGoTypesAndJSONFields(t *testing.T) {
	var have []string
	for _, f := range jsonFields(reflect.TypeFor[report.Report]()) {
		have = append(have, strings.TrimSpace(fmt.Sprintf("%v.%s %v %s", f.owner, f.Name, f.Type, f.Tag.Get("json"))))
	}
	released := strings.Split(strings.TrimSpace(readFile(t, "testdata/report-fields.txt")), "\n")
	for _, field := range released {
		if !slices.Contains(have, strings.TrimSpace(field)) {
			t.Errorf("this field was released, and has gone or changed: %s", field)
		}
	}
}

// Each table has field names in its first column. Its second may name more, among values and flags.
func TestTheJSONHasTheFieldsOfTheDocs(t *testing.T) {
	firstCell := regexp.MustCompile("(?m)^\\| (`[^|]*`) \\|")
	for _, c := range []struct {
		page, heading string
		object        reflect.Type
	}{
		{"json.md", "## The JSON report", reflect.TypeFor[report.Report]()},
		{"json.md", "## A result", reflect.TypeFor[report.Result]()},
		{"json.md", "## A round's timeline", reflect.TypeFor[report.Round]()},
		{"json.md", "## A race", reflect.TypeFor[report.Pair]()},
		{"json.md", "## An explanation", reflect.TypeFor[lesson.Lesson]()},
	} {
		_, section, _ := strings.Cut(readFile(t, "../docs/"+c.page), c.heading)
		section, _, _ = strings.Cut(section, "\n## ")
		cells := firstCell.FindAllStringSubmatch(section, -1)
		if len(cells) == 0 {
			t.Errorf("docs/%s has no table under %q", c.page, c.heading)
		}
		for _, cell := range cells {
			for path := range strings.SplitSeq(strings.ReplaceAll(cell[1], "`", ""), ", ") {
				if !hasJSONPath(c.object, path) {
					t.Errorf("docs/%s has %s, and %v does not", c.page, path, c.object)
				}
			}
		}
	}
}

// hasJSONPath takes a path such as "shown.steps".
func hasJSONPath(object reflect.Type, path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	for _, f := range reflect.VisibleFields(object) {
		if (jsonField{object, f}).jsonName() == name {
			return !nested || hasJSONPath(f.Type, rest)
		}
	}
	return false
}

func TestALessonKeepsTheFieldsWithinItsFields(t *testing.T) {
	for object, names := range map[reflect.Type]string{
		reflect.TypeFor[lesson.Ordering](): "title order violations issued counter steps crossings",
		reflect.TypeFor[lesson.Step]():     "claim command reply fault outcome wrong blocked woke stalled folded",
		reflect.TypeFor[lesson.Crossing](): "reads write",
		reflect.TypeFor[lesson.Burst]():    "command status rule",
	} {
		for name := range strings.FieldsSeq(names) {
			if !hasJSONPath(object, name) {
				t.Errorf("%v has lost %s", object, name)
			}
		}
	}
}

func TestConstantsKeepTheirNamesAndValues(t *testing.T) {
	for want, got := range map[string]string{
		"[per-user stock combined]": fmt.Sprint([]scenarios.Scenario{scenarios.PerUser, scenarios.Stock, scenarios.Combined}),
		"[redis mongo kafka postgres mysql http]": fmt.Sprint([]scenarios.Backend{
			scenarios.Redis, scenarios.Mongo, scenarios.Kafka, scenarios.Postgres, scenarios.MySQL, scenarios.HTTP,
		}),
		//nolint:staticcheck // an outcome is a byte, but it prints as its name
		"[granted already_claimed sold_out shed failed unknown refused queued]": fmt.Sprint([]scenarios.Outcome{
			scenarios.Granted, scenarios.AlreadyClaimed, scenarios.SoldOut, scenarios.Shed,
			scenarios.Failed, scenarios.Unknown, scenarios.Refused, scenarios.Queued,
		}),
		"[oversells double_grants undersells false_refusals lost_grants phantom_grants shared_grants broken_invariants]": fmt.Sprint([]scenarios.Rule{
			scenarios.Oversells, scenarios.DoubleGrants, scenarios.Undersells, scenarios.FalseRefusals,
			scenarios.LostGrants, scenarios.PhantomGrants, scenarios.SharedGrants, scenarios.BrokenInvariants,
		}),
		"[lost-reply crash pause restart]": fmt.Sprint([]scenarios.Fault{scenarios.LostReply, scenarios.Crash, scenarios.Pause, scenarios.Restart}),
		"[held broken inconclusive]":       fmt.Sprint([]scenarios.Status{scenarios.Held, scenarios.Broken, scenarios.Inconclusive}),
		"[safe racy]":                      fmt.Sprint([]scenarios.Expect{scenarios.Safe, scenarios.Racy}),
		"[pass fail inconclusive]":         fmt.Sprint([]report.Verdict{report.Pass, report.Fail, report.Inconclusive}),
		"[rules threshold baseline run]":   fmt.Sprint([]report.GateKind{report.RulesGate, report.ThresholdGate, report.BaselineGate, report.RunGate}),
		"[latency_ms claims_per_second errors shed unsent]": fmt.Sprint([]report.Figure{
			report.LatencyFigure, report.RateFigure, report.ErrorsFigure, report.ShedFigure, report.UnsentFigure,
		}),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNewCSVColumnsGoAtTheEnd(t *testing.T) {
	released := strings.Fields(`
		run scenario backend strategy server embedded expect status concurrency stock rounds claims
		granted already_claimed sold_out shed failed unknown
		oversells double_grants undersells false_refusals lost_grants phantom_grants
		seconds claims_per_second p50_ms p90_ms p99_ms p999_ms max_ms
		service_p50_ms service_p90_ms service_p99_ms service_p999_ms service_max_ms unsent late
		faults faults_fired resent drain_ms workers start_skew_ms reason run_verdict refused queued
		shared_grants broken_invariants units_granted units_cancelled items contests bound broke`)

	var out strings.Builder
	if err := report.CSV(&out, &report.Report{}); err != nil {
		t.Fatal(err)
	}
	header, err := csv.NewReader(strings.NewReader(out.String())).Read()
	if err != nil {
		t.Fatal(err)
	}
	if len(header) < len(released) || !slices.Equal(header[:len(released)], released) {
		t.Errorf("the columns are\n%v\nand must begin with\n%v", header, released)
	}
}
