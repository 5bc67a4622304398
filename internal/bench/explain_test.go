package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"seckill/internal/lesson"
	"seckill/internal/store/throwaway"
	"seckill/internal/testenv"
)

// Two claims of the Node service must take under 10 s, and show the same ordering in 10 runs of 10.
// How many a safe way tries is the server's choice, where it picks who wakes or who loses a deadlock.
func BenchmarkExplainingAService(b *testing.B) {
	testenv.Need(b, "curl")
	binary, dir := build(b), testenv.NodeService(b)
	racy := []string{"naive", "transaction", "mutex", "orm"}
	for server, safe := range map[*throwaway.Server][]string{
		testenv.Postgres(b): {"for-update", "conditional", "serializable"},
		testenv.MySQL(b):    {"for-update", "conditional", "serializable"},
		testenv.Redis(b):    {"lua", "spin-lock"},
		testenv.Mongo(b):    {"conditional"},
	} {
		for _, way := range slices.Concat(racy, safe) {
			scheme, _, _ := strings.Cut(server.URL, ":")
			flags := testenv.NodeFlags(b, dir, server, "POLLER=1 WAY="+way)
			flags = append([]string{"explain", "--scenario=combined", "--stock=1", "--format=json"}, flags...)
			results, slowest := map[string]int{}, time.Duration(0)
			for range 10 {
				began := time.Now()
				printed, _ := exec.CommandContext(b.Context(), binary, flags...).Output() // a break is exit 1
				slowest = max(slowest, time.Since(began))

				var l lesson.Lesson
				if err := json.Unmarshal(printed, &l); err != nil || l.IsBroken() != slices.Contains(racy, way) {
					b.Fatalf("%s %s: %v\n%s", scheme, way, err, printed)
				}
				shown := "held"
				if l.IsBroken() {
					shown = fmt.Sprint(l.Shown.Order)
				}
				results[shown]++
			}
			b.Logf("%-9s %-13s at most %4.1f s: %v", scheme, way, slowest.Seconds(), results)
			if len(results) > 1 || slowest > 10*time.Second {
				b.Errorf("%s %s missed a target", scheme, way)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
}
