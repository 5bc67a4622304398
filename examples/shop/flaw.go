package main

import (
	"fmt"
	"slices"
)

// flaw is the one mistake that the shop makes.
type flaw string

const (
	noFlaw       flaw = ""
	race         flaw = "race"          // a write trusts the check that came a round trip before it
	anyStock     flaw = "any-stock"     // it checks that some stock is left, and not that enough is
	pastLimit    flaw = "past-limit"    // it checks what a customer holds, and not what they would hold
	hotItem      flaw = "hot-item"      // the race, for the console alone
	doubleCancel flaw = "double-cancel" // each of a cancel's overlapping clicks returns the stock
	lostCancel   flaw = "lost-cancel"   // a cancel returns no stock
	sharedSeat   flaw = "shared-seat"   // seats are chosen a round trip before they are taken
	overdraft    flaw = "overdraft"     // a payment is split by a gift balance that is out of date

	// Each of these is the race for two changes to a reservation alone.
	payCancel    flaw = "pay-cancel"
	payExpiry    flaw = "pay-expiry"
	cancelExpiry flaw = "cancel-expiry"
	payTwice     flaw = "pay-twice"
	cancelTwice  flaw = "cancel-twice"
)

var flaws = []flaw{
	race, anyStock, pastLimit, hotItem, doubleCancel, lostCancel, sharedSeat, overdraft,
	payCancel, payExpiry, cancelExpiry, payTwice, cancelTwice,
}

func (f *flaw) String() string { return string(*f) }

func (f *flaw) Set(name string) error {
	if !slices.Contains(flaws, flaw(name)) {
		return fmt.Errorf("choose one of %v", flaws)
	}
	*f = flaw(name)
	return nil
}
