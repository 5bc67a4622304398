package bench

import (
	"bytes"
	"encoding/csv"
	"net"
	"strconv"
	"testing"

	"seckill/internal/testenv"
)

func BenchmarkRedisShared(b *testing.B) {
	testenv.Need(b, "redis-benchmark")
	server, binary := testenv.Redis(b), build(b)
	host, port, _ := net.SplitHostPort(server.Addr)

	rates := medians(b,
		side{"seckill stock/atomic, c=500, shared", func() float64 {
			return held(b, binary, "--scenario=stock --strategy=atomic --c=500 --n=1000000 --redis="+server.URL).ClaimsPerSecond
		}},
		side{"redis-benchmark -c 500 -t incr", func() float64 {
			out := output(b, "redis-benchmark", "-h", host, "-p", port, "-c", "500", "-t", "incr", "-n", "200000", "--csv")
			rows, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
			if err != nil || len(rows) == 0 {
				b.Fatalf("redis-benchmark printed %q: %v", out, err)
			}
			rate, err := strconv.ParseFloat(rows[len(rows)-1][1], 64)
			if err != nil {
				b.Fatal(err)
			}
			return rate
		}})
	atLeast(b, 4, rates[0]/rates[1], "redis-benchmark")
}
