package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"seckill/internal/testenv"
)

// The target is a script whose time goes into a loop, so it is as noisy as the
// machine, and twice the loop makes it twice as slow.
func BenchmarkCompare(b *testing.B) {
	const pairs, loop = 20, 40_000
	server, binary, dir := testenv.Redis(b), build(b), b.TempDir()
	script := filepath.Join(dir, "claim.lua")
	run := func(loop int, flags string) float64 {
		source := fmt.Sprintf("for i = 1, %d do end return redis.call('DECR', KEYS[1]) >= 0 and 1 or 0", loop)
		if err := os.WriteFile(script, []byte(source), 0o600); err != nil {
			b.Fatal(err)
		}
		return held(b, binary, "--scenario=stock --c=32 --redis="+server.URL+" --lua="+script+" "+flags).ClaimsPerSecond
	}
	claims := int(1.5 * max(run(loop, ""), run(loop, ""), run(loop, "")))
	save := func(loop int, name string) string {
		path := filepath.Join(dir, name+".json")
		run(loop, fmt.Sprintf("--rounds=5 --n=%d --out=%s", claims, path))
		return path
	}
	fails := func(old, now string, wanted bool) int {
		out, err := exec.CommandContext(b.Context(), binary, "compare", old, now).Output()
		if failed := strings.HasPrefix(string(out), "FAIL"); failed != wanted || strings.Contains(string(out), "SKIPPED") {
			b.Errorf("%v\n%s", err, out)
		}
		return strings.Count(string(out), "FAIL:")
	}

	var falseAlarms, caught int
	old := save(loop, "first")
	for i := range pairs {
		caught += fails(old, save(2*loop, fmt.Sprint("slow", i)), true)
		same := save(loop, fmt.Sprint("same", i))
		falseAlarms += fails(old, same, false)
		old = same
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(falseAlarms), "false-alarms")
	b.ReportMetric(float64(caught), "caught")
}
