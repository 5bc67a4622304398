package hook_test

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/target/auditjson"
	"seckill/internal/target/hook"
	"seckill/scenarios"
)

var reader = hook.Reader{Load: spec.Load{Claims: 2000}, IsUser: regexp.MustCompile(`^(100000000\d|ann|bob|37)$`).MatchString}

func spell(audit scenarios.Audit, err error) string {
	switch {
	case errors.Is(err, target.ErrBlank):
		return "blank"
	case errors.Is(err, target.ErrLoneNumber):
		return fmt.Sprint(audit.Issued, " or a holder")
	case err != nil:
		return "error: " + err.Error()
	}
	words := []string{fmt.Sprint(audit.Issued)}
	if audit.Holders != nil && len(audit.Holders) == 0 {
		words = append(words, "nobody")
	}
	for _, user := range slices.Sorted(maps.Keys(audit.Holders)) {
		words = append(words, fmt.Sprint(user, ":", audit.Holders[user]))
	}
	for _, item := range slices.Sorted(maps.Keys(audit.Items)) {
		words = append(words, fmt.Sprint(item, "=", audit.Items[item].Issued))
	}
	return strings.Join(words, " ")
}

func expect(t *testing.T, r hook.Reader, name, printed, want string) {
	t.Helper()
	got := spell(r.Read(printed))
	cause, wantsError := strings.CutPrefix(want, "error:")
	if got != want && (!wantsError || !strings.HasPrefix(got, "error:") || !strings.Contains(got, cause)) {
		t.Errorf("%s: got %q, want %q, from\n%.300s", name, got, want, printed)
	}
}

func TestWhatRealClientsPrint(t *testing.T) {
	recorded, err := txtar.ParseFile("testdata/clients.txtar")
	if err != nil || len(recorded.Files) == 0 {
		t.Fatal("no recordings:", err)
	}
	for _, file := range recorded.Files {
		want, command, _ := strings.Cut(file.Name, " <- ")
		expect(t, reader, command, string(file.Data), strings.TrimSpace(want))
		expect(t, reader, command+", with CRLF", strings.ReplaceAll(string(file.Data), "\n", "\r\n"), strings.TrimSpace(want))
	}
}

func TestListsAndWhatOnlyLooksLikeThem(t *testing.T) {
	for printed, want := range map[string]string{
		"ann\nbob\nann":                     "3 ann:2 bob:1",
		"\ufeffann":                         "1 ann:1",
		"name\nann\nbob":                    "2 ann:1 bob:1",
		"ann\nzed\nbob":                     "3 ann:1 bob:1 zed:1",
		`["ann", 37]`:                       "2 37:1 ann:1",
		`[{"user": "ann", "quantity": 2}]`:  "2 ann:2",
		"user,quantity":                     "0 nobody",
		"user_id\tsku\tqty":                 "0 nobody",
		"user_id":                           "blank",
		"[]":                                "0 nobody",
		`"7"`:                               "7",
		"7e2":                               "700",
		`{"count": 7}`:                      "7",
		`{"issued": null, "holders": null}`: "blank",
		"37":                                "37 or a holder",
		"count(*)\n37":                      "37",
		"(integer) 37":                      "37",
		"user_id\n37":                       "1 37:1",
		"id\n5":                             "error: no user",
		"[7]":                               "error: no user",
		"zed\nann\nbob":                     "error: row 1",
		"ann\nbob\nDone in 2 s":             "error: row 3",
		"1000000001\n1000000002\nOK":        "error: row 3",
		"0\n37":                             "error: no user",
		"hello":                             "error: no user",
		"sold: 5\n7":                        "error: no user",
		"-1":                                "error:",
		"7.5":                               "error:",
		"1,000":                             "error: 2 columns",
		"user,status\nann,cancelled":        "error: 2 columns",
		`{"status": 404}`:                   "error: no count",
		`{"issued": 1} {"issued": 2}`:       "error: cannot be read",
		`{"holders": ["ann", "bob"`:         "error: cannot be read",
		`[{"user": "ann"}, {"uid": "bob"}]`: "error: rows differ",
		`[{"_id": "A", "n": 2}]`:            "error: 2 columns",
		"ann\n\xe9":                         "error: UTF-8",
		strings.Repeat("[", 100_000):        "error: cannot be read",
	} {
		expect(t, reader, "by hand", printed, want)
	}

	inUnits := reader
	inUnits.Load.Quantity = spec.Range{Least: 1, Most: 3}
	expect(t, inUnits, "with quantities", "ann\nbob", "error: how many units")
}

func TestAnInvariantIsBrokenOnlyByItsRows(t *testing.T) {
	for printed, want := range map[string]int64{
		` id\n----\n(0 rows)\n`: 0, `id\n(0 rows)`: 0, `(empty array)`: 0, `[]`: 0, `SET\n`: 0,
		` id\n----\n 7\n 8\n(2 rows)\n`: 2, `+----+\n| id |\n+----+\n|  7 |\n+----+`: 1, `0`: 1, `a\n\nb`: 2, `(0 rows)`: 1,
		`ann\n(1 overdraft)`: 2, `id\n----\n\n(1 row)`: 3,
	} {
		found, err := hook.Command{Limit: time.Minute}.Inspect(t.Context(), scenarios.Sale{}, []string{"printf '" + printed + "'"})
		if found.Lines != want || err != nil {
			t.Errorf("%s: got %+v, %v; want %d lines", printed, found, err, want)
		}
	}
}

// What is an audit as JSON keeps its count.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{"7", "count\n---\n7\n(1 row)", "1) \"ann\"", "[ { user: 'ann' } ]", "user,qty\nann,2", "{a: &x [*x]}", "||"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, printed string) {
		audit, err := reader.Read(printed)
		if err != nil {
			return
		}
		strict, err := auditjson.Parse([]byte(printed))
		if audit.Issued < 0 || err == nil && audit.Holders == nil && strict.Issued != audit.Issued {
			t.Fatalf("got %+v, and as JSON %+v", audit, strict)
		}
	})
}
