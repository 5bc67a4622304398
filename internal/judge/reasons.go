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
	NeedsHolders   // claims were queued under a per-user rule, and the audit names no holders
	NotShownGone   // claims were queued, and the audit does not show the stock gone
	NoCancel       // cancels were planned, and none was done
	Unnamed        // some grants lack what must be unique
	Unsettled      // unknown claims could hide a violation
	NamesNoUser    // and yet claims were told already claimed
	TooFewClaims   // they were told sold out, but could not have passed the stock
	StockLeft      // nobody asked for one more than the stock
	NotGoneAgain   // after the last cancel
	Serial         // one claim at a time was asked for
	NoOverlap      // of any two decided claims
	NoClickOverlap // of a winner's clicks
	NoRivals       // no two users contended for the stock
	NoRepeat       // no winner's other click was decided while stock remained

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
