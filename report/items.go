package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"seckill/internal/redact"
	"seckill/scenarios"
)

// Quantity is the units that a claim asks for.
type Quantity struct {
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
}

// Cancel is the share of the early grants that are cancelled, and by how many clicks at once.
type Cancel struct {
	Share  float64 `json:"share"`
	Clicks int64   `json:"clicks"`
}

// Units is how many were granted, and how many of those were given back.
type Units struct {
	Granted   int64 `json:"granted"`
	Cancelled int64 `json:"cancelled"`
}

// Item is one item over all of a result's rounds.
type Item struct {
	Name   string `json:"name"`
	Stock  *int64 `json:"stock"` // of each sale; nil without a limit
	Claims int64  `json:"claims"`
	Units
	SoldOut    bool                     `json:"sold_out"`   // in some round
	Violations map[scenarios.Rule]int64 `json:"violations"` // of the rules that it broke
}

// itemsShown is how many fit a screen. The JSON and the HTML have them all.
const itemsShown = 10

func sumOf[Key comparable](counts map[Key]int64) (sum int64) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

// worstFirst puts the broken items first, and then those that never sold out.
func worstFirst(items []Item) []Item {
	rank := map[bool]int{false: 0, true: 1}
	return slices.SortedStableFunc(slices.Values(items), func(a, b Item) int {
		return cmp.Or(cmp.Compare(sumOf(b.Violations), sumOf(a.Violations)), rank[a.SoldOut]-rank[b.SoldOut])
	})
}

// itemShares divides a rule's total among the items, as in "4 of item A and 3 of item B".
// It is empty if some of the total belongs to no one item.
func itemShares(res Result, rule scenarios.Rule, total int64) string {
	const mostNamed = 3
	broken := slices.DeleteFunc(slices.Clone(res.Items), func(item Item) bool { return item.Violations[rule] == 0 })
	slices.SortStableFunc(broken, func(a, b Item) int { return cmp.Compare(b.Violations[rule], a.Violations[rule]) })

	var shares []string
	var named, others int64
	for i, item := range broken {
		n := item.Violations[rule]
		if i < mostNamed || len(broken) == mostNamed+1 { // one more is as short by its name
			shares = append(shares, humanize.Comma(n)+" of item "+item.Name)
			named += n
		} else {
			others += n
		}
	}
	if named+others != total {
		return ""
	}
	if others > 0 {
		shares = append(shares, humanize.Comma(others)+" of "+counted(int64(len(broken)-mostNamed), "other item"))
	}
	return english.WordSeries(shares, "and")
}

// itemRows is a header and up to most rows, the last of which may add up the rest. It is nil without items.
// Every figure, the stock too, is a total over the result's sales.
func itemRows(res Result, most int) [][]string {
	if len(res.Items) == 0 {
		return nil
	}
	items := worstFirst(res.Items)
	shown := len(items)
	if shown > most {
		shown = most - 1
	}

	soldOut := "sold out"
	if res.sales() > 1 {
		soldOut = "ever sold out"
	}
	rows := [][]string{{"item" + res.overSales(), "stock", "claims", "granted", "cancelled", soldOut, "oversold", "violations"}}
	for i, item := range items[:shown] {
		rows = append(rows, itemRow(item.Name, items[i:i+1], res))
	}
	if rest := items[shown:]; len(rest) > 0 {
		rows = append(rows, itemRow("("+humanize.Comma(int64(len(rest)))+" more)", rest, res))
	}
	if res.Units == nil || res.Units.Cancelled == 0 {
		const cancelledColumn = 4
		for i, cells := range rows {
			rows[i] = slices.Delete(cells, cancelledColumn, cancelledColumn+1)
		}
	}
	return rows
}

func itemRow(name string, items []Item, res Result) []string {
	var stock, claims, granted, cancelled, soldOut, oversold, violations int64
	for _, item := range items {
		stock += *cmp.Or(item.Stock, new(int64)) * res.sales()
		claims += item.Claims
		granted += item.Granted
		cancelled += item.Cancelled
		oversold += item.Violations[scenarios.Oversells]
		violations += sumOf(item.Violations)
		if item.SoldOut {
			soldOut++
		}
	}

	stockText, soldOutText, oversoldText := humanize.Comma(stock), humanize.Comma(soldOut), humanize.Comma(oversold)
	switch {
	case items[0].Stock == nil:
		stockText, soldOutText = "-", "-"
	case len(items) == 1:
		soldOutText = []string{"no", "yes"}[soldOut]
	}
	if res.Violations[scenarios.Oversells] == nil {
		oversoldText = "-"
	}
	return []string{
		redact.Printable(name), stockText, humanize.Comma(claims), humanize.Comma(granted), humanize.Comma(cancelled),
		soldOutText, oversoldText, humanize.Comma(violations),
	}
}

// itemLines is the same rows for a format that has no tables, as in "A: stock 10, claims 80, ...".
func itemLines(res Result) (lines []string) {
	rows := itemRows(res, itemsShown)
	for _, cells := range rows[min(len(rows), 1):] {
		var figures []string
		for i, cell := range cells[1:] {
			figures = append(figures, rows[0][i+1]+" "+cell)
		}
		lines = append(lines, cells[0]+": "+strings.Join(figures, ", ")+res.overSales())
	}
	return lines
}

// stockWords describes what is for sale.
func stockWords(s Settings) (parts []string) {
	noun := "coupon"
	if s.Quantity != nil || s.StockByItem != nil {
		noun = "unit"
	}
	switch items := counted(int64(len(s.StockByItem)), "item"); {
	case s.Stock != nil && s.StockByItem != nil:
		parts = append(parts, counted(*s.Stock, noun)+" of "+items)
	case s.Stock != nil:
		parts = append(parts, counted(*s.Stock, noun))
	case s.StockByItem != nil:
		parts = append(parts, items)
	}

	if s.Limit > 1 {
		parts = append(parts, "a limit of "+humanize.Comma(s.Limit))
	}
	switch q := s.Quantity; {
	case q == nil:
	case q.Least == q.Most:
		parts = append(parts, humanize.Comma(q.Most)+" in a claim")
	default:
		parts = append(parts, humanize.Comma(q.Least)+" to "+humanize.Comma(q.Most)+" in a claim")
	}
	return parts
}

func unitSentences(res Result) []string {
	if res.Units == nil {
		return nil
	}
	said := "The grants came to " + counted(res.Units.Granted, "unit") + res.overSales()
	if res.Units.Cancelled > 0 {
		said += ", and cancels gave back " + humanize.Comma(res.Units.Cancelled)
	}
	return []string{said + "."}
}
