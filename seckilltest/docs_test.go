package seckilltest_test

import (
	"context"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"seckill/report"
	"seckill/scenarios"
	"seckill/seckilltest"
)

func userDocs(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../docs/gotest.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// documentedTests returns the test file that docs/gotest.md shows, followed by the fix that it describes.
func documentedTests(t *testing.T) string {
	t.Helper()
	_, rest, _ := strings.Cut(userDocs(t), "```go\n")
	racy, _, _ := strings.Cut(rest, "```")
	_, body, found := strings.Cut(racy, "func TestSale")
	if !found {
		t.Fatal("docs/gotest.md does not show TestSale")
	}
	fix := strings.NewReplacer("issued.Load() >= 100", "issued.Add(1) > 100", "issued.Add(1)\n", "\n")
	return racy + "\nfunc TestFixedSale" + fix.Replace(body)
}

// What users write must go on compiling, with these types. The other tests of this package run each field.
var (
	_ func(testing.TB, seckilltest.Sale) report.Result = seckilltest.Run

	_ = func(s scenarios.Strategy, units int64, number int, share float64, length time.Duration) seckilltest.Sale {
		return seckilltest.Sale{
			Scenario: scenarios.Combined, Stock: units,
			Setup: s.Setup, Claim: s.Claim, Audit: s.Audit,
			Concurrency: number, Claims: units, Clicks: units, Rounds: number,
			Hunt: length, Timeout: length, Allow: []scenarios.Rule{},

			Items: map[string]int64{}, Limit: units, MinQuantity: units, MaxQuantity: units,
			CancelShare: share, CancelClicks: units,
			Cancel:    func(context.Context, scenarios.Claim) (bool, error) { return true, nil },
			Unique:    func(context.Context, scenarios.Claim) (string, error) { return "", nil },
			Invariant: func(context.Context) ([]string, error) { return nil, nil },
		}
	}

	_ = func(c scenarios.Claim) (id int64, user, item string, units int64) {
		return c.ID, c.User, c.Item, c.Units()
	}

	_ = func(issued int64) scenarios.Audit {
		return scenarios.Audit{Issued: issued, Holders: map[string]int64{}, Counter: &issued, Items: map[string]scenarios.Audit{}}
	}
)

func TestTheDocsListTheFieldsOfASale(t *testing.T) {
	fieldCell := regexp.MustCompile("(?m)^\\| `(\\w+)`(?:, `(\\w+)`)? \\|")
	documented := map[string]bool{}
	for _, match := range fieldCell.FindAllStringSubmatch(userDocs(t), -1) {
		documented[match[1]], documented[match[2]] = true, true
	}
	delete(documented, "")

	for field := range reflect.TypeFor[seckilltest.Sale]().Fields() {
		if !documented[field.Name] {
			t.Errorf("docs/gotest.md lacks the field %s", field.Name)
		}
		delete(documented, field.Name)
	}
	for name := range documented {
		t.Errorf("docs/gotest.md has %s, and Sale does not", name)
	}
}
