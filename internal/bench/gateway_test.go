package bench

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

// serve starts an instance, and returns its URL.
func serve(b *testing.B, binary, args string) string {
	b.Helper()
	cmd := exec.Command(binary, strings.Fields("serve --port=0 "+args)...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		b.Fatalf("seckill serve %s: %v", args, err)
	}
	return strings.TrimSpace(url)
}

// commands is how many requests the server has had, by its own count.
func commands(b *testing.B, client *mongo.Client) float64 {
	b.Helper()
	status, err := client.Database("admin").RunCommand(b.Context(), bson.D{{Key: "serverStatus", Value: 1}}).Raw()
	if err != nil {
		b.Fatal(err)
	}
	return float64(status.Lookup("network", "numRequests").AsInt64())
}

// MongoDB is the backend, since it is the one that 500 clients overload.
func BenchmarkGateway(b *testing.B) {
	testenv.Need(b, "curl")
	server, binary := testenv.Mongo(b), build(b)
	client, err := mongo.Connect(options.Client().ApplyURI(server.URL))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = client.Disconnect(b.Context()) }()

	gateways := []string{"", "--max-in-flight=16", "--rate-limit=500", "--sold-out-cache"}
	var urls []string
	for _, gateway := range gateways {
		urls = append(urls, serve(b, binary, "--stock=21 --mongo="+server.URL+" "+gateway))
	}
	type samples struct{ p50, p99, commands, shed []float64 }
	seen := make([]samples, len(gateways))
	for range runs {
		for i, url := range urls {
			before := commands(b, client)
			res := held(b, binary, "--scenario=stock --stock=20 --clicks=1 --rounds=1 --c=500 --n=20000 --url="+url+"/claim?user={{user}}&sale={{sale}}",
				// This takes the 21st coupon. Without it the first claims would wait for the collections.
				"--setup=curl -fsS -d user=warm-up "+url+"/claim?sale=$SECKILL_SALE")
			seen[i].commands = append(seen[i].commands, commands(b, client)-before)
			seen[i].p50 = append(seen[i].p50, res.Latency.P50)
			seen[i].p99 = append(seen[i].p99, res.Latency.P99)
			seen[i].shed = append(seen[i].shed, float64(res.Outcomes[scenarios.Shed]))
		}
	}
	for i, s := range seen {
		p99, sent := median(s.p99)/median(seen[0].p99), median(s.commands)/median(seen[0].commands)
		b.Logf("%-20s p50 %5.0f ms, p99 %5.0f ms (%.2f times), %6.0f commands (%.3f times), %5.0f shed",
			gateways[i], median(s.p50), median(s.p99), p99, median(s.commands), sent, median(s.shed))
		if i > 0 && sent > 0.5 {
			b.Errorf("%s let %.2f of the commands through; the target is at most half", gateways[i], sent)
		}
	}
	b.ReportMetric(0, "ns/op")
}
