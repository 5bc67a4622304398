package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"seckill/internal/cli"
	"seckill/internal/sale"
)

func resolve(t *testing.T, yaml string, args ...string) (*cli.Suite, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ci.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	options := cli.Bind(flags)
	if err := flags.Parse(append(args, "--config", path)); err != nil {
		t.Fatal(err)
	}
	return options.Resolve()
}

func TestFlagsThenEnvironmentThenRunThenShared(t *testing.T) {
	t.Setenv("SECKILL_REDIS", "embedded")
	t.Setenv("COUPONS", "7")
	suite, err := resolve(t, `
redis: redis://${NEVER_READ}
strategy: atomic
threshold: [p99<1s, errors<1%]
stock: ${COUPONS}
defaults: {c: 3, clicks: 2}
runs:
  - &first {name: one, scenario: stock, clicks: 9}
  - {<<: *first, name: two, Concurrency: 010, threshold: []}
  - {scenario: stock, url: "http://127.0.0.1:1", header: {A: b}}
`, "--clicks=5")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range suite.Runs {
		got = append(got, fmt.Sprint(sale.FactsOf(r, r.Jobs[0]).FullName(), " ", r.Stock, r.Concurrency, r.Clicks, len(r.Thresholds), r.Servers["redis"] == "embedded"))
	}
	want := "[one: redis stock/atomic 7 3 5 2 true two: redis stock/atomic 7 10 5 0 true run-3: http stock/service 7 3 5 2 false]"
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

func TestBadConfigsNameTheLine(t *testing.T) {
	t.Setenv("SECRET", "hunter2-hunter2")
	t.Setenv("EMPTY", "")
	for yaml, want := range map[string]string{
		"stock: 1\nconcurency: 5":                 `ci.yaml:2: there is no key "concurency"; the nearest is "concurrency"`,
		"runs:\n- stock: 1\n  thresholds:\n  - x": `ci.yaml:3: there is no key "thresholds"; the nearest is "threshold"`,
		"\nstock: many":                           "ci.yaml:2: stock must be a whole number",
		"stock: 1.5":                              "ci.yaml:1: stock must be a whole number",
		"stock: [1, 2]":                           "ci.yaml:1: stock takes one value",
		"stock:":                                  "ci.yaml:1: stock has no value",
		"timeout: 60":                             "ci.yaml:1: timeout must be a time with its unit",
		"strict: maybe":                           "ci.yaml:1: strict must be true or false",
		"data: {\"user\": 1}":                     "ci.yaml:1: data must be a plain value; quote",
		"c: 1\nconcurrency: 2":                    "ci.yaml:2: concurrency is also set in line 1",
		"stock: 1\nstock: 2":                      "line 2: mapping key \"stock\" already defined",
		"clicks: 1\nstock: -1":                    "ci.yaml:2: --stock is -1",
		"scenario: []":                            "ci.yaml:1: --scenario is empty",
		"redis: ${UNSET_IN_THIS_TEST}":            "ci.yaml:1: redis needs ${UNSET_IN_THIS_TEST}",
		"redis: redis://:${EMPTY}@127.0.0.1:1":    "ci.yaml:1: redis needs ${EMPTY}",
		"redis: ${EMPTY:-embedded}":               "not a plain ${NAME}",
		"stock: ${SECRET}":                        `is "***"`,
		"runs:\n- out: a.json":                    "ci.yaml:2: out applies to all runs",
		"runs: []":                                "ci.yaml:1: runs must be a list",
		"runs:\n- name: a\n- name: a":             "ci.yaml:3: two runs are named a",
		"audit: echo 1\nruns:\n- c: 2\n- c: 3":    "ci.yaml:1: --audit needs --url",
		"strategy: naive\nthreshold: p99<1s":      "ci.yaml:2: --threshold applies to safe strategies",
		"stock: 1\n---\nstock: 2":                 "a second document",
		"runs:\n\t- c: 1":                         "ci.yaml is not valid YAML: line 2",
		"- stock: 1":                              "ci.yaml:1: settings are expected",
		"# nothing":                               "ci.yaml has no settings",
		"#" + strings.Repeat("x", 1<<20):          "over the limit of 1.0 MiB",
	} {
		if _, err := resolve(t, yaml); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: %v; want %s", yaml, err, want)
		}
	}
}

func TestCommandsLeaveVariablesToTheShell(t *testing.T) {
	t.Setenv("TOKEN", "a; b")
	suite, err := resolve(t, "scenario: stock\nurl: 127.0.0.1:1\nsetup: reset \"${TOKEN}\" ${SECKILL_SALE} $${i}")
	if err != nil || suite.Runs[0].Service.Setup != `reset "${TOKEN}" ${SECKILL_SALE} ${i}` {
		t.Errorf("%+v, %v", suite, err)
	}
}
