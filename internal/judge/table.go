package judge

import "seckill/scenarios"

// row is how one rule is judged. docs/verdicts.md has the same table, and a test compares the two.
type row struct {
	rule scenarios.Rule
	// A count above zero proves a violation, unless one of the excuses is true.
	excuses []condition
	// A count of zero is reported, unless one of these is true. The rule is then unchecked.
	blindSpots []condition
	// The rule holds if none of the doubts is true, and the sale lacked none of the tests.
	doubts, tests []condition
	// confirmed is true if a violation counts in a confirming sale too.
	confirmed bool
}

// always has what is part of every row.
var always = row{
	excuses: []condition{disturbed, cancelsMissing, lateCancel, guessedReplies},
	doubts:  []condition{unsettled, mayBeApplied, mostlyBare, noneTold, saysNo},
	tests:   []condition{noCancel, serial, noOverlap},
}

var table = []row{
	{
		rule:      scenarios.Oversells,
		excuses:   []condition{guessedStock},
		doubts:    []condition{sharedOrders},
		tests:     []condition{notShownGone, tooFewClaims, stockReserved, stockLeft, notGoneAgain, noRivals, queueLagged, noLastCoupon, noRemainder},
		confirmed: true,
	},
	{
		rule:       scenarios.DoubleGrants,
		blindSpots: []condition{needsHolders},
		doubts:     []condition{needsHolders, sharedOrders, winnersLookAlike},
		tests:      []condition{noClickOverlap, noRepeat, queueLagged, noLaterRepeat, noStraddle},
		confirmed:  true,
	},
	{
		rule:       scenarios.Undersells,
		excuses:    []condition{claimsMissing, grantedNothing, lateClaim, guessedStock},
		blindSpots: []condition{reserved, noneRefused},
	},
	{
		rule:       scenarios.FalseRefusals,
		excuses:    []condition{claimsMissing, grantedNothing, lateClaim, guessedStock, usersLookAlike},
		blindSpots: []condition{noneRefused},
		doubts:     []condition{namesNoUser},
	},
	{
		rule:       scenarios.LostGrants,
		blindSpots: []condition{noneGranted},
	},
	{
		rule:    scenarios.PhantomGrants,
		excuses: []condition{grantedNothing, lateClaim},
	},
	{
		rule:   scenarios.SharedGrants,
		doubts: []condition{unnamed},
	},
	{
		rule:    scenarios.BrokenInvariants,
		excuses: []condition{lateClaim},
	},
}

// health is what keeps any sale from holding, whatever its rules.
var health = []condition{failed, tooManyErrors, interrupted, allShed, unfired}
