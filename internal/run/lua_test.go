package run_test

import (
	"fmt"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func TestExampleScripts(t *testing.T) {
	flags := "--scenario=combined --redis=" + testenv.Redis(t).URL + " --lua=../../examples/"
	r := seckill(t, flags+"right.lua")
	if res := only(t, r); r.Verdict != report.Pass || res.Outcomes[scenarios.Granted] != 100 || count(res, scenarios.PhantomGrants) != 0 {
		t.Errorf("%s: %v, %v", r.Headline, res.Outcomes, res.Errors)
	}
	r = seckill(t, flags+"wrong.lua")
	if res := only(t, r); r.Verdict != report.Fail || count(res, scenarios.PhantomGrants) != res.Outcomes[scenarios.AlreadyClaimed] {
		t.Errorf("%s: %v, %v", r.Headline, res.Outcomes, res.Witnesses)
	}
}

func TestScripts(t *testing.T) {
	server := testenv.Redis(t)
	const last = "redis.call('DECR', KEYS[1]) >= 0"
	for _, tc := range []struct{ flags, script, want string }{
		{"--scenario=stock", "return " + last + " and 'granted' or 'sold_out'", "held, audited"},
		{"--scenario=stock --granted=0 --sold-out=1", "return " + last + " and 0 or 1", "held, audited"},
		{"--scenario=stock --sold-out=nil", "return " + last, "held, audited"},
		{"--scenario=stock --granted=json.0=ok --sold-out=body~GONE", "return " + last + " and {'ok', ARGV[2]} or redis.error_reply('GONE now')", "held, audited"},
		{"--scenario=stock", "redis.call('SADD', KEYS[2], ARGV[1]); return " + last + " and 1 or 0", "held, audited"},
		{"--scenario=stock", "return redis.call('INCR', ARGV[4] .. 'n') <= tonumber(ARGV[3]) and 1 or 0", "held, unaudited"},
		{"--scenario=per-user", "return redis.call('HSETNX', KEYS[2], ARGV[1], ARGV[2]) == 1 and 1 or -1", "held, audited"},
		{"--scenario=per-user", "redis.call('RPUSH', KEYS[2], ARGV[1]); return 1", "broken, audited map[double_grants"},
		{"--scenario=stock", "return redis.call('DECR', KEYS[1]) > 0 and 1 or 0", "undersells"},
		{"--scenario=stock", "return " + last + " and 1 or 'later'", "inconclusive"},
		{"--scenario=stock", "redis.call('RPUSH', KEYS[2], 'u:' .. ARGV[1]); return " + last + " and 1 or 0", "holds no user ids"},
		{"--scenario=stock", "return redis.call('NOPE')", "inconclusive"},
	} {
		res := only(t, seckill(t, tc.flags+" --n=600 --redis="+server.URL+" --lua="+write(t, "claim.lua", tc.script)))
		audited := map[bool]string{true: "audited", false: "unaudited"}[res.Violations[scenarios.LostGrants] != nil]
		if got := fmt.Sprintf("%s, %s %v %s", res.Status, audited, res.Witnesses, res.Reason); !strings.Contains(got, tc.want) {
			t.Errorf("%s\n is %s; want %s", tc.script, got, tc.want)
		}
	}
	if left := redisClient(t, server).Keys(t.Context(), "*").Val(); len(left) > 0 {
		t.Errorf("keys left: %v", left)
	}
}
