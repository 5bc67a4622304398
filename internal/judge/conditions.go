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
	guessedReplies = condition{"guessed replies", GuessedReplies, func(c *Case, rule scenarios.Rule) bool {
		return c.isAccusedOf(rule) && c.violation(rule).Count == 0
	}}
	guessedStock = condition{"guessed stock", GuessedStock, func(c *Case, rule scenarios.Rule) bool {
		return c.StockIsGuessed && c.isAccusedOf(rule)
	}}
	usersLookAlike = condition{"users look alike", UsersLookAlike, func(c *Case, rule scenarios.Rule) bool {
		return c.UsersLookAlike && c.isAccusedOf(rule)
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
	mayBeApplied = when("unsettled", MayBeApplied, func(c *Case) bool { return c.Found.Unsettled > 0 && c.Found.MaybeApplied > 0 })
	mostlyBare   = when("mostly 503", MostlyBare, func(c *Case) bool { return !c.Faulty && 2*c.Found.MaybeApplied > c.Found.Outcomes.Total() })
	noneTold     = when("winners untold", WinnersUntold, func(c *Case) bool {
		return !c.Faulty && c.Found.UntoldWinners > c.Found.Outcomes[scenarios.Granted]+c.Found.Outcomes[scenarios.Queued]
	})
	saysNo           = when("a grant that says no", GuessedReplies, func(c *Case) bool { return c.Guess != nil && c.Guess.Harsher })
	sharedOrders     = when("shared order", SharedOrders, func(c *Case) bool { return c.Found.SharedOrders })
	winnersLookAlike = when("winners look alike", UsersLookAlike, func(c *Case) bool { return c.WinnersLookAlike })
	needsHolders     = when("no holders", NeedsHolders, func(c *Case) bool { return c.Found.HoldersUnknown })
	unnamed          = when("no unique value", Unnamed, func(c *Case) bool { return c.Found.Unnamed > 0 })
	// A user's own history does not give its concurrency, and need not name its users.
	namesNoUser = when("no user named", NamesNoUser, func(c *Case) bool {
		isExplained := c.Found.ConflictWasEither && c.Found.Tested.StockRanOut
		return c.Found.Anonymous && c.Found.Outcomes[scenarios.AlreadyClaimed] > 0 && c.Terms.Concurrency > 0 && !isExplained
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
	stockReserved = when("a sell-out", StockReserved, func(c *Case) bool { return !c.Found.Tested.StockRanOut && c.Found.Reserved })
	notGoneAgain  = when("a sell-out after the cancels", NotGoneAgain, func(c *Case) bool {
		tested := c.Found.Tested
		return !tested.RanOutAgain || tested.Cancelled && !tested.SoldWhatCameBack
	})
	noRivals = when("rivals", NoRivals, func(c *Case) bool { return !c.Found.Tested.StockContested })

	noClickOverlap = when("overlapping clicks", NoClickOverlap, func(c *Case) bool { return !c.Found.Tested.ClicksOverlapped })
	noRepeat       = when("a repeat", NoRepeat, func(c *Case) bool {
		return c.Terms.HasSecondCoupon() && !c.Found.Tested.RepeatDecided
	})
)

// Tests that take a claim which was planned for the purpose.
var (
	queueLagged = when("a queue that kept up", QueueLagged, func(c *Case) bool { return c.takesPlannedTests() && c.QueueLagged })
	// Elsewhere it is enough that the claims competed for the stock all along.
	noLastCoupon = when("the last coupon", NoLastCoupon, func(c *Case) bool {
		isNeeded := c.takesPlannedTests() || c.Open && !c.Found.Tested.GrantsOverlapped
		return isNeeded && c.Terms.SampleGrants() > 0 && !c.Found.Tested.LastCouponRaced
	})
	noRemainder = when("a remainder", NoRemainder, func(c *Case) bool {
		isPossible := c.Terms.Units().Least < c.Terms.Largest() && c.Terms.Stock > 0
		return c.takesPlannedTests() && isPossible && !c.Found.Tested.MetARemainder
	})
	noLaterRepeat = when("a later repeat", NoLaterRepeat, func(c *Case) bool {
		return c.takesPlannedTests() && c.canPassLimitWithinStock() && !c.Found.Tested.LaterRepeat
	})
	noStraddle = when("a straddle", NoStraddle, func(c *Case) bool {
		return c.takesPlannedTests() && c.canPassLimitWithinStock() && c.Terms.HasRange() && !c.Found.Tested.Straddled
	})
)

func (c *Case) takesPlannedTests() bool { return c.Planned && c.Own }

// canPassLimitWithinStock is false if every double-grant would be an oversell too.
func (c *Case) canPassLimitWithinStock() bool {
	return !c.Terms.HasStock() || c.Terms.Of(c.Terms.SampleClaim("").Item).EarlyWinners() > 0
}
