package main

import (
	"os"
	"strings"
	"testing"

	"seckill/scenarios/catalogue"
)

func TestTheDocsHaveTheFaultTable(t *testing.T) {
	page, err := os.ReadFile("../../docs/faults.md")
	if table := faultTable(catalogue.All()); err != nil || !strings.Contains(string(page), "\n\n"+table+"\n") {
		t.Errorf("docs/faults.md lacks this output of `seckill list --faults` (%v):\n%s", err, table)
	}
}
