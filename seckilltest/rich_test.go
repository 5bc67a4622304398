package seckilltest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"seckill/scenarios"
	"seckill/seckilltest"
)

// theatre is a correct rich sale in memory.
type theatre struct {
	mu     sync.Mutex
	left   map[string]int64
	held   map[string]int64 // by user
	orders map[int64]bool   // by claim
}

const theatreLimit = 4

func (h *theatre) claim(_ context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.held[c.User]+c.Units() > theatreLimit:
		return scenarios.AlreadyClaimed, nil
	case h.left[c.Item] < c.Units():
		return scenarios.SoldOut, nil
	}
	h.left[c.Item] -= c.Units()
	h.held[c.User] += c.Units()
	h.orders[c.ID] = true
	return scenarios.Granted, nil
}

func (h *theatre) cancel(_ context.Context, c scenarios.Claim) (bool, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.orders[c.ID] {
		return false, nil
	}
	delete(h.orders, c.ID)
	h.left[c.Item] += c.Units()
	h.held[c.User] -= c.Units()
	return true, nil
}

func richSale() seckilltest.Sale {
	h := &theatre{left: map[string]int64{"box": 20, "stalls": 50}, held: map[string]int64{}, orders: map[int64]bool{}}
	return seckilltest.Sale{
		Scenario: scenarios.Combined, Items: map[string]int64{"box": 20, "stalls": 50},
		Limit: theatreLimit, MaxQuantity: 3, Claim: h.claim, Cancel: h.cancel,
		Unique:    func(_ context.Context, c scenarios.Claim) (string, error) { return fmt.Sprint(c.ID), nil },
		Invariant: func(context.Context) ([]string, error) { return nil, nil },
	}
}

func TestARichSalePasses(t *testing.T) {
	res, failure := try(t, richSale())
	if failure != "" || len(res.Items) != 2 || res.Units.Cancelled == 0 || res.Units.Granted-res.Units.Cancelled != 70 {
		t.Errorf("%s: %+v, %+v", failure, res.Items, res.Units)
	}
}

func TestARichSaleFails(t *testing.T) {
	t.Parallel()
	type sale = seckilltest.Sale
	seat := func(value string, err error) func(*sale) {
		return func(s *sale) { s.Unique = func(context.Context, scenarios.Claim) (string, error) { return value, err } }
	}
	cancel := func(done bool) func(*sale) {
		return func(s *sale) { s.Cancel = func(context.Context, scenarios.Claim) (bool, error) { return done, nil } }
	}
	invariant := func(err error, lines ...string) func(*sale) {
		return func(s *sale) { s.Invariant = func(context.Context) ([]string, error) { return lines, err } }
	}
	for want, change := range map[string]func(*sale){
		"oversell":                    func(s *sale) { s.Items["box"] = 10 },
		"and the limit is 3":          func(s *sale) { s.Limit = 3 },
		`both hold "7"`:               seat("7", nil),
		"lack the Unique field":       seat("", errors.New("no seat")),
		"undersell":                   cancel(true),
		"no cancel was done":          cancel(false),
		"Invariant returned 'sku 7'":  invariant(nil, "sku 7"),
		"the audit failed: no table":  invariant(errors.New("no table")),
		"take the place of its Stock": func(s *sale) { s.Stock = 70 },
		"MaxQuantity is 3":            func(s *sale) { s.MinQuantity = 4 },
		"CancelShare is 30":           func(s *sale) { s.CancelShare = 30 },
		"CancelClicks is 101":         func(s *sale) { s.CancelClicks = 101 },
		"Limit needs a scenario":      func(s *sale) { s.Scenario = scenarios.Stock },
	} {
		s := richSale()
		change(&s)
		if _, failure := try(t, s); !strings.Contains(failure, want) {
			t.Errorf("want %q in: %s", want, failure)
		}
	}
}
