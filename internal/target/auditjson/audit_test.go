package auditjson_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"seckill/internal/target/auditjson"
)

func TestDeeplyNestedAuditIsAnError(t *testing.T) {
	if _, err := auditjson.Parse([]byte(`{"holders":` + strings.Repeat("[", 10_000_000))); err == nil {
		t.Error("it was read")
	}
}

// An audit that is accepted has a count and holders that encoding/json finds too,
// and is the same after it has been saved in a history.
func FuzzAudit(f *testing.F) {
	for _, seed := range []string{
		"7", `"7"`, "7.0", "-1", "1e30", `{"issued": 2, "holders": ["a", 7, "a"]}`, `{"holders": []}`, "null",
		`{"issued": 0, "holders": null}`, `{"holders": [[]]}`, `{"holders": ["\ud800"]}`, "{\"holders\": [\"\xe9\"]}",
		`{"issued": 1, "issued": 2}`, `{"holders": ["a"], "holders": []}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, printed []byte) {
		audit, err := auditjson.Parse(printed)
		if err != nil {
			return
		}
		var fields map[string]json.RawMessage
		var holders []json.RawMessage
		_ = json.Unmarshal(printed, &fields) // a bare number has none
		_ = json.Unmarshal(fields["holders"], &holders)
		var held int64
		for _, n := range audit.Holders {
			held += n
		}
		if audit.Issued < 0 || held != int64(len(holders)) {
			t.Fatalf("%+v, from %d holders", audit, len(holders))
		}
		var issued *int64
		if json.Unmarshal(fields["issued"], &issued) == nil && issued != nil && *issued != audit.Issued {
			t.Fatalf("%d issued became %d", *issued, audit.Issued)
		}
		saved, err := json.Marshal(auditjson.Printed{Audit: audit, InUnits: audit.Issued > 1000 || slices.Max(append(slices.Collect(maps.Values(audit.Holders)), 0)) > 1000})
		if err != nil {
			t.Fatal(err)
		}
		again, err := auditjson.Parse(saved)
		if err != nil || !reflect.DeepEqual(again, audit) {
			t.Fatalf("%+v became %+v, %v", audit, again, err)
		}
	})
}
