package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"seckill/report"
)

func filledBars(h report.Histogram) []hdrhistogram.Bar {
	return slices.DeleteFunc(h.HDR.Distribution(), func(bar hdrhistogram.Bar) bool { return bar.Count == 0 })
}

func TestNarrowKeepsEveryBucket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for claims := range 100 {
		wide := newHistogram()
		slowest := int64(math.Pow(10, 13*random.Float64()))
		for range claims {
			_ = wide.HDR.RecordValue(random.Int64N(slowest + 1))
		}
		text, err := Narrow(wide).MarshalText()
		if err != nil {
			t.Fatal(err)
		}
		var narrow report.Histogram
		if err := narrow.UnmarshalText(text); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(filledBars(narrow), filledBars(wide)) || latency(narrow.HDR) != latency(wide.HDR) {
			t.Fatalf("%d claims up to %d ns: %v, want %v", claims, slowest, filledBars(narrow), filledBars(wide))
		}
	}
}

func TestNarrowIsSmall(t *testing.T) {
	wide := newHistogram()
	_ = wide.HDR.RecordValue(200_000)
	_ = wide.HDR.RecordValue(1_000_000)
	if size := Narrow(wide).HDR.ByteSize(); size > wide.HDR.ByteSize()/6 {
		t.Errorf("%d bytes, from %d", size, wide.HDR.ByteSize())
	}
}
