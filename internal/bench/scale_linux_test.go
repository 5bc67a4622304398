package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/testenv"
	"seckill/report"
)

// costs is what whole processes took, with the result of the last.
type costs struct {
	report.Result
	seconds, megabytes []float64
}

func (c *costs) run(b *testing.B, binary, args string) {
	b.Helper()
	cmd, start := exec.CommandContext(b.Context(), binary, strings.Fields(strictRun+args)...), time.Now()
	var out bytes.Buffer
	cmd.Stdout = &out
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	peak := peakMegabytes(cmd.Process.Pid)
	if err := cmd.Wait(); err != nil || peak == 0 {
		b.Fatalf("seckill run %s: %v, after %.0f MB\n%s", args, err, peak, &out)
	}
	c.Result, c.seconds = heldIn(b, args, out.Bytes()), append(c.seconds, time.Since(start).Seconds())
	c.megabytes = append(c.megabytes, peak)
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMegabytes watches a process until it ends. Its rusage would not do, since that begins at its parent's peak.
func peakMegabytes(pid int) (peak float64) {
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // that of an ended process has no memory
		found := peakResident.FindSubmatch(status)
		if found == nil {
			return peak
		}
		kilobytes, _ := strconv.ParseFloat(string(found[1]), 64) // the pattern has checked them
		peak = kilobytes * 1024 / 1e6
		time.Sleep(10 * time.Millisecond)
	}
}

func BenchmarkManyClients(b *testing.B) {
	server, binary := testenv.Redis(b), build(b)
	var c costs
	var peaks []float64
	for range runs {
		c.run(b, binary, "--scenario=combined --strategy=atomic --c=50000 --n=1000000 --redis="+server.URL)
		peaks = append(peaks, float64(c.PeakInFlight))
	}
	atMost(b, 1000, median(c.megabytes), "MB")
	atLeast(b, 0.95, median(peaks)/50_000, "c-in-flight")
}

func BenchmarkManyClaims(b *testing.B) {
	server, binary := testenv.Redis(b), build(b)
	args := "--scenario=combined --strategy=atomic --c=500 --redis=" + server.URL
	var few, many costs
	for range runs {
		few.run(b, binary, args+" --n=1000000")
		many.run(b, binary, args+" --n=10000000")
	}
	b.Logf("1 million: %.1f s, %.0f MB; 10 million: %.1f s", median(few.seconds), median(few.megabytes), median(many.seconds))
	atMost(b, 150, median(many.megabytes), "MB")
	atMost(b, 11, median(many.seconds)/median(few.seconds), "x-time")
}

// Every user wins, so each of the 1,250,000 grants is kept. One run takes half a minute.
func BenchmarkManyWinners(b *testing.B) {
	server, binary := testenv.Redis(b), build(b)
	var c costs
	for range 3 {
		c.run(b, binary, "--scenario=per-user --strategy=atomic --c=500 --n=5000000 --history="+b.TempDir()+" --redis="+server.URL)
	}
	b.Logf("%.0f MB, in %.0f s", c.megabytes, c.seconds)
	atMost(b, 350, median(c.megabytes), "MB")
}

// A fifth of the claims arrive during the freeze, and wait from 1 s down to
// nothing. The slowest tenth therefore waits half a second or more.
func BenchmarkFrozenServer(b *testing.B) {
	server, binary := testenv.Redis(b, "--enable-debug-command", "yes"), build(b)
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer func() { _ = client.Close() }()
	var latency, service []float64
	for range runs {
		time.AfterFunc(2*time.Second, func() { client.Do(b.Context(), "debug", "sleep", 1) })
		res := held(b, binary, "--scenario=stock --strategy=atomic --rate=1000 --duration=5s --strict=false --redis="+server.URL)
		latency, service = append(latency, res.Latency.P90), append(service, res.Service.P90)
	}
	atMost(b, 5, median(service), "service-p90-ms") // only the c claims in flight meet the freeze
	atMost(b, 550, median(latency), "p90-ms")
	atLeast(b, 0.9, median(latency)/500, "half-a-second")
}

func BenchmarkManyLoggedInUsers(b *testing.B) {
	binary := build(b)
	plain, secure := openQuickShop(b)
	loggedIn := workloads(b, plain, secure)[2]
	args := "--scenario=stock --stock=100 --rounds=1 --c=100 --clicks=1 -X GET --url=" + loggedIn.url + " " + strings.Join(loggedIn.flags, " ")
	var c costs
	for _, users := range []string{"100000", "1000000"} {
		output(b, "curl", "-s", plain+"/reset")
		c.run(b, binary, args+" --n="+users)
	}
	b.Logf("100,000 users and a million: %.0f MB, in %.0f s", c.megabytes, c.seconds)
	atMost(b, 11, c.megabytes[1]/c.megabytes[0], "x-memory")
}
