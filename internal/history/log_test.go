package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckill/internal/history"
	"seckill/internal/judge"
	"seckill/internal/results"
	"seckill/internal/sale"
	"seckill/report"
	"seckill/scenarios"
)

const refusalLine = `{"claim": 1, "user": "7", "start_ns": 20, "end_ns": 60, "outcome": "sold_out"}` + "\n"

// withRefusal is a sale of two claims, with one change to the second.
func withRefusal(old, now string) string {
	return headerLine + claimLine + strings.Replace(refusalLine, old, now, 1)
}

func readTrial(t *testing.T, text string) (*sale.Log, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sale.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return history.ReadLog(path)
}

func reportOn(t *testing.T, text string) *report.Report {
	t.Helper()
	log, err := readTrial(t, text)
	if err != nil {
		t.Fatalf("%s\n gave %v", text, err)
	}
	series := results.NewSeries(log.Facts)
	series.Add(log)
	builder := results.NewBuilder()
	builder.Add(series, "", nil)
	return builder.Conclude(judge.Policy{}, nil)
}

func TestSpellingsOfOneHistory(t *testing.T) {
	const loose = `{"Claim": "1", "user": 7.0, "startNs": 2e1, "end_ns": "60", "outcome": "Sold Out", "ip": "x"}`
	for _, text := range []string{
		headerLine + claimLine + refusalLine,
		"\uFEFF\r\n" + strings.ReplaceAll(headerLine+refusalLine+claimLine, "\n", "\r\n\r\n"),
		headerLine + claimLine + loose,
		strings.ReplaceAll(headerLine+claimLine+refusalLine, `_ns": `, `_ns": 17982335340000000`),
	} {
		r := reportOn(t, text)
		res := r.Results[0]
		unaudited := res.Violations[scenarios.LostGrants] == nil
		if r.Verdict != report.Pass || res.PeakInFlight != 2 || res.Seconds != 50e-9 || !unaudited {
			t.Errorf("%s\n gave %s, %+v", text, r.Verdict, res.Figures)
		}
	}
}

func TestHistoriesThatDoNotPass(t *testing.T) {
	oversold := withRefusal("sold_out", "granted")
	for _, tc := range []struct {
		want report.Verdict
		text string
	}{
		{report.Fail, oversold},
		{report.Fail, oversold + `{"claim": 2, "us`},
		{report.Fail, oversold + `{"claim": 2, "more": {}`},
		{report.Fail, strings.Replace(headerLine, "}", `, "audit": 0}`, 1) + claimLine + refusalLine},
		{report.Inconclusive, headerLine + claimLine + refusalLine + `{"claim": 2, "us`},
		{report.Inconclusive, withRefusal(`"end_ns": 60, "outcome": "sold_out"`, `"outcome": "unknown"`)},
		{report.Inconclusive, headerLine},
	} {
		if r := reportOn(t, tc.text); r.Verdict != tc.want {
			t.Errorf("%s\n gave %s (%s); want %s", tc.text, r.Verdict, r.Headline, tc.want)
		}
	}
}

func TestBadHistoriesAreRefusedByLine(t *testing.T) {
	for _, tc := range []struct{ want, text string }{
		{"line 1: it is not a header", claimLine + refusalLine},
		{"line 1: it is not a header", strings.Replace(claimLine, "{", `{"scenario": "per-user", `, 1)},
		{"line 1: it has no stock", `{"schema": 1, "scenario": "stock"}`},
		{"is not the number of one; use 1 or 2", `{"schema": "n/a", "scenario": "stock"}`},
		{"a newer one may open it", `{"schema": 3, "scenario": "stock"}`},
		{"line 2: it is not a whole JSON object", headerLine + claimLine[:20] + "\n" + refusalLine},
		{"line 3: claim 0 is there twice", headerLine + claimLine + claimLine},
		{"line 3: it is a second header", headerLine + claimLine + headerLine},
		{`line 3: outcome is "ok"`, withRefusal("sold_out", "ok")},
		{"line 3: end_ns is before start_ns", withRefusal("60", "6")},
		{"line 3: end_ns is 60.5", withRefusal("60", "60.5")},
		{"line 3: it has no start_ns", withRefusal("start_ns", "start_ms")},
		{"line 3: it has no user", withRefusal(`"7"`, "null")},
		{"line 3: it has user twice", withRefusal(`"7"`, `"7", "user": "8"`)},
	} {
		_, err := readTrial(t, tc.text)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, tc.want) && !strings.HasSuffix(got, tc.want) {
			t.Errorf("%s\n gave %v; want %s", tc.text, err, tc.want)
		}
	}
}

func TestWinnersWhoLookAlikeAreInconclusive(t *testing.T) {
	const claim = `{"claim": %d, "user": %q, "start_ns": 1, "end_ns": 2, "outcome": "%s"}` + "\n"
	for other, want := range map[string]report.Verdict{
		"Zoé": report.Inconclusive, "zoe\u0301": report.Inconclusive, "zoé": report.Fail, "zoe": report.Pass,
	} {
		r := reportOn(t, fmt.Sprintf(`{"scenario": "per-user"}`+"\n"+claim+claim+claim, 0, "zoé", "granted", 1, "zoé", "already_claimed", 2, other, "granted"))
		if r.Verdict != want || strings.Contains(r.Results[0].Reason, "look alike") != (want == report.Inconclusive) {
			t.Errorf("%+q: %s, %s", other, r.Verdict, r.Results[0].Reason)
		}
	}
}
