package auditjson_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"seckill/internal/target/auditjson"
	"seckill/scenarios"
)

func TestAuditsByItem(t *testing.T) {
	counts := scenarios.Audit{Issued: 7, Items: map[string]scenarios.Audit{"A": {Issued: 2}, "B": {Issued: 5}}}
	holders := scenarios.Audit{Issued: 7, Holders: map[string]int64{"ann": 2, "7": 5}, Items: map[string]scenarios.Audit{
		"A": {Issued: 2, Holders: map[string]int64{"ann": 2}},
		"B": {Issued: 5, Holders: map[string]int64{"7": 5}},
	}}
	const byItem = `"holders": {"A": ["ann", "ann"], "B": [{"user": 7, "quantity": 5}]}`
	for printed, want := range map[string]scenarios.Audit{
		`{"issued": {"A": 2, "B": "5"}}`:               counts,
		`{` + byItem + `}`:                             holders,
		`{"issued": {"A": 2, "B": 5}, ` + byItem + `}`: holders,
		`{"holders": [{"user": "ann", "item": "A", "quantity": 2}, {"user": "7", "item": "B", "quantity": 5}]}`: holders,
		`{"holders": [{"user": "ann", "quantity": 2}, {"user": "bob", "quantity": 0}]}`:                         {Issued: 2, Holders: map[string]int64{"ann": 2}},
	} {
		got, err := auditjson.Parse([]byte(printed))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %+v, %v", printed, got, err)
		}
		saved, _ := json.Marshal(auditjson.Printed{Audit: got, InUnits: true}) // a failure shows below
		again, err := auditjson.Parse(saved)
		if err != nil || !reflect.DeepEqual(again, want) {
			t.Errorf("%s was saved as %s, %v", printed, saved, err)
		}
	}
}

func TestBadAuditsByItem(t *testing.T) {
	for printed, want := range map[string]string{
		`{"issued": {"A": 1, "A": 2}}`:                       "twice",
		`{"issued": {"A": -1}}`:                              `no count for item "A"`,
		`{"issued": {"A": 1}, "holders": ["ann"]}`:           "only one of",
		`{"holders": ["ann", {"user": "bob", "item": "A"}]}`: "only some",
		`{"holders": {"A": 2}}`:                              "not a list",
		`{"holders": [{"item": "A"}]}`:                       `with a "user"`,
		`{"holders": [{"user": "ann", "quantity": 1.5}]}`:    "no whole number",
	} {
		_, err := auditjson.Parse([]byte(printed))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", printed, err, want)
		}
	}
}
