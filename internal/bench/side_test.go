package bench

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seckill/report"
	"seckill/scenarios"
)

const runs = 5

// side is one contender. It returns operations per second.
type side struct {
	name    string
	measure func() float64
}

// medians alternates the sides, so that a busy moment on the machine hits all.
func medians(b *testing.B, sides ...side) []float64 {
	b.Helper()
	rates := make([][]float64, len(sides))
	for range runs {
		for i, s := range sides {
			rates[i] = append(rates[i], s.measure())
		}
	}
	medians := make([]float64, len(sides))
	for i, s := range sides {
		medians[i] = median(rates[i])
		b.Logf("%-45s median %7.0f/s, from %.0f to %.0f", s.name, medians[i], slices.Min(rates[i]), slices.Max(rates[i]))
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

func atLeast(b *testing.B, target, ratio float64, peer string) {
	b.Helper()
	b.ReportMetric(ratio, "x-"+peer)
	if ratio < target {
		b.Errorf("seckill ran at %.2f times %s; the target is %g", ratio, peer, target)
	}
}

func atMost(b *testing.B, target, figure float64, unit string) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	if b.ReportMetric(figure, unit); figure > target {
		b.Errorf("%s is %.1f; the target is at most %g", unit, figure, target)
	}
}

func output(b *testing.B, program string, args ...string) []byte {
	b.Helper()
	out, err := exec.CommandContext(b.Context(), program, args...).Output()
	if err != nil {
		b.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return out
}

func build(b *testing.B) string {
	b.Helper()
	binary := filepath.Join(b.TempDir(), "seckill")
	output(b, "go", "build", "-o", binary, "seckill/cmd/seckill")
	return binary
}

// held runs one strategy. Its figures count only if every check was made and passed.
func held(b *testing.B, binary, args string, whole ...string) report.Result {
	b.Helper()
	return heldIn(b, args, output(b, binary, append(strings.Fields(strictRun+args), whole...)...))
}

const strictRun = "run --strict --format=json "

func heldIn(b *testing.B, args string, printed []byte) report.Result {
	b.Helper()
	var r report.Report
	if err := json.Unmarshal(printed, &r); err != nil {
		b.Fatal(err)
	}
	if len(r.Results) != 1 || r.Results[0].Status != scenarios.Held {
		b.Fatalf("seckill run %s: %s", args, r.Headline)
	}
	return r.Results[0]
}
