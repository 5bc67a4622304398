package advice

import (
	"strings"

	"al.essio.dev/pkg/shellescape"

	"seckill/internal/guess"
	"seckill/internal/redact"
)

// Doubts says how else some replies can be read, and gives the flags that settle it.
func Doubts(doubts []guess.Doubt) string {
	var clauses []string
	for _, doubt := range doubts {
		clauses = append(clauses, wordDoubt(doubt))
	}
	return strings.Join(clauses, ". Also, ")
}

func wordDoubt(d guess.Doubt) string {
	ifSo, ifNot := Flags(d.IfSo...), Flags(d.IfNot...)
	switch d.About {
	case guess.Queued:
		return "the replies may only accept a claim. If so, give " + ifSo + ", with --poll-url or --audit; if they are grants, give " + ifNot
	case guess.Partial:
		return "some grants seem to give fewer units than were asked for. If so, give " + ifSo + "; an --audit that shows all the units overrules this"
	case guess.CutShort:
		return "the audit is short by just the units that did not fit, as if some grants gave fewer than were asked for. " +
			"If so, give --granted-units with the field of the reply that says how many"
	case guess.NoGrant:
		return "only some of the 2xx replies look like grants. If so, give " + ifSo + "; if all are, give " + ifNot
	case guess.AllNo:
		return "no 2xx reply looks like a grant. Mend the request if they are errors, or give " + ifSo + "; if they are grants, give " + ifNot
	case guess.SameOrder:
		return "a user's repeated click seems to get the same order again. If so, give " + ifSo + "; if not, give an --audit"
	default:
		return "a 409 went to a user who had no coupon. If it means try again, give " + ifSo + "; if it is a refusal, give " + ifNot
	}
}

// Flags spells them for a shell.
func Flags(flags ...guess.Flag) string {
	var words []string
	for _, flag := range flags {
		words = append(words, "--"+redact.Printable(flag.Name), shellescape.Quote(redact.Printable(flag.Value)))
	}
	return strings.Join(words, " ")
}
