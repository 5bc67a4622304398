package metrics

import (
	"testing"

	"seckill/report"
	"seckill/scenarios"
)

func TestGrantsOfDifferentClaimsAreOneAnswer(t *testing.T) {
	for _, tc := range []struct {
		status     scenarios.Status
		one, other string
		want       bool
	}{
		{scenarios.Broken, `{"item":"A","seats":[*]}`, `{"item":"B","seats":[4,*]}`, false},
		{scenarios.Held, `{"quantity":1,"total":9.50}`, `{"quantity":2,"total":19.00}`, false},
		{scenarios.Held, `{"item":"A","state":"paid"}`, `{"item":"A","state":"waiting"}`, true},
		{scenarios.Broken, `{"code":0}`, `{"code":1}`, true},
	} {
		res := &report.Result{Status: tc.status}
		res.StockByItem = map[string]int64{"A": 1, "B": 1}
		if got := LookDifferent([]report.Reply{{Text: tc.one}, {Text: tc.other}}, res); got != tc.want {
			t.Errorf("%s and %s, %s: %v", tc.one, tc.other, tc.status, got)
		}
	}
}
