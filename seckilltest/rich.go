package seckilltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

func (s Sale) rich() spec.Rich {
	least := cmp.Or(s.MinQuantity, 1)
	rich := spec.Rich{
		Limit: cmp.Or(s.Limit, 1), Quantity: spec.Range{Least: least, Most: cmp.Or(s.MaxQuantity, least)},
		Unique: s.Unique != nil, Invariants: s.Invariant != nil,
	}
	if len(s.Items) > 0 {
		rich.Items = s.Items
	}
	if s.Cancel != nil {
		rich.Cancel = spec.Cancelling{Share: cmp.Or(s.CancelShare, 0.3), Clicks: cmp.Or(s.CancelClicks, 2)}
	}
	return rich
}

func (s Sale) checkRich(rules spec.Rules) error {
	for item, stock := range s.Items {
		if item == "" || s.Stock != 0 {
			return errors.New("the Sale's Items each need a name, and take the place of its Stock")
		}
		if err := within("the stock of "+item, stock, 0, spec.MostStock); err != nil {
			return err
		}
	}
	if !(s.CancelShare >= 0 && s.CancelShare <= 1) {
		return fmt.Errorf("CancelShare is %g; it must be from 0 to 1", s.CancelShare)
	}

	return cmp.Or(
		within("the number of Items", int64(len(s.Items)), 0, spec.MostItems),
		within("Limit", rules.Limit, 1, spec.MostStock),
		within("MinQuantity", rules.Quantity.Least, 1, spec.MostStock),
		within("MaxQuantity", rules.Quantity.Most, rules.Quantity.Least, spec.MostStock),
		within("CancelClicks", s.CancelClicks, 0, spec.MostCancelClicks),
		rules.Check(fields),
	)
}

// granted is the answer to a claim that was.
func (f functions) granted(ctx context.Context, c scenarios.Claim) load.Answer {
	answer := load.Answer{Outcome: scenarios.Granted}
	if f.sale.Unique != nil {
		if value, err := f.sale.Unique(ctx, c); err == nil { // without one, the sale is inconclusive
			answer.Unique = value
		}
	}
	if f.sale.Cancel == nil {
		return answer
	}

	answer.Cancel = func(ctx context.Context) (load.Answer, error) {
		done, err := f.sale.Cancel(ctx, c)
		switch {
		case err != nil:
			return load.Answer{}, err
		case !done:
			return load.Answer{Outcome: scenarios.Failed}, errors.New("it returned false")
		}
		return load.Answer{Outcome: scenarios.Granted}, nil
	}
	return answer
}

func (f functions) Inspect(ctx context.Context) (target.Inspection, error) {
	lines, err := f.sale.Invariant(ctx)
	if len(lines) == 0 {
		return target.Inspection{}, err
	}
	return target.Inspection{Lines: int64(len(lines)), First: fmt.Sprintf("Invariant returned '%.200s'", lines[0])}, err
}
