package catalogue

import (
	"seckill/scenarios"
	"seckill/scenarios/sqlsale"
)

// sqlEntries returns the SQL strategies, as they are on one of the servers.
func sqlEntries(on scenarios.Backend, join func(Stores, scenarios.Sale) *sqlsale.Base, snapshot, serializable expectation) (entries []Entry) {
	const perUser, stock, combined = scenarios.PerUser, scenarios.Stock, scenarios.Combined
	server := sqlServer{on, join}

	for _, scenario := range scenarios.All() {
		stale, unlocked := racyFor("claims that read one count all write the same next one"), racyFor("its read locks nothing, so the write is still stale")
		repeatable, forUpdate := snapshot, safeFor("claims take turns at the counter's lock")
		if scenario == perUser {
			stale, unlocked = racyFor("two clicks both find no grant before either inserts"), racyFor("neither click sees the other's uncommitted grant")
			repeatable, forUpdate = racyFor("both snapshots lack the grant; inserts do not conflict"), racyFor("a user with no grant has no row to lock")
		}
		entries = append(entries,
			onSQL[sqlsale.Naive](server, scenario, "naive", "SELECT, then write", stale),
			onSQL[sqlsale.ReadCommitted](server, scenario, "read-committed", "naive in a READ COMMITTED transaction", unlocked),
			onSQL[sqlsale.RepeatableRead](server, scenario, "repeatable-read", "naive in a REPEATABLE READ transaction", repeatable),
			onSQL[sqlsale.Serializable](server, scenario, "serializable", "naive in a SERIALIZABLE transaction", serializable),
			onSQL[sqlsale.ForUpdate](server, scenario, "for-update", "read-committed, with SELECT ... FOR UPDATE", forUpdate),
		)
	}
	return append(entries,
		onSQL[sqlsale.PerUserAtomic](server, perUser, "atomic", "INSERT, with a unique key", safeFor("the key lets only one insert in")),
		onSQL[sqlsale.StockAtomic](server, stock, "atomic", "UPDATE where the counter is below the stock", safeFor("the check is the WHERE of the write")),
		onSQL[sqlsale.CombinedAtomic](server, combined, "atomic", "a conditional UPDATE and a unique key, together", safeFor("each check is part of its write")),
		onSQL[sqlsale.Optimistic](server, stock, "optimistic", "UPDATE where the version is as it was read", safeFor("a stale write changes nothing, and starts over")),
		onSQL[sqlsale.SkipLocked](server, stock, "skip-locked", "a row for each coupon, and SKIP LOCKED", safeFor("each claim locks a coupon of its own")).
			needing(Needs{MaxStock: 10_000}),
	)
}

func postgresEntries() []Entry {
	join := func(s Stores, sale scenarios.Sale) *sqlsale.Base { return sqlsale.OnPostgres(s.Postgres, sale) }
	return sqlEntries(scenarios.Postgres, join,
		safeFor("updating a row that changed since the snapshot fails"), safeFor("of two that write what the other read, one fails"))
}

func mysqlEntries() []Entry {
	join := func(s Stores, sale scenarios.Sale) *sqlsale.Base { return sqlsale.OnMySQL(s.MySQL, sale) }
	return sqlEntries(scenarios.MySQL, join,
		racyFor("it reads the snapshot, but updates the newest row"), safeFor("reads lock too, so of two writers one loses a deadlock"))
}

// expectation is what to expect of a strategy, and why.
type expectation struct {
	expect scenarios.Expect
	why    string
}

func safeFor(why string) expectation { return expectation{scenarios.Safe, why} }
func racyFor(why string) expectation { return expectation{scenarios.Racy, why} }

type sqlServer struct {
	backend scenarios.Backend
	join    func(Stores, scenarios.Sale) *sqlsale.Base
}

// onSQL makes the entry of a strategy type that embeds the SQL Base.
func onSQL[S interface {
	~struct{ *sqlsale.Base }
	scenarios.Strategy
}](on sqlServer, scenario scenarios.Scenario, name, does string, e expectation) Entry {
	return entry(scenario, on.backend, name, e.expect, does, e.why, func(s Stores, sale scenarios.Sale) S { return S{on.join(s, sale)} })
}
