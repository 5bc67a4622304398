package advice

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"seckill/internal/judge"
	"seckill/scenarios"
)

// reason says why a result is inconclusive or unhealthy, and what to change.
func (s subject) reason() string {
	more, closer := s.Sprintf("{claims}"), s.Sprintf("{c} or {claims}")
	if s.Schedule != nil {
		more, closer = "the rate or the time", "the rate"
	}
	claims := humanize.Comma(s.Found.Outcomes.Total())

	if s.Reason == judge.NotShownGone && s.Found.QueueShortfall > 0 {
		return s.Sprintf("the audit came to rest %s short of what the queued claims should have taken, so no oversell could show; "+
			"the queue drops claims that it accepted, or has less than {stock}; if it only pauses, give {settle}", humanize.Comma(s.Found.QueueShortfall))
	}
	needsItems := len(s.StockByItem) > 1 && (s.Reason == judge.NeedsHolders || s.Reason == judge.NotShownGone)
	if needsItems {
		return s.Sprintf("claims were queued, so the audit must give its figures by item, with holders under a per-user rule, "+
			"and show an item's stock gone; if it does, raise %s or give {settle}", more)
	}
	if shed := s.shedTheTest(); shed != "" {
		return shed
	}
	switch s.Reason {
	case judge.Disturbed, judge.Failed:
		return s.Failure
	case judge.TooManyErrors:
		return s.Sprintf("%s of %s claims failed or are unknown, which is over 1%%; %s", humanize.Comma(s.Found.Outcomes.Errors()),
			claims, cmp.Or(s.commonestFailure(), s.Sprintf("check the server, lower {c} or raise {timeout}")))
	case judge.Interrupted:
		return "the run was interrupted; let it finish"
	case judge.AllShed:
		return s.Sprintf("every claim was shed; raise {timeout} or lower {c}")
	case judge.Unfired:
		return s.Sprintf("{fault}=%s never struck; raise %s", s.Unfired, more)
	case judge.Incomplete:
		return "claims may have been sent that no record tells of"
	case judge.GrantedNothing:
		return s.Sprintf("nothing was granted, so the sale was probably sold out beforehand; reset it, or give {setup}")
	case judge.GuessedReplies:
		return Doubts(s.Guess.Doubts)
	case judge.GuessedStock:
		return s.Sprintf("the replies do not fit a stock of %s, which is only the default; give {stock}, the number that {setup} stocks", humanize.Comma(*s.Stock))
	case judge.UsersLookAlike:
		return fmt.Sprintf("users %+.40q and %+.40q look alike, and the verdict depends on whether they are one; spell them the same, or plainly apart",
			s.Lookalikes.First, s.Lookalikes.Second)
	case judge.MostlyBare:
		return fmt.Sprintf("%s of %s claims got a 503 with no Retry-After, as from a service that is down; if it only sheds load, give --shed status=503",
			humanize.Comma(s.Found.MaybeApplied), claims)
	case judge.MayBeApplied:
		return fmt.Sprintf("claims that got a 503 with no Retry-After (%s) may have been granted, and could hide a violation; "+
			"give --shed status=503 if it surely turns a claim away, or else an --audit", humanize.Comma(s.Found.MaybeApplied))
	case judge.WinnersUntold:
		return fmt.Sprintf("%s of the coupons went to claims that got an error or no reply, and only %s claims were told yes; %s",
			humanize.Comma(s.Found.UntoldWinners), humanize.Comma(s.Found.Outcomes[scenarios.Granted]), cmp.Or(s.commonestFailure(), "check the server"))
	case judge.SharedOrders:
		return "different users were given the same --grant-id, so it could hide a user's second grant; give the field that names the order"
	case judge.StockReserved:
		return s.Sprintf("claims were told sold out while part of the stock was never granted, so no oversell could show; " +
			"check {stock}, or if the rest is in carts, test the step that sets it aside as the claim")
	case judge.QueueLagged:
		return s.Sprintf("the audit showed nothing of the queued claims during the sale, so later claims could not wait for earlier ones; " +
			"give {settle} the time that the queue takes, and have the audit count each item")
	case judge.NoLaterRepeat:
		return s.Sprintf("no winner was refused a later click while stock remained, so a lock could pass for the per-user rule; raise {clicks} or {stock}")
	case judge.NoStraddle:
		return s.Sprintf("no user was refused for asking more than the rest of the limit, so a check of only what a user holds could pass; raise {clicks} or {stock}")
	case judge.NoLastCoupon:
		return "no two claims raced for the last coupon alone, so a race for it could hide; " + s.toMakeTheTest()
	case judge.NoRemainder:
		return "no claim found some stock left but too little, so a check for any stock could pass; " + s.toMakeTheTest()
	case judge.NeedsHolders:
		return `claims were queued, so only an audit that names the holders can show a double-grant; have it print {"holders": [...]}`
	case judge.NotShownGone:
		return s.Sprintf("claims were queued, and the audit does not show the stock gone with more asked for; raise %s, "+
			"or give {settle} time to work off the queue", more)
	case judge.NoCancel:
		return "no cancel was done, so no fault in cancelling could show; " + cmp.Or(s.cancelFailure(), "check the cancel step, or raise "+more)
	case judge.Unnamed:
		return s.Sprintf("%s grants lack the {unique} field, so a shared one could not show; check its path", humanize.Comma(int64(s.Found.Unnamed)))
	case judge.NotGoneAgain:
		if s.Found.Reserved {
			return "stock was left after the last cancel, and claims that passed a before step may hold it, " +
				"so stock that never came back could not show; test the cancels without the before steps"
		}
		return "the stock did not run out after the last cancel, so stock that came back twice, or never, could not show; raise " + more
	case judge.Unsettled:
		return s.unsettled()
	case judge.NamesNoUser:
		return "the service answered already claimed, but the request names no user; " +
			"put {{user}} or a column of --users-file in it, or give --sold-out if that is what the reply means"
	case judge.TooFewClaims:
		if s.StockByItem != nil {
			return s.Sprintf("no item was asked for more often than its stock holds, so no oversell could show; raise %s or lower {stock}", more)
		}
		return s.Sprintf("%s claims cannot pass a stock of %s, so no oversell could show; raise %s or lower {stock}", claims, humanize.Comma(*s.Stock), more)
	case judge.StockLeft:
		return s.Sprintf("the stock never ran out, since nobody asked for one more than it holds; raise %s or lower {stock}", more)
	case judge.Serial:
		return s.Sprintf("serial control: at {c}=1 no claims overlap, so no race can show; raise {c}")
	case judge.NoOverlap:
		return "no two granted or refused claims overlapped, so no race could show; raise " + closer
	case judge.NoClickOverlap:
		return s.Sprintf("no user's clicks overlapped, so no double-grant could show; raise {clicks}, {c} or {stock}")
	case judge.NoRivals:
		return s.Sprintf("no two users contended for the stock at one time, so no race for it could show; raise %s, or {rounds}", closer)
	case judge.NoRepeat:
		return s.Sprintf("no winner's other click was decided while stock remained, so a missing per-user rule could not show; raise {clicks} or {stock}")
	case judge.AlwaysUnsettled:
		return s.Sprintf("unknown claims could hide a violation in each sale; remove their cause, or give {audit}")
	case judge.NoContest, judge.LateRequest:
		return s.Sprintf("no sale was contested, so no race could show; raise {c} or {for}")
	default:
		return ""
	}
}

