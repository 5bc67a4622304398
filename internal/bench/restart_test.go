package bench

import (
	"encoding/json"
	"os/exec"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

// BenchmarkRestart kills a service in mid-sale, 20 times for each way of keeping its orders.
func BenchmarkRestart(b *testing.B) {
	const runs = 20
	binary := build(b)
	for way, want := range map[string]scenarios.Status{
		"before": scenarios.Held, "after": scenarios.Broken, "never": scenarios.Broken, "forgets-winners": scenarios.Broken,
	} {
		b.Run(way, func(b *testing.B) {
			right := 0
			for range runs {
				shop := testenv.NewCrashShop(b, way)
				args := append([]string{"run", "--scenario=combined", "--format=json", "--timeout=2s"}, shop.Flags...)
				if way != "never" {
					args = append(args, "--audit=cat "+shop.Ledger)
				}
				printed, _ := exec.CommandContext(b.Context(), binary, args...).Output() // the report has the verdict
				var r report.Report
				if err := json.Unmarshal(printed, &r); err != nil || len(r.Results) != 1 {
					b.Fatal(err, r.Skipped)
				}
				if r.Results[0].Status == want {
					right++
				} else {
					b.Errorf("want %s: %s", want, r.Headline)
				}
			}
			b.ReportMetric(float64(right), string(want)+"/20")
		})
	}
}
