package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// The target is a service that waits, as if for its database. One that used the
// CPU would change speed with the machine, by nearly as much as is to be caught.
func BenchmarkCompare(b *testing.B) {
	const pairs, usual = 20, 10 * time.Millisecond
	binary, dir := build(b), b.TempDir()
	save := func(wait time.Duration, name string) string {
		var claims atomic.Int64
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if time.Sleep(wait); (claims.Add(1)-1)%3200 >= 100 { // each sale's first 100 win
				w.WriteHeader(http.StatusGone)
			}
		}))
		defer service.Close()
		path := filepath.Join(dir, name+".json")
		held(b, binary, "--scenario=stock --stock=100 --c=32 --n=3200 --rounds=5 --url="+service.URL+"/{{sale}} --out="+path)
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
	old := save(usual, "first")
	for i := range pairs {
		caught += fails(old, save(2*usual, fmt.Sprint("slow", i)), true)
		same := save(usual, fmt.Sprint("same", i))
		falseAlarms += fails(old, same, false)
		old = same
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(falseAlarms), "false-alarms")
	b.ReportMetric(float64(caught), "caught")
}
