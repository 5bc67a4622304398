package load

import (
	"runtime"
	"runtime/metrics"
	"time"

	"seckill/internal/sys/process"
)

// effort is what this process has spent, and how long its goroutines have waited for a core.
type effort struct {
	cpu    time.Duration
	waited time.Duration
	waits  uint64
}

func effortSoFar() effort {
	sample := []metrics.Sample{{Name: "/sched/latencies:seconds"}}
	metrics.Read(sample)
	e, histogram := effort{cpu: process.CPUTime()}, sample[0].Value.Float64Histogram()
	for i, n := range histogram.Counts {
		e.waits += n
		e.waited += time.Duration(float64(n) * max(histogram.Buckets[i], 0) * float64(time.Second))
	}
	return e
}

func (e effort) since(earlier effort) effort {
	return effort{e.cpu - earlier.cpu, e.waited - earlier.waited, e.waits - earlier.waits}
}

// limits reports whether this process held a load back. Either it used nearly all of its cores, or it
// shares them with busy programs, and a good part of a claim's time was its own wait for one.
func (e effort) limits(busy, meanLatency time.Duration) bool {
	const tooShortToTell = 250 * time.Millisecond
	if busy < tooShortToTell || e.waits == 0 {
		return false
	}
	cores, meanWait := e.cpu.Seconds()/busy.Seconds(), e.waited/time.Duration(e.waits)
	return cores >= 0.85*float64(runtime.GOMAXPROCS(0)) || cores >= 0.3 && 3*meanWait >= meanLatency
}
