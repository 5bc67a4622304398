package catalogue

import (
	"cmp"
	"slices"

	"seckill/scenarios"
	"seckill/scenarios/dualsale"
	"seckill/scenarios/mongosale"
	"seckill/scenarios/redissale"
)

// All returns the strategies, by scenario and then by backend.
func All() []Entry {
	const (
		perUser, stock, combined = scenarios.PerUser, scenarios.Stock, scenarios.Combined
		safe, racy               = scenarios.Safe, scenarios.Racy

		lostReply, crash, restart = scenarios.LostReply, scenarios.Crash, scenarios.Restart
		firstAnswer               = "a resent claim gets its first answer"
	)
	every := scenarios.Faults()
	entries := []Entry{
		onRedis[redissale.PerUserNaive](perUser, "naive", racy, "EXISTS, then SET", "two clicks both find no key before either sets it"),
		onRedis[redissale.PerUserAtomic](perUser, "atomic", safe, "SET NX with a TTL", "the check and the write are one command"),
		onMongo[mongosale.PerUserNaive](perUser, "naive", racy, "find, then insert", "two clicks both find no grant before either inserts"),
		onMongo[mongosale.PerUserUpsertNoIndex](perUser, "upsert-no-index", racy, "upsert with $setOnInsert, no unique index", "two upserts can both match nothing and both insert").inOneCommand(),
		onMongo[mongosale.PerUserAtomic](perUser, "atomic", safe, "upsert with $setOnInsert, on a unique index", "the index lets only one upsert insert"),
		onMongo[mongosale.PerUserIdempotent](perUser, "idempotent", safe, "upsert on a unique index, naming the claim", firstAnswer).surviving(every...),

		onRedis[redissale.StockNaive](stock, "naive", racy, "GET, then SET", "claims that read one count all write the same next one"),
		onRedis[redissale.StockCheckThenIncr](stock, "check-then-incr", racy, "GET, then INCR", "no update is lost, but the check is stale"),
		onRedis[redissale.StockAtomic](stock, "atomic", safe, "INCR and compare; the counter runs past the stock", "every claim gets a different number"),
		onRedis[redissale.StockCapped](stock, "capped", safe, "a Lua script that stops at the stock", "nothing else runs while a script does"),
		onRedis[redissale.Watch](stock, "watch", safe, "WATCH, GET, MULTI/EXEC, with retries", "EXEC does nothing if the counter has changed").needing(Needs{Dedicated: true}),
		onRedis[redissale.Lock](stock, "lock", safe, "GET and INCR under a SET NX lock, with retries", "one claim at a time, while none outlives the lock").needing(Needs{Lock: true}).surviving(lostReply, crash, restart),
		onMongo[mongosale.Naive](stock, "naive", racy, "find, then $set", "claims that read one count all write the same next one"),
		onMongo[mongosale.StockUpsertNoIndex](stock, "upsert-no-index", racy, "upsert with $inc; no index, no counter beforehand", "the first claims can each create their own counter").inOneCommand(),
		onMongo[mongosale.StockAtomic](stock, "atomic", safe, "$inc upsert on a unique index; runs past the stock", "one counter gives every claim a different number"),
		onMongo[mongosale.StockCapped](stock, "capped", safe, "$inc where the counter is below the stock", "the check is the filter of the write"),
		onMongo[mongosale.Transaction](stock, "transaction", safe, "naive in a transaction; needs a replica set", "of two that read one count, one must start over").needing(Needs{ReplicaSet: true}),
		onMongo[mongosale.Idempotent](stock, "idempotent", safe, "one conditional write that records the claim", firstAnswer).needing(Needs{MaxStock: 100_000}).surviving(every...),

		onRedis[redissale.CombinedNaive](combined, "naive", racy, "EXISTS and GET, then two SETs", "both checks are stale by the time it writes"),
		onRedis[redissale.CombinedCompensate](combined, "compensate", racy, "INCR, SET NX, and DECR if either says no", "repeat clicks hold stock while others hear sold out").shownBy(2, "A", "A", "B"),
		onRedis[redissale.CombinedAtomic](combined, "atomic", safe, "one Lua script for both checks and both writes", "nothing else runs while a script does"),
		onRedis[redissale.Watch](combined, "watch", safe, "WATCH, both reads, MULTI/EXEC, with retries", "EXEC does nothing if any grant came in between").needing(Needs{Dedicated: true}),
		onRedis[redissale.Lock](combined, "lock", safe, "reads and writes under a SET NX lock, with retries", "one claim at a time, while none outlives the lock").needing(Needs{Lock: true}).surviving(lostReply, crash, restart),
		onMongo[mongosale.Naive](combined, "naive", racy, "two finds, then $set and insert", "both checks are stale by the time it writes"),
		onMongo[mongosale.CombinedCompensate](combined, "compensate", racy, "$inc, upsert, and $inc back if either says no", "repeat clicks hold stock while others hear sold out").shownBy(2, "A", "A", "B"),
		onMongo[mongosale.CombinedAtomic](combined, "atomic", safe, "one conditional write to one document", "both checks are the filter of the write").needing(Needs{MaxStock: 100_000}),
		onMongo[mongosale.Transaction](combined, "transaction", safe, "naive in a transaction; needs a replica set", "of two that read one count, one must start over").needing(Needs{ReplicaSet: true}),
		onMongo[mongosale.Idempotent](combined, "idempotent", safe, "one conditional write that records the claim", firstAnswer).needing(Needs{MaxStock: 100_000}).surviving(every...),
	}
	for _, scenario := range scenarios.All() {
		entries = append(entries,
			onRedis[redissale.Idempotent](scenario, "idempotent", safe, "one Lua script that keeps grants by their claim", firstAnswer).surviving(every...),
			onBoth[dualsale.GateThenIssue](scenario, "gate-then-issue", "a Lua gate, then the record in MongoDB", "the gate is atomic, and nothing dies before the record").surviving(scenarios.Pause),
			onBoth[dualsale.WriteBehind](scenario, "write-behind", "Lua and a stream; a consumer writes to MongoDB", "a grant stays in the stream until it is recorded").surviving(every...),
			onKafka(scenario, "queue", "a topic of claims, and one consumer that decides", "claims are decided one at a time, in order").surviving(lostReply, crash, scenarios.Pause, scenarios.Retries),
		)
	}
	entries = slices.Concat(entries, postgresEntries(), mysqlEntries())
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(
			slices.Index(scenarios.All(), a.Scenario)-slices.Index(scenarios.All(), b.Scenario),
			slices.Index(scenarios.Backends(), a.Backend)-slices.Index(scenarios.Backends(), b.Backend),
		)
	})
	return entries
}

// Find returns a built-in strategy, and whether there is one of that name.
func Find(scenario scenarios.Scenario, on scenarios.Backend, name string) (Entry, bool) {
	for _, e := range All() {
		if e.Scenario == scenario && e.Backend == on && e.Name == name {
			return e, true
		}
	}
	return Entry{}, false
}
