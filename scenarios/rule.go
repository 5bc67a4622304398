package scenarios

// Rule names a kind of violation.
type Rule string

// The violations.
const (
	Oversells     Rule = "oversells"      // grants beyond the stock
	DoubleGrants  Rule = "double_grants"  // grants beyond each user's first
	Undersells    Rule = "undersells"     // coupons left although somebody was told sold out
	FalseRefusals Rule = "false_refusals" // refusals that were not yet true when they ended
	LostGrants    Rule = "lost_grants"    // grants that the audit does not show
	PhantomGrants Rule = "phantom_grants" // issued coupons that no reply or holder explains

	SharedGrants     Rule = "shared_grants"     // values, such as seats, that a second grant holds too
	BrokenInvariants Rule = "broken_invariants" // lines that the sale's own checks printed
)

// The violations of a pair of requests that are raced.
const (
	Unserializable        Rule = "unserializable"          // a result that no order of the two gives
	ErrorsUnderContention Rule = "errors_under_contention" // a 5xx other than 503 that neither gives alone
)

// Rules returns the violations of a sale, in the order that reports show them.
func Rules() []Rule {
	return []Rule{Oversells, DoubleGrants, Undersells, FalseRefusals, LostGrants, PhantomGrants, SharedGrants, BrokenInvariants}
}

// Status is what a run showed about one strategy.
type Status string

// The statuses.
const (
	Held         Status = "held"         // no violation, in a run that could have shown one
	Broken       Status = "broken"       // a violation was seen
	Inconclusive Status = "inconclusive" // no violation, but the run could not have shown one
)

// Expect is what a strategy is meant to do under concurrency.
type Expect string

// The expectations.
const (
	Safe Expect = "safe"
	Racy Expect = "racy"
)
