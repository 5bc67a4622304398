package hook_test

import (
	"fmt"
	"testing"

	"seckill/internal/spec"
	"seckill/internal/target/hook"
)

func TestVariablesLeaveOutTooManyItems(t *testing.T) {
	rules := spec.Rich{Items: map[string]int64{"B": 100, "A": 10}, Limit: 2}
	if got := fmt.Sprint(hook.Variables(rules)); got != "[SECKILL_LIMIT=2 SECKILL_ITEMS=A=10,B=100]" {
		t.Error(got)
	}
	for i := range 2000 {
		rules.Items[fmt.Sprintf("%060d", i)] = 1
	}
	if got := fmt.Sprint(hook.Variables(rules)); got != "[SECKILL_LIMIT=2]" {
		t.Errorf("%.100s", got)
	}
}
