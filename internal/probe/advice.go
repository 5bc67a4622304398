package probe

import (
	"fmt"
	"strings"

	"seckill/internal/advice"
	"seckill/internal/guess"
	"seckill/internal/judge"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/target/reply"
	"seckill/scenarios"
)

// doubts says why a sale would misread these replies, or what they break.
func (p *probe) doubts(log *sale.Log) (sentences []string) {
	if p.suspected != nil {
		return []string{"By default these would be misread, since " + advice.Doubts(p.suspected) + "."}
	}

	c := log.Case()
	c.StockIsGuessed = false // two clicks that do not fit even the default stock are worth a look
	verdict := judge.Sale(c)
	for _, rule := range verdict.Broken() {
		if rule == scenarios.PhantomGrants && log.Unprepared { // the store may hold earlier coupons
			continue
		}
		sentences = append(sentences, fmt.Sprintf("As they are read, these clicks count as %s: %s.",
			strings.ReplaceAll(string(rule), "_", " "), verdict.Rules[rule].Detail))
	}
	return sentences
}

// advise suggests a condition for each reply that met none of the user's, where the defaults
// do not read it as a correct sale would have meant it.
func (p *probe) advise(rules spec.Rules) (sentences []string) {
	first, second := p.first, p.second
	repeat := scenarios.Granted
	switch {
	case rules.HasLimit() && rules.ClicksToLimit() == 1:
		repeat = scenarios.AlreadyClaimed
	case rules.HasStock() && rules.SampleGrants() < 2:
		repeat = scenarios.SoldOut
	}

	switch {
	case p.suspected != nil:
		return nil
	case first.outcome == scenarios.Failed && !first.Met: // a step or the request itself is wrong
		return []string{"The first click failed. Mend the request; or, if its reply is an answer, give it a condition."}
	}
	secondIsMisread := !second.Met && second.outcome != repeat
	if !first.Met && (first.outcome != scenarios.Granted || secondIsMisread && second.outcome == scenarios.Granted) {
		sentences = suggest(sentences, "first", first, second, scenarios.Granted)
	}
	if secondIsMisread {
		sentences = suggest(sentences, "second", second, first, repeat)
	}
	if second.outcome == scenarios.SoldOut && repeat == scenarios.AlreadyClaimed && second.Met {
		sentences = append(sentences, "If the second reply serves for both refusals, give its condition to --refused.")
	}
	return sentences
}

// suggest needs a condition that the other click's reply does not meet, unless both were read alike as no grant.
func suggest(sentences []string, which string, c, other click, meaning scenarios.Outcome) []string {
	if c.reply == nil {
		return sentences
	}
	flag, found := guess.Distinguish(reply.SettingOf(meaning), c.reply, other.reply)
	if !found && meaning == scenarios.Granted && c.outcome != scenarios.Granted {
		flag, found = guess.Distinguish(reply.SettingOf(meaning), c.reply, nil)
	}
	if !found {
		return sentences
	}
	return append(sentences, fmt.Sprintf("If the %s reply means %s, give %s", which, strings.ReplaceAll(meaning.String(), "_", " "), advice.Flags(flag)))
}
