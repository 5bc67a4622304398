package judge

// Reason is why a sale is unhealthy, or why a rule neither held nor broke.
type Reason int

// The reasons, gravest first. A result gives the first that is true of it.
const (
	NoReason Reason = iota

	// Of the whole run.
	Disturbed     // something besides the code under test may have broken the rules
	Failed        // the set-up, the sending or the audit failed
	TooManyErrors // over 1% of the claims failed or are unknown
	Interrupted
	AllShed // no claim got past the gateway or the lock
	Unfired // a fault was asked for, and never struck

	// Of a rule.
	Incomplete     // claims may have been sent that no record tells of
	GrantedNothing // in a sale that may have been over beforehand
	GuessedReplies // another ordinary reading of them leaves no violation
	GuessedStock   // the violation rests on the default stock
	UsersLookAlike // and may be one
	NeedsHolders   // claims were queued under a per-user rule, and the audit names no holders
	NotShownGone   // claims were queued, and the audit does not show the stock gone
	NoCancel       // cancels were planned, and none was done
	Unnamed        // some grants lack what must be unique
	MostlyBare     // most claims got a 503 that may be from a service that is gone
	MayBeApplied   // such claims could hide a violation
	Unsettled      // so could unknown ones
	WinnersUntold  // most of them got an error
	SharedOrders   // the field that should name an order is the same for two users
	NamesNoUser    // and yet claims were told already claimed
	TooFewClaims   // they were told sold out, but could not have passed the stock
	StockReserved  // they were told sold out while the rest may have been in carts
	StockLeft      // nobody asked for one more than the stock
	NotGoneAgain   // after the last cancel
	Serial         // one claim at a time was asked for
	NoOverlap      // of any two decided claims
	NoClickOverlap // of a winner's clicks
	NoRivals       // no two users contended for the stock
	NoRepeat       // no winner's other click was decided while stock remained
	QueueLagged    // so the claims could not wait for it
	NoLaterRepeat  // no winner claimed again alone
	NoStraddle     // no user asked for more than the rest of the limit
	NoLastCoupon   // no two claims raced for it alone
	NoRemainder    // no claim found some stock left, but too little

	// Of a hunt.
	LateRequest     // a request from before the reset may have landed in this sale
	AlwaysUnsettled // unknown claims could hide a violation in each sale
	NoContest       // no sale gave a race its chance
)

// Unhealthy reports whether the run itself went wrong. That can be true of a broken one too.
func (r Reason) Unhealthy() bool { return r == Disturbed || r == Failed || r == TooManyErrors }

// graver returns the graver of two reasons.
func graver(a, b Reason) Reason {
	if a == NoReason || b == NoReason {
		return max(a, b)
	}
	return min(a, b)
}

// IsGuess reports whether a violation was put down to something that the user can settle with a flag.
func (r Reason) IsGuess() bool { return r == GuessedReplies || r == GuessedStock }

// NeedsOnlyContests reports whether small closed sales of as many claims could make the test that is lacking.
func (r Reason) NeedsOnlyContests() bool {
	return r == NotGoneAgain || r >= NoOverlap && r <= NoRemainder
}