// shedTheTest is the reason if a limiter kept out the claims that would have made the test, and is otherwise empty.
func (s subject) shedTheTest() string {
	shed, all := s.Found.Outcomes[scenarios.Shed], s.Found.Outcomes.Total()
	switch {
	case 2*shed < all:
		return ""
	case s.Reason == judge.StockLeft || s.Reason == judge.NoRivals || s.Reason == judge.NoLastCoupon:
		return s.Sprintf("%s of %s claims were shed, so too few got in to race for the last coupon; lift the service's rate limit for the test, or lower {stock}",
			humanize.Comma(shed), humanize.Comma(all))
	case s.Reason == judge.NoRepeat || s.Reason == judge.NoLaterRepeat || s.Reason == judge.NoStraddle:
		return "a winner's later click was shed even after a second's wait, so a missing per-user rule could not show; lift the service's limit on repeats for the test"
	}
	return ""
}

// toMakeTheTest is for one that needs the claims to wait for each other.
func (s subject) toMakeTheTest() string {
	switch {
	case s.Schedule != nil && s.Unprepared:
		return s.Sprintf("an open load cannot wait for that moment, so give {setup} or put {{sale}} in the request, or use a closed load")
	case s.Schedule != nil:
		return "an open load cannot wait for that moment, so use a closed one"
	case s.Found.Outcomes[scenarios.Shed] > 0:
		return s.Sprintf("claims were shed, so raise {claims} or lower {c}")
	}
	return s.Sprintf("raise {claims} or {rounds}")
}

func (s subject) unsettled() string {
	if failure := s.cancelFailure(); failure != "" {
		return "cancels that were not done could hide a violation; " + failure
	}
	if s.Unique {
		return "unknown or queued claims may hold what must be unique, and no reply names it; remove their cause, or poll for them"
	}
	return s.Sprintf("unknown claims (%s) that no audit settles could hide a violation; "+
		"remove their cause, raise {timeout} or audit the holders", humanize.Comma(int64(s.Found.Unsettled)))
}
