package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
)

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

// workload is one kind of claim and reply.
type workload struct {
	name, url string
	claims    int
	flags     []string // for seckill, which logs each user in for itself
	headers   []string // for the peers
	ofWrk     float64  // the gate
}

const anyUser = "1000000000"

var byCode = []string{"--granted=json.code=0", "--already-claimed=json.code=1", "--sold-out=json.code=2"}

func workloads(b *testing.B, plain, secure string) []workload {
	b.Helper()
	config := filepath.Join(b.TempDir(), "login.yaml")
	login := "login: [{url: '" + plain + "/login?user={{user}}', capture: {token: json.token}}]\nheader: {Authorization: 'Bearer {{token}}'}"
	if err := os.WriteFile(config, []byte(login), 0o600); err != nil {
		b.Fatal(err)
	}
	return []workload{
		{name: "bare", url: plain + "/bare", claims: 250_000, ofWrk: 0.8},
		{name: "JSON", url: plain + "/json", claims: 200_000, flags: byCode, ofWrk: 0.65},
		{
			name: "logged in", url: plain + "/private", claims: 200_000, flags: append(byCode, "--config="+config), ofWrk: 0.55,
			headers: []string{"Cookie: sid=" + sessionOf(anyUser), "Authorization: Bearer " + tokenOf(anyUser)},
		},
		{
			name: "HTML", url: plain + "/page", claims: 120_000, ofWrk: 0.5,
			flags: []string{"--granted=body~Your coupon", "--already-claimed=body~Already claimed", "--sold-out=body~Sold out"},
		},
		{name: "TLS", url: secure + "/json", claims: 150_000, flags: append(byCode, "--insecure"), ofWrk: 0.5},
	}
}

func (w workload) seckill(b *testing.B, binary, shop, load string) report.Result {
	b.Helper()
	flags := []string{"--url=" + w.url + "?user={{user}}", "--setup=curl -s " + shop + "/reset", "--audit=curl -s " + shop + "/audit"}
	return held(b, binary, "--stock=100 --rounds=1 --c=100 -X GET "+load, append(flags, w.flags...)...)
}

// peer returns a peer's headers, each after that flag, and its URL.
func (w workload) peer(flag string) (headers, url string) {
	for _, header := range w.headers {
		headers += " " + flag + " '" + header + "'"
	}
	return headers, " '" + w.url + "?user=" + anyUser + "'"
}

// vegeta returns the figure that follows a label in its report.
func (w workload) vegeta(b *testing.B, label, load string) float64 {
	b.Helper()
	headers, url := w.peer("-header")
	results := "'" + b.TempDir() + "/results'"
	return rate(b, label, "echo GET"+url+" | vegeta attack -insecure -http2=false -max-body 0 -workers 100 -max-workers 100 "+load+headers+
		" -output "+results+" && vegeta report -type json "+results)
}

// Each round's first side sells the stock, so the peers get the same "sold out".
func BenchmarkHTTP(b *testing.B) {
	testenv.Need(b, "wrk", "hey", "vegeta", "curl")
	binary := build(b)
	plain, secure := openQuickShop(b)
	for _, w := range workloads(b, plain, secure) {
		b.Run(w.name, func(b *testing.B) {
			headers, url := w.peer("-H")
			rates := medians(b,
				side{"seckill", func() float64 {
					return w.seckill(b, binary, plain, fmt.Sprint("--scenario=combined --n=", w.claims)).ClaimsPerSecond
				}},
				side{"wrk", func() float64 { return rate(b, "Requests/sec:", "wrk -t 2 -c 100 -d 2s"+headers+url) }},
				side{"hey", func() float64 { return rate(b, "Requests/sec:", "hey -c 100 -z 2s"+headers+url) }},
				side{"vegeta", func() float64 { return w.vegeta(b, `"rate":`, "-rate 0 -duration 2s") }})
			atLeast(b, w.ofWrk, rates[0]/rates[1], "wrk")
			atLeast(b, 1.2, rates[0]/rates[2], "hey")
			atLeast(b, 1.2, rates[0]/rates[3], "vegeta")
		})
	}
}

// vegeta times a request from its sending, which is seckill's service time. Clicks are
// spread out, as its requests are, since those of one user would otherwise queue behind each other.
func BenchmarkHTTPLatency(b *testing.B) {
	testenv.Need(b, "vegeta", "curl")
	binary := build(b)
	plain, secure := openQuickShop(b)
	loggedIn := workloads(b, plain, secure)[2]
	var ours, theirs []float64
	for range runs {
		ours = append(ours, loggedIn.seckill(b, binary, plain, "--scenario=stock --rate=1000 --duration=2s --strict=false").Service.P50)
		theirs = append(theirs, loggedIn.vegeta(b, `"50th":`, "-rate 1000 -duration 2s")/1e6)
	}
	b.Logf("p50 is %.3f ms by seckill, and %.3f ms by vegeta", median(ours), median(theirs))
	atMost(b, 1.2, median(ours)/median(theirs), "x-vegeta-p50")
}
