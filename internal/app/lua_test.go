package app_test

import (
	"fmt"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func TestExampleScripts(t *testing.T) {
	t.Parallel()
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
	t.Parallel()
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
		{"--scenario=stock --granted=ok --sold-out=reply!=ok", "redis.call('GET', KEYS[1]); return redis.call('NOPE')", "inconclusive"},
		{"--scenario=stock", "#!lua\nreturn " + last + " and 1 or 0", "held, audited"},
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

func TestAScriptsOwnKeysSeeOnlyTheSalesClaims(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	rdb := redisClient(t, server)
	for test, oversells := range map[string]int64{"< 0": 1, "<= 0": 0} {
		check(t, rdb.Set(t.Context(), "own", 20, 0).Err())
		script := "if tonumber(redis.call('GET', 'own')) " + test + " then return 0 end redis.call('DECR', 'own') return 1"
		res := only(t, seckill(t, "--scenario=stock --stock=20 --n=200 --redis="+server.URL+" --lua="+write(t, "claim.lua", script)))
		if count(res, scenarios.Oversells) != oversells || res.Status == scenarios.Inconclusive {
			t.Errorf("%s: %s (%s) with %v", test, res.Status, res.Reason, res.Outcomes)
		}
	}
}

func TestAScriptWithAnotherKeyLayoutIsNotAccused(t *testing.T) {
	t.Parallel()
	url := testenv.Redis(t).URL
	for script, want := range map[string]string{
		"if not redis.call('SET', KEYS[2], 1, 'NX') then return -1 end redis.call('DECR', KEYS[1]) return 1": "a string in KEYS[2]",
		"if not redis.call('GET', 'stock:7') then return 0 end return 1":                                     "never touches KEYS[1]",
		"return redis.call('INCR', ARGV[4] .. 'n') <= 5 and 1 or 0":                                          "never touches KEYS[1]",
	} {
		folder := t.TempDir()
		r := seckill(t, "--scenario=stock --n=400 --redis="+url+" --history="+folder+" --lua="+write(t, "claim.lua", script))
		checked, err := offline(t, folder)
		check(t, err)
		res := only(t, r)
		if r.Verdict != report.Inconclusive || checked.Verdict != r.Verdict || !strings.Contains(res.Reason, want) {
			t.Errorf("%s\n is %s (%s), and from its history %s", script, res.Status, res.Reason, checked.Verdict)
		}
	}
}

func TestRedisRejectionsAreFailedWhateverTheConditions(t *testing.T) {
	t.Parallel()
	const script = "if tonumber(redis.call('GET', KEYS[1])) <= 0 then return 'none' end redis.call('DECR', KEYS[1]) return 'ok'"
	for cause, command := range map[string][]string{
		"NOREPLICAS": {"min-replicas-to-write", "1"}, "OOM": {"maxmemory", "1"},
	} {
		server := testenv.Redis(t)
		cfg := configure(t, "--scenario=stock --stock=50000 --n=3000 --c=4 --granted=ok --sold-out=reply!=ok --redis="+server.URL+
			" --lua="+write(t, "claim.lua", script))
		rdb := redisClient(t, server)
		res := only(t, execute(t.Context(), at(cfg, 200, func() { rdb.ConfigSet(t.Context(), command[0], command[1]) })))
		if res.Status != scenarios.Inconclusive || res.Outcomes[scenarios.Failed] == 0 || res.Outcomes[scenarios.SoldOut] > 0 ||
			!strings.HasPrefix(res.Errors[0].Cause, cause) {
			t.Errorf("%s: %s with %v, %v", cause, res.Status, res.Outcomes, res.Errors)
		}
	}
}

func TestAScriptIsNotTheStrategyOfItsName(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	r := seckill(t, "--scenario=stock --redis=embedded --history="+folder+" --lua="+write(t, "naive", "return 1"))
	checked, err := offline(t, folder)
	check(t, err)
	if r.Verdict != report.Fail || only(t, r).Explain != "" || only(t, checked).Explain != "" {
		t.Errorf("%s; it suggests %q, and from its history %q", r.Verdict, only(t, r).Explain, only(t, checked).Explain)
	}
}

func TestTheTrialClaimDoesNotJudgeAnAnswerThatItMadeUp(t *testing.T) {
	t.Parallel()
	const script = "return redis.call('SETBIT', 'seen', ARGV[1], 1) == 1 and -1 or 1"
	res := only(t, seckill(t, "--scenario=per-user --n=400 --redis="+testenv.Redis(t).URL+" --lua="+write(t, "claim.lua", script)))
	if res.Status != scenarios.Held || res.Outcomes[scenarios.Granted] != 100 {
		t.Errorf("%s (%s) with %v", res.Status, res.Reason, res.Outcomes)
	}
}

// voucher has the commonest shape of public scripts.
const voucher = `
local stockKey, orderKey = 'seckill:stock:' .. ARGV[1], 'seckill:order:' .. ARGV[1]
if tonumber(redis.call('get', stockKey)) <= 0 then return 1 end
if redis.call('sismember', orderKey, ARGV[2]) == 1 then return 2 end
redis.call('incrby', stockKey, -1)
redis.call('sadd', orderKey, ARGV[2])
return 0`

func TestAPublicScriptRunsUnchanged(t *testing.T) {
	t.Parallel()
	server := testenv.Redis(t)
	flags := "--scenario=combined --stock=20 --n=400 --rounds=2 --lua-arg={{sale}} --lua-arg={{user}} " +
		"--granted=0 --sold-out=1 --already-claimed=2 --redis=" + server.URL
	commands := []string{
		`--setup=redis-cli -u "$SECKILL_REDIS" SET "seckill:stock:$SECKILL_SALE" "$SECKILL_STOCK"`,
		`--audit=redis-cli -u "$SECKILL_REDIS" SCARD "seckill:order:$SECKILL_SALE"`,
	}
	for script, oversells := range map[string]int64{voucher: 0, strings.Replace(voucher, "<= 0", "< 0", 1): 1} {
		res := only(t, seckill(t, flags+" --lua="+write(t, "claim.lua", script), commands...))
		for _, round := range res.Rounds {
			if *round.Violations[scenarios.Oversells] != oversells || *round.Violations[scenarios.LostGrants] != 0 ||
				(round.Status == scenarios.Held) != (oversells == 0) {
				t.Errorf("want %d oversells, got %s with %v (%s)", oversells, round.Status, round.Outcomes, res.Reason)
			}
		}
		if len(res.Rounds) != 2 {
			t.Errorf("%d rounds: %s", len(res.Rounds), res.Reason)
		}
	}
	if kept := redisClient(t, server).DBSize(t.Context()).Val(); kept != 8 {
		t.Errorf("%d keys are left of the 8 that were the scripts' own", kept)
	}
}
