package reply

import (
	"testing"

	"seckill/scenarios"
)

func TestAGrantOfNothingIsARefusalOnlyIfItIsFinal(t *testing.T) {
	for _, tc := range []struct {
		status int
		body   string
		want   scenarios.Outcome
	}{
		{200, `{"paid": 0}`, scenarios.SoldOut},
		{200, `{"paid": 0, "message": "insufficient balance"}`, scenarios.SoldOut},
		{200, `{"paid": 0, "message": "busy, try again"}`, scenarios.Shed},
		{200, `{"paid": 0, "status": "pending"}`, scenarios.Unknown},
		{202, `{"paid": 0}`, scenarios.Unknown},
	} {
		if got := (Reply{Status: tc.status, Body: []byte(tc.body)}).OfNothing(scenarios.SoldOut); got.Outcome != tc.want {
			t.Errorf("%d %s is %s, want %s", tc.status, tc.body, got.Outcome, tc.want)
		}
	}
}
