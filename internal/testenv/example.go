package testenv

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"seckill/report"
	"seckill/scenarios"
)

// ExampleShop is a build of examples/shop. It is for packages two folders below the module's root.
type ExampleShop struct{ Binary string }

// ShopFlaw is a row of the table of flaws in docs/rules.md.
type ShopFlaw struct {
	Name, Run string
	Breaks    scenarios.Rule
}

// ShopFlaws reads that table.
func ShopFlaws(tb testing.TB) (flaws []ShopFlaw) {
	tb.Helper()
	page, err := os.ReadFile("../../docs/rules.md")
	must(tb, err)
	row := regexp.MustCompile("(?m)^\\| `-flaw=([\\w-]+)` \\|.*\\| `(\\w+)` \\| `(\\w+)` \\|$")
	for _, cells := range row.FindAllStringSubmatch(string(page), -1) {
		flaws = append(flaws, ShopFlaw{cells[1], cells[2], scenarios.Rule(cells[3])})
	}
	if flaws == nil {
		tb.Fatal("docs/rules.md has no table of flaws")
	}
	return flaws
}

// The binary lies beside the test's own, so go test removes both.
var buildShop = sync.OnceValues(func() (ExampleShop, error) {
	binary := os.Args[0] + ".shop"
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binary, "seckill/examples/shop")
	build.Stderr = os.Stderr
	return ExampleShop{binary}, build.Run()
})

// BuildExampleShop builds it, once for all the tests of a package. Its configs need curl.
func BuildExampleShop(tb testing.TB) ExampleShop {
	tb.Helper()
	Need(tb, "curl")
	shop, err := buildShop()
	must(tb, err)
	return shop
}

// OpenShop is a running example shop.
type OpenShop struct{ Address string }

// Open starts the shop on a free port. It ends with the test.
func (e ExampleShop) Open(tb testing.TB, flags ...string) OpenShop {
	tb.Helper()
	shop := exec.CommandContext(tb.Context(), e.Binary, append(flags, "-port=0")...)
	stdout, err := shop.StdoutPipe()
	must(tb, err)
	must(tb, shop.Start())
	tb.Cleanup(func() { _ = shop.Wait() })

	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	must(tb, err)
	_, address, _ := strings.Cut(strings.TrimSpace(greeting), "http://")
	return OpenShop{address}
}

// Config writes a copy of the shop's rules.yaml that is aimed at this shop, and returns its path.
// If runs are named, it has only those.
func (s OpenShop) Config(tb testing.TB, runs ...string) string {
	tb.Helper()
	text, err := os.ReadFile("../../examples/shop/rules.yaml")
	must(tb, err)
	var config struct {
		Defaults yaml.Node
		Runs     []map[string]yaml.Node
	}
	must(tb, yaml.Unmarshal([]byte(strings.ReplaceAll(string(text), "127.0.0.1:8080", s.Address)), &config))
	config.Runs = slices.DeleteFunc(config.Runs, func(run map[string]yaml.Node) bool {
		return runs != nil && !slices.Contains(runs, run["name"].Value)
	})

	text, err = yaml.Marshal(config)
	must(tb, err)
	path := filepath.Join(tb.TempDir(), "rules.yaml")
	must(tb, os.WriteFile(path, text, 0o600))
	return path
}

// Caught requires the result of the shop's last sale to show the flaw, and its oversells to be those of the shop's own books.
func (s OpenShop) Caught(tb testing.TB, flaw ShopFlaw, res report.Result) {
	tb.Helper()
	_, witnessed := res.Witnesses[flaw.Breaks]
	if res.Status != scenarios.Broken || !witnessed {
		tb.Fatalf("%s is %s (%s) with %v; want %s", flaw.Name, res.Status, res.Reason, res.Witnesses, flaw.Breaks)
	}
	counted, booked := *res.Violations[scenarios.Oversells], s.oversold(tb, res.Settings)
	if counted != booked {
		tb.Errorf("%s: seckill counted %d oversells, and the shop's books have %d", flaw.Name, counted, booked)
	}
}

func (s OpenShop) oversold(tb testing.TB, sale report.Settings) (units int64) {
	tb.Helper()
	if sale.StockByItem == nil {
		return max(fetch[int64](tb, s, "/wallet/spent")-*sale.Stock, 0)
	}

	type order struct {
		Item     string
		Quantity int64
	}
	sold := map[string]int64{}
	for _, o := range fetch[struct{ Holders []order }](tb, s, "/audit").Holders {
		sold[o.Item] += o.Quantity
	}
	for item, stock := range sale.StockByItem {
		units += max(sold[item]-stock, 0)
	}
	return units
}

func fetch[Body any](tb testing.TB, s OpenShop, path string) (body Body) {
	tb.Helper()
	response, err := http.Get("http://" + s.Address + path)
	must(tb, err)
	defer func() { _ = response.Body.Close() }()
	must(tb, json.NewDecoder(response.Body).Decode(&body))
	return body
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
