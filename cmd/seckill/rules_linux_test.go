package main

import (
	"encoding/json"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

const smallSale = "--claims=600 --c=32 --config="

func TestTheRulesPageQuotesTheShopsConfig(t *testing.T) {
	page, config := readPage(t, "../../docs/rules.md"), readPage(t, "../../examples/shop/rules.yaml")
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == "yaml" && !strings.Contains(config, block[2]) {
			t.Errorf("rules.yaml does not have:\n%s", block[2])
		}
	}
}

func TestTheExampleShopsRules(t *testing.T) {
	t.Parallel()
	example := testenv.BuildExampleShop(t)

	t.Run("the fixed shop holds under each", func(t *testing.T) {
		e := begin(t, smallSale+example.Open(t, "-fixed").Config(t)).wait(t)
		if e.code != 0 || len(e.Results) != 7 || strings.Contains(e.output, "different answers") {
			t.Errorf("exit %d:\n%s", e.code, e.output)
		}
	})

	for _, flaw := range testenv.ShopFlaws(t) {
		t.Run(flaw.Name+" in "+flaw.Run, func(t *testing.T) {
			shop, histories := example.Open(t, "-flaw="+flaw.Name), t.TempDir()
			e := begin(t, smallSale+shop.Config(t, flaw.Run)+" --history="+histories).wait(t)
			shop.Caught(t, flaw, e.Results[0])
			if flaw.Breaks == scenarios.BrokenInvariants && len(e.Results[0].Witnesses) != 1 {
				t.Errorf("only the invariant should see it: %v", e.Results[0].Witnesses)
			}
			e.requireTheSameOffline(t, histories)
		})
	}

	t.Run("every rule at once, on four workers", func(t *testing.T) {
		histories := t.TempDir()
		e := begin(t, "--workers=4 --history="+histories+" "+smallSale+example.Open(t, "-fixed").Config(t, "together")).wait(t)
		if res := e.Results[0]; e.code != 0 || res.Claims != 600 || res.Units.Cancelled == 0 {
			t.Errorf("exit %d:\n%s", e.code, e.output)
		}
		e.requireTheSameOffline(t, histories)
	})

	t.Run("a lost cancel, on four workers", func(t *testing.T) {
		flaw := testenv.ShopFlaw{Name: "lost-cancel", Breaks: scenarios.Undersells}
		shop := example.Open(t, "-flaw="+flaw.Name)
		shop.Caught(t, flaw, begin(t, "--workers=4 "+smallSale+shop.Config(t, "together")).wait(t).Results[0])
	})
}

func (e ended) requireTheSameOffline(t *testing.T, histories string) {
	t.Helper()
	check := exec.CommandContext(t.Context(), "seckill", "check", "--format=json", histories)
	printed, _ := check.Output() // its exit code is compared below
	var offline report.Report
	must(t, json.Unmarshal(printed, &offline))

	want, got := e.Results[0], offline.Results[0]
	same := got.Status == want.Status && reflect.DeepEqual(got.Violations, want.Violations) &&
		reflect.DeepEqual(got.Items, want.Items) && reflect.DeepEqual(got.Units, want.Units)
	if !same || check.ProcessState.ExitCode() != e.code {
		t.Errorf("the history gives:\n%s\nand the run gave:\n%s", printed, e.output)
	}
}
