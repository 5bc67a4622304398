package history_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"seckill/internal/history"
	"seckill/internal/sale"
	"seckill/internal/target/auditjson"
	"seckill/scenarios"
)

const (
	headerLine = `{"schema": 1, "scenario": "combined", "stock": 1}` + "\n"
	claimLine  = `{"claim": 0, "user": "7", "start_ns": 10, "end_ns": 50, "outcome": "granted"}` + "\n"
)

// readAll returns a history's claims in the order of their ids.
func readAll(file io.Reader) (r *history.Reader, claims []scenarios.Record, err error) {
	r, err = history.NewReader(file)
	if err != nil {
		return nil, nil, err
	}
	err = r.Each(func(record scenarios.Record) { claims = append(claims, record) }, nil)
	slices.SortFunc(claims, func(a, b scenarios.Record) int { return cmp.Compare(a.ID, b.ID) })
	return r, claims, err
}

// save writes a history, and reads it through a handle that was opened before its
// end. A header that was finished in a copy of the file would not show there.
func save(t *testing.T, first, final history.Header, claims []scenarios.Record) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sale.jsonl")
	w, err := history.Create(path, first)
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	for _, claim := range claims {
		w.Add(claim)
	}
	if err := w.Close(final); err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestHeaderIsFinishedInPlace(t *testing.T) {
	first := history.Header{Schema: 1, Scenario: scenarios.PerUser, Run: &sale.Facts{Sale: strings.Repeat("s", 200)}}
	for _, n := range []int64{0, 1, 3, 500} {
		var claims []scenarios.Record
		for id := range n {
			claims = append(claims, scenarios.Record{Claim: scenarios.Claim{ID: id, User: fmt.Sprint(id)}, End: 5})
		}
		for _, holders := range []int64{1, 60, 100, 20_000} { // from a shorter header to one longer than the file
			final := first
			final.Run, final.Audit = &sale.Facts{}, &auditjson.Printed{Audit: scenarios.Audit{Holders: map[string]int64{"a": holders}}}
			text := save(t, first, final, claims)
			r, got, err := readAll(bytes.NewReader(text))
			if err != nil {
				t.Fatalf("%d claims, %d holders: %v", n, holders, err)
			}
			lines := int64(bytes.Count(text, []byte("\n")))
			if r.Cut != "" || r.Header.Audit.Holders["a"] != holders || !slices.Equal(got, claims) || lines != n+1 {
				t.Errorf("%d claims, %d holders: read %d in %d lines, cut %q", n, holders, len(got), lines, r.Cut)
			}
		}
	}
}

func withExtra(value string) string {
	return headerLine + strings.Replace(claimLine, "{", `{"extra": `+value+", ", 1)
}

func TestLongAndDeepLines(t *testing.T) {
	deep := strings.Repeat("[", 10_000_000)
	for text, want := range map[string]string{
		withExtra(`"\"` + deep[:1<<20] + `"`):                 "<nil>",
		withExtra("[" + strings.Repeat("[],", 20_000) + "1]"): "<nil>",
		withExtra(deep[:9_999] + strings.Repeat("]", 9_999)):  "<nil>",
		withExtra(deep): "line 2: it is nested deeper than the limit",
		headerLine + "\n" + strings.Repeat(`{"a":`, 20_000):        "line 3: it is nested deeper than the limit",
		`{"scenario": "per-user", "audit": ` + deep + "}\n" + "{}": "line 1: it is nested deeper than the limit",
	} {
		_, claims, err := readAll(strings.NewReader(text))
		if !strings.HasPrefix(fmt.Sprint(err), want) || err == nil && len(claims) != 1 {
			t.Errorf("%.90q: %d claims, %v; want %s", text, len(claims), err, want)
		}
	}
}

func BenchmarkLongLine(b *testing.B) {
	for _, size := range []int{8 << 20, 32 << 20, 128 << 20} {
		b.Run(fmt.Sprint(size>>20, "MiB"), func(b *testing.B) {
			text := withExtra(`"` + strings.Repeat("x", size) + `"`)
			b.SetBytes(int64(size))
			for b.Loop() {
				if _, _, err := readAll(strings.NewReader(text)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// A history reads the same however its bytes arrive. One that is accepted has
// sound claims, and the same ones after seckill has written it out again.
func FuzzHistory(f *testing.F) {
	for _, seed := range []string{
		headerLine + claimLine, headerLine + claimLine + claimLine, headerLine + claimLine[:30], claimLine, "",
		"\uFEFF" + headerLine + "\r\n" + `{"Claim": "1", "user": 7.0, "startNs": 2e1, "outcome": "Unknown", "wait_ns": 3}`,
		`{"scenario": "per-user", "claims": 2, "audit": {"holders": ["7"]}, "seckill": {"seed": 1}}` + "\n" + claimLine,
		withExtra(`[{"a": "\"]"}], "grant_id": "x"`),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, claims, err := readAll(bytes.NewReader(text))
		_, trickled, trickledErr := readAll(iotest.OneByteReader(bytes.NewReader(text)))
		if fmt.Sprint(err) != fmt.Sprint(trickledErr) || !slices.Equal(claims, trickled) {
			t.Fatalf("%v, %v; but a byte at a time, %v, %v", claims, err, trickled, trickledErr)
		}
		if err != nil {
			return
		}
		if want := r.Header.Claims; want != nil && r.Cut == "" && *want != int64(len(claims)) {
			t.Fatalf("%d of %d claims pass for all", len(claims), *want)
		}
		for i, c := range claims {
			repeated := i > 0 && claims[i-1].ID == c.ID
			if repeated || c.Start < 0 || c.End < c.Start || c.Wait < 0 || c.User == "" && r.Header.Scenario.LimitsUsers() {
				t.Fatalf("%+v was accepted", c)
			}
			claims[i].GrantID = "" // it would be written as a hash
		}
		saved, again, err := readAll(bytes.NewReader(save(t, r.Header, withSchema(r.Header), claims)))
		if err != nil || saved.Cut != "" || !slices.Equal(again, claims) {
			t.Fatalf("%v became %v, %v", claims, again, err)
		}
	})
}

func withSchema(h history.Header) history.Header {
	h.Schema = history.Schema
	return h
}
