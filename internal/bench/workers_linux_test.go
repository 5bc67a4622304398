package bench

import (
	"slices"
	"testing"

	"seckill/internal/testenv"
)

func BenchmarkStartSkew(b *testing.B) {
	res := held(b, build(b), "--workers=4 --scenario=combined --strategy=atomic --rounds=100 --redis="+testenv.Redis(b).URL)
	var skews []float64
	for _, round := range res.Rounds {
		skews = append(skews, *round.StartSkewMS)
	}
	b.Logf("median skew %.1f ms; largest clock bound %.2f ms", median(skews), *res.ClockBoundMS)
	atMost(b, 10, slices.Max(skews), "skew-ms")
}
