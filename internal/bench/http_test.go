package bench

import (
	"encoding/json"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/valyala/fasthttp"

	"seckill/internal/testenv"
)

// trivialServer keeps a sale of 100 coupons in memory, which /reset begins again.
func trivialServer(b *testing.B) (url string) {
	b.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = listener.Close() })
	var mu sync.Mutex
	holders := map[string]bool{}
	go fasthttp.Serve(listener, func(c *fasthttp.RequestCtx) { //nolint:errcheck // it ends when the listener is closed
		mu.Lock()
		defer mu.Unlock()
		switch path := c.Path(); {
		case string(path) == "/reset":
			clear(holders)
		case string(path) == "/audit":
			_ = json.NewEncoder(c).Encode(map[string][]string{"holders": slices.Collect(maps.Keys(holders))})
		case len(holders) == 100:
			c.Error("sold out", fasthttp.StatusGone)
		case holders[string(c.QueryArgs().Peek("user"))]:
			c.Error("already claimed", fasthttp.StatusConflict)
		default:
			holders[string(c.QueryArgs().Peek("user"))] = true
		}
	})
	return "http://" + listener.Addr().String()
}

// rate runs a shell line, and returns the number that follows the label.
func rate(b *testing.B, label, line string) float64 {
	b.Helper()
	out := output(b, "sh", "-c", line)
	match := regexp.MustCompile(label + `\s*([\d.]+)`).FindSubmatch(out)
	if match == nil {
		b.Fatalf("%s printed %s", line, out)
	}
	perSecond, err := strconv.ParseFloat(string(match[1]), 64)
	if err != nil {
		b.Fatal(err)
	}
	return perSecond
}

// Each round's first side sells the stock, so the peers get the same "sold out".
func BenchmarkHTTP(b *testing.B) {
	testenv.Need(b, "wrk", "hey", "vegeta", "curl")
	url, binary := trivialServer(b), build(b)
	claim := "'" + url + "/claim?user=1000000000'"
	rates := medians(b,
		side{"seckill combined, c=100, audited", func() float64 {
			return held(b, binary, "--scenario=combined --c=100 --n=200000 -X GET --url="+url+"/claim?user={{user}}",
				"--setup=curl -s "+url+"/reset", "--audit=curl -s "+url+"/audit").ClaimsPerSecond
		}},
		side{"wrk -c 100", func() float64 { return rate(b, "Requests/sec:", "wrk -t 2 -c 100 -d 3s "+claim) }},
		side{"hey -c 100", func() float64 { return rate(b, "Requests/sec:", "hey -c 100 -z 3s "+claim) }},
		side{"vegeta -max-workers 100", func() float64 {
			results := "'" + b.TempDir() + "/results'"
			return rate(b, `"rate":`, "echo GET "+claim+" | vegeta attack -rate 0 -workers 100 -max-workers 100 -duration 3s -output "+results+
				" && vegeta report -type json "+results)
		}})
	atLeast(b, 0.8, rates[0]/rates[1], "wrk")
	atLeast(b, 1.5, rates[0]/rates[2], "hey")
	atLeast(b, 1.5, rates[0]/rates[3], "vegeta")
}
