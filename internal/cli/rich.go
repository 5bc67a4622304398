package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"seckill/internal/redact"
	"seckill/internal/spec"
)

// stockValue is the pflag.Value of a number, or of one for each item. Items add to those already given.
type stockValue struct {
	total count
	items map[string]int64
}

func (*stockValue) Type() string { return "stock" }

func (s *stockValue) String() string {
	return cmp.Or(spec.Rich{Items: s.items}.SpellItems(), s.total.String())
}

var itemSyntax = regexp.MustCompile(`^\s*(.+?)\s*[=:]\s*([^=:]*?)\s*$`)

func (s *stockValue) Set(text string) error {
	if !strings.ContainsAny(text, "=:") {
		s.items = nil
		return s.total.Set(text)
	}
	if s.items == nil {
		s.total, s.items = 0, map[string]int64{}
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(text), ","), ",") {
		if err := s.addItem(part); err != nil {
			return err
		}
	}
	return nil
}

func (s *stockValue) addItem(text string) error {
	const longestName = 100
	parts := itemSyntax.FindStringSubmatch(text)
	if parts == nil {
		return fmt.Errorf("%.40q is no item with its stock; write them as in A=10,B=100, with no comma in a name or a number", text)
	}
	name := parts[1]
	var units count
	_, twice := s.items[name]
	switch err := units.Set(parts[2]); {
	case err != nil || units < 0 || units > spec.MostStock:
		return fmt.Errorf("item %.40q has %.40q; use a whole number up to 100,000,000, in digits only", name, parts[2])
	case twice:
		return fmt.Errorf("item %.40q is there twice", name)
	case len(name) > longestName || redact.Printable(name) != name:
		return fmt.Errorf("item %.40q needs a printable name of up to 100 bytes", name)
	case len(s.items) == spec.MostItems:
		return errors.New("there are over 10,000 items")
	}
	s.items[name] = int64(units)
	s.total += units
	return nil
}

func stockByItem(r row, byDefault int64) setting[stockValue] {
	read := func(f *pflag.Flag) stockValue { return *f.Value.(*stockValue) }
	r.declare = func(flags *pflag.FlagSet, _ bool) { flags.Var(&stockValue{total: count(byDefault)}, r.name, r.help) }
	r.check = func(f *pflag.Flag) error { return within(r.name, int64(read(f).total), 0, spec.MostStock) }
	return add(&r, read)
}

func parseQuantity(text string) (spec.Range, error) {
	low, high, isRange := strings.Cut(text, "-")
	if !isRange {
		high = low
	}
	var least, most count
	err := cmp.Or(least.Set(strings.TrimSpace(low)), most.Set(strings.TrimSpace(high)))
	if err != nil || least < 1 || most < least || most > spec.MostStock {
		return spec.Range{}, quantity.bad("is %.40q; write a number from 1 to 100,000,000, or a range such as 1-3", text)
	}
	return spec.Range{Least: int64(least), Most: int64(most)}, nil
}

// cancelValue is the cancel step, and how often it is sent.
type cancelValue struct {
	step *spec.Step
	spec.Cancelling
}

func (f *file) readCancel(r *row, node *yaml.Node) (read cancelValue, _ error) {
	step, given, err := f.readStep(r.name, node, "share", "clicks")
	if err != nil {
		return read, err
	}
	flags := pflag.NewFlagSet("cancel", pflag.ContinueOnError)
	share, clicks := flags.String("share", "30%", ""), count(2)
	flags.Var(&clicks, "clicks", "")
	for _, key := range []string{"share", "clicks"} {
		e, has := given.settings[key]
		if !has {
			continue
		}
		if err := f.set(flags, &row{name: key}, e.value); err != nil {
			return read, fmt.Errorf("%s: %s %w", f.at(e.line), key, err)
		}
	}

	read.step, read.Clicks = &step, int64(clicks)
	read.Share, err = parseShare(*share)
	switch {
	case err != nil:
		return read, fmt.Errorf("%s: share is %.40q; write a part of the grants, such as 30%% or 0.3", f.at(given.settings["share"].line), *share)
	case clicks < 1 || clicks > spec.MostCancelClicks:
		return read, fmt.Errorf("%s: clicks is %d; it must be from 1 to 100", f.at(given.settings["clicks"].line), clicks)
	}
	return read, nil
}

// resolveRules reads the stock, and what makes a sale of the user's own code a rich one.
func (o *Options) resolveRules(r *spec.Run) (err error) {
	r.Stock, r.Items = int64(stock.in(o).total), stock.in(o).items
	if why := o.whyOutside(onOwnCode); why != "" {
		if r.Items != nil {
			return stock.bad("by item %s; the built-in strategies sell one item", why)
		}
		return nil
	}

	r.Limit, r.Unique, r.Invariants = limit.in(o), o.has(unique.row), o.has(invariants.row)
	if o.has(urls.row) {
		r.Cancel, r.Partial = cancel.in(o).Cancelling, o.has(grantedUnits.row)
	}
	if o.has(quantity.row) {
		r.Quantity, err = parseQuantity(quantity.in(o))
	}
	return err
}
