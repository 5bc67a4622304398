package judge

import (
	"slices"

	"seckill/scenarios"
)

// condition is something that may be true of a sale. Its name is the one in docs/verdicts.md.
type condition struct {
	name   string
	reason Reason
	isTrue func(c *Case, rule scenarios.Rule) bool
}

// when makes a condition that is the same for each rule.
func when(name string, reason Reason, isTrue func(c *Case) bool) condition {
	return condition{name, reason, func(c *Case, _ scenarios.Rule) bool { return isTrue(c) }}
}

// Health.
var (
	failed        = when("failed", Failed, func(c *Case) bool { return c.Failed })
	tooManyErrors = when("too many errors", TooManyErrors, func(c *Case) bool {
		return !c.Faulty && c.Found.Outcomes.Errors()*100 > c.Found.Outcomes.Total()
	})
	interrupted = when("interrupted", Interrupted, func(c *Case) bool { return c.Interrupted })
	allShed     = when("all shed", AllShed, func(c *Case) bool {
		shed := c.Found.Outcomes[scenarios.Shed]
		return shed > 0 && shed == c.Found.Outcomes.Total()
	})
	unfired = when("fault unfired", Unfired, func(c *Case) bool { return c.Unfired != "" })
)

// Excuses.
var (
	// A sale that went well needs no excuse: whatever its server lost was somebody else's.
	disturbed = condition{"disturbed", Disturbed, func(c *Case, rule scenarios.Rule) bool {
		wentWrong := slices.ContainsFunc(c.Disturbed, c.violates) || c.Failed || tooManyErrors.isTrue(c, rule)
		return wentWrong && slices.Contains(c.Disturbed, rule)
	}}
	claimsMissing  = when("claims missing", Incomplete, func(c *Case) bool { return c.Incomplete })
	cancelsMissing = condition{"cancels missing", Incomplete, func(c *Case, rule scenarios.Rule) bool {
		return c.Incomplete && c.Terms.StockCanReturn() && rule != scenarios.BrokenInvariants
	}}
	grantedNothing = when("nothing granted", GrantedNothing, func(c *Case) bool {
		hasCoupons := c.Terms.Stock > 0 || !c.Terms.HasStock()
		return c.Unprepared && hasCoupons && c.Found.Outcomes[scenarios.Granted]+c.Found.Outcomes[scenarios.Queued] == 0
	})
	lateClaim = condition{"late claim", LateRequest, func(c *Case, rule scenarios.Rule) bool {
		return c.LateClaim && c.violates(rule)
	}}
	lateCancel = condition{"late cancel", LateRequest, func(c *Case, rule scenarios.Rule) bool {
		return c.LateCancel && c.violates(rule)
	}}
)

// Blind spots.
var (
	reserved    = when("stock reserved", NoReason, func(c *Case) bool { return c.Found.Reserved })
	noneRefused = when("none refused", NoReason, func(c *Case) bool { return c.Found.NoneRefused })
	noneGranted = when("none granted", NoReason, func(c *Case) bool { return c.Found.NoneGranted })
)

// Doubts.
var (
	unsettled    = when("unsettled", Unsettled, func(c *Case) bool { return c.Found.Unsettled > 0 })
	needsHolders = when("no holders", NeedsHolders, func(c *Case) bool { return c.Found.HoldersUnknown })
	unnamed      = when("no unique value", Unnamed, func(c *Case) bool { return c.Found.Unnamed > 0 })
	// A user's own history does not give its concurrency, and need not name its users.
	namesNoUser = when("no user named", NamesNoUser, func(c *Case) bool {
		return c.Found.Anonymous && c.Found.Outcomes[scenarios.AlreadyClaimed] > 0 && c.Terms.Concurrency > 0
	})
)

// Tests that a sale lacked.
var (
	noCancel  = when("a cancel", NoCancel, func(c *Case) bool { return c.Terms.Cancels() && !c.Found.Tested.Cancelled })
	serial    = when("overlapping claims", Serial, func(c *Case) bool { return c.Terms.Concurrency == 1 })
	noOverlap = when("overlapping claims", NoOverlap, func(c *Case) bool { return !c.Found.Tested.ClaimsOverlapped })

	stockLeft    = when("a sell-out", StockLeft, func(c *Case) bool { return !c.Found.Tested.StockRanOut })
	notShownGone = when("a sell-out", NotShownGone, func(c *Case) bool {
		return !c.Found.Tested.StockRanOut && c.Found.Outcomes[scenarios.Queued] > 0
	})
	tooFewClaims = when("a sell-out", TooFewClaims, func(c *Case) bool {
		return !c.Found.Tested.StockRanOut && c.violates(scenarios.Undersells)
	})
	notGoneAgain = when("a sell-out after the cancels", NotGoneAgain, func(c *Case) bool {
		tested := c.Found.Tested
		return !tested.RanOutAgain || tested.Cancelled && !tested.SoldWhatCameBack
	})
	noRivals = when("rivals", NoRivals, func(c *Case) bool { return !c.Found.Tested.StockContested })

	noClickOverlap = when("overlapping clicks", NoClickOverlap, func(c *Case) bool { return !c.Found.Tested.ClicksOverlapped })
	noRepeat       = when("a repeat", NoRepeat, func(c *Case) bool {
		return c.Terms.HasSecondCoupon() && !c.Found.Tested.RepeatDecided
	})
)
