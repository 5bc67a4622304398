package app_test

import (
	"strings"
	"testing"

	"seckill/configs"
	"seckill/internal/testenv"
	"seckill/report"
)

// The race detector makes everything slow, so the loads are cut and no time is a limit.
const quickly = " --c=32 --n=600 --threshold=errors<=0"

func passesWhole(t *testing.T, args string) {
	t.Helper()
	if r := seckill(t, args); r.Verdict != report.Pass || len(r.Skipped) > 0 {
		t.Errorf("%s: %s; skipped %v", r.Verdict, r.Headline, r.Skipped)
	}
}

func TestShippedConfigs(t *testing.T) {
	t.Parallel()
	urls := " --redis=" + testenv.Redis(t).URL + " --mongo=" + sharedMongo(t).URL
	for _, name := range configs.Names() {
		if name == "http" { // it reads a variable, so its test cannot run beside others
			continue
		}
		t.Run(name, func(t *testing.T) {
			args := "--config=" + name + urls
			if name != "classroom" {
				args += quickly
			}
			passesWhole(t, args)
		})
	}
}

func TestShippedConfigsWithVariables(t *testing.T) {
	testenv.Need(t, "curl")
	redis := testenv.Redis(t)
	url, _ := instance(t, "--redis="+redis.URL)
	t.Setenv("SERVICE_URL", url)
	t.Setenv("SECKILL_REDIS", redis.URL)
	t.Setenv("SECKILL_MONGO", sharedMongo(t).URL)
	passesWhole(t, "--config=http"+quickly)

	r := seckill(t, "--config=ci --strategy=naive --backend=redis"+quickly)
	var junit strings.Builder
	check(t, report.JUnit(&junit, r))
	if r.Verdict != report.Fail || !strings.Contains(junit.String(), `<failure message="double_grants: user `) {
		t.Errorf("with naive: %s\n%s", r.Verdict, &junit)
	}
}
