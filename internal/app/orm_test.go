package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckill/internal/lesson"
	"seckill/internal/testenv"
	"seckill/scenarios"
)

// explainCheckout is explain for the ways of checkout.js, whose claims begin with a cart.
func (n nodeShop) explainCheckout(t *testing.T, way, args string) *lesson.Lesson {
	t.Helper()
	flags := n.flags(t, "WAY="+way)
	claim := strings.TrimPrefix(flags[0], "--url=")
	config := filepath.Join(t.TempDir(), "checkout.yaml")
	check(t, os.WriteFile(config, fmt.Appendf(nil, `
scenario: stock
stock: 5
before:
  - url: %s
    data-raw: '{}'
    capture: {cart: json.cart}
url: %s&cart={{cart}}
sold-out: json.result=sold_out
`, strings.Replace(claim, "/claim", "/cart", 1), claim), 0o600))
	return learn(t, explanation(t, "--config="+config+" "+args, flags[1:]...))
}

func TestExplainingACheckoutOnAnORM(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	shop := nodeShop{testenv.NodeService(t), testenv.Postgres(t)}

	for _, way := range []string{"checkout", "checkout-early"} {
		t.Run(way, func(t *testing.T) {
			l := shop.explainCheckout(t, way, "")
			namesPair(t, l, `^SELECT .* FROM "stock_levels"`, `^UPDATE "stock_levels" SET "allocated"`)
			text := lanes(t, l)
			answer, _, _ := strings.Cut(text, "Claims 1 and 2 both got allocated=0,")
			leads := strings.Count(answer, "\n") < 10 && strings.Contains(answer, `SELECT … FROM "stock_levels"`) && strings.Contains(answer, `"id" = 1`)
			if !leads || strings.Count(text, "\n") > 60 || len(l.Shown.Crossings) != 1 || l.Orderings > 3 {
				t.Error(text)
			}

			var saved strings.Builder
			check(t, lesson.HTML(&saved, l))
			if sent := commandsOf(l, 2); sent < 60 || !strings.Contains(saved.String(), "attribute29") || !strings.Contains(saved.String(), "promotions") {
				t.Errorf("the page lacks some of claim 2's %d statements", sent)
			}
		})
	}

	t.Run("checkout-locked", func(t *testing.T) {
		l := shop.explainCheckout(t, "checkout-locked", "--max-orderings=20") // enough to overtake a claim at each of its steps
		if text := lanes(t, l); l.Status != scenarios.Held || l.Shown.Crossings != nil || strings.Count(text, "\n") > 60 {
			t.Error(text)
		}
	})
}

// commandsOf counts those of one claim, with the folded ones.
func commandsOf(l *lesson.Lesson, claim int) (count int) {
	for _, step := range l.Shown.Steps {
		if step.Claim == claim && !step.Woke {
			count += 1 + len(step.FoldedCommands)
		}
	}
	return count - 1 // its request
}
