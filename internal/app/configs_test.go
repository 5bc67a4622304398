package app_test

import (
	"strings"
	"testing"

	"seckill/configs"
	"seckill/internal/testenv"
	"seckill/report"
)

func TestShippedConfigs(t *testing.T) {
	testenv.Need(t, "curl")
	redis := testenv.Redis(t)
	url, _ := instance(t, "--redis="+redis.URL)
	t.Setenv("SERVICE_URL", url)
	t.Setenv("SECKILL_REDIS", redis.URL)
	t.Setenv("SECKILL_MONGO", sharedMongo(t).URL)
	// The race detector makes everything slow, so the loads are cut and no time is a limit.
	const quick = " --c=32 --n=600 --threshold=errors<=0"
	for _, name := range configs.Names() {
		t.Run(name, func(t *testing.T) {
			args := "--config=" + name
			if name != "classroom" {
				args += quick
			}
			if r := seckill(t, args); r.Verdict != report.Pass || len(r.Skipped) > 0 {
				t.Errorf("%s: %s; skipped %v", r.Verdict, r.Headline, r.Skipped)
			}
		})
	}

	r := seckill(t, "--config=ci --strategy=naive --backend=redis"+quick)
	var junit strings.Builder
	check(t, report.JUnit(&junit, r))
	if r.Verdict != report.Fail || !strings.Contains(junit.String(), `<failure message="double_grants: user `) {
		t.Errorf("with naive: %s\n%s", r.Verdict, &junit)
	}
}
