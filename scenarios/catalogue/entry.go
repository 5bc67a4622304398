// Package catalogue lists the built-in strategies and joins them to a sale.
package catalogue

import (
	"context"
	"fmt"
	"reflect"

	"seckill/scenarios"
	"seckill/scenarios/dualsale"
	"seckill/scenarios/kafkasale"
	"seckill/scenarios/mongosale"
	"seckill/scenarios/redissale"
)

// Entry describes one strategy.
type Entry struct {
	Scenario scenarios.Scenario `json:"scenario"`
	Backend  scenarios.Backend  `json:"backend"`
	Name     string             `json:"strategy"`
	Expect   scenarios.Expect   `json:"expect"`
	Does     string             `json:"does"`
	Why      string             `json:"why"` // why it is safe or racy

	// Survives is the faults under which it is still meant to be safe. A restart
	// of Redis counts only if Redis saves each write before it replies.
	Survives []scenarios.Fault `json:"survives"`

	// UndoneBy is the fault that Under found a safe strategy racy for.
	UndoneBy scenarios.Fault `json:"-"`

	Needs  Needs  `json:"-"`
	Lesson Lesson `json:"-"`

	// Join binds the strategy to a sale. It does no I/O.
	Join func(Clients, scenarios.Sale) scenarios.Strategy `json:"-"`
	// Listen, unless it is nil, must run beside the claims of what Join returned. It ends with ctx.
	Listen func(ctx context.Context, joined scenarios.Strategy) error `json:"-"`
}

// Needs is what a strategy requires beyond a plain server.
type Needs struct {
	Dedicated  bool  // a Redis connection for each claim in flight
	ReplicaSet bool  // MongoDB transactions
	Mongo      bool  // MongoDB too, for the records of what Redis grants
	Consumer   bool  // it is a scenarios.Background
	Lock       bool  // a lock that lasts for the sale's LockTTL
	MaxStock   int64 // 0 for no limit of its own
}

// Lesson is what `seckill explain` needs to know of a strategy.
type Lesson struct {
	GoType string // as in "redissale.Lock"

	// Claimants and Stock are the smallest sale that shows its flaw, or that could show one.
	Claimants []string
	Stock     int64

	// Inside is true if its race is inside one server command.
	Inside bool
}

// Uses returns the strategy's backends, the one that decides first.
func (e Entry) Uses() []scenarios.Backend {
	if e.Needs.Mongo {
		return []scenarios.Backend{e.Backend, scenarios.Mongo}
	}
	return []scenarios.Backend{e.Backend}
}

// Explain returns the command that shows the strategy's orderings.
func (e Entry) Explain() string {
	return fmt.Sprintf("seckill explain --scenario=%s --strategy=%s --backend=%s", e.Scenario, e.Name, e.Backend)
}

// onRedis makes the entry of a strategy type that embeds the Redis Base.
func onRedis[S interface {
	~struct{ *redissale.Base }
	scenarios.Strategy
}](scenario scenarios.Scenario, name string, expect scenarios.Expect, does, why string) Entry {
	return entry(scenario, scenarios.Redis, name, expect, does, why, func(s Stores, sale scenarios.Sale) S { return S{redissale.Join(s.Redis, sale)} })
}

// onMongo makes the entry of a strategy type that embeds the MongoDB Base.
func onMongo[S interface {
	~struct{ *mongosale.Base }
	scenarios.Strategy
}](scenario scenarios.Scenario, name string, expect scenarios.Expect, does, why string) Entry {
	return entry(scenario, scenarios.Mongo, name, expect, does, why, func(s Stores, sale scenarios.Sale) S { return S{mongosale.Join(s.Mongo, sale)} })
}

// onBoth makes the entry of a safe strategy that decides in Redis and keeps its records in MongoDB.
func onBoth[S interface {
	~struct{ *dualsale.Base }
	scenarios.Strategy
}](scenario scenarios.Scenario, name, does, why string) Entry {
	join := func(s Stores, sale scenarios.Sale) S { return S{dualsale.Join(s.Redis, s.Mongo, sale)} }
	e := entry(scenario, scenarios.Redis, name, scenarios.Safe, does, why, join)
	e.Needs.Mongo = true
	return e
}

// onKafka makes the entry of the queue.
func onKafka(scenario scenarios.Scenario, name, does, why string) Entry {
	join := func(s Stores, sale scenarios.Sale) kafkasale.Queue {
		return kafkasale.Queue{Base: kafkasale.Join(s.Kafka, sale)}
	}
	e := entry(scenario, scenarios.Kafka, name, scenarios.Safe, does, why, join)
	e.Listen = func(ctx context.Context, joined scenarios.Strategy) error {
		return joined.(kafkasale.Queue).Listen(ctx)
	}
	return e
}

func entry[S scenarios.Strategy](scenario scenarios.Scenario, on scenarios.Backend, name string, expect scenarios.Expect, does, why string, join func(Stores, scenarios.Sale) S) Entry {
	return Entry{
		Scenario: scenario, Backend: on, Name: name, Expect: expect, Does: does, Why: why, Survives: usuallySurvived(expect),
		Needs: Needs{Consumer: reflect.TypeFor[S]().Implements(reflect.TypeFor[scenarios.Background]())}, Lesson: lessonOf[S](scenario),
		Join: func(clients Clients, sale scenarios.Sale) scenarios.Strategy { return join(StoresOf(clients), sale) },
	}
}

func lessonOf[S scenarios.Strategy](scenario scenarios.Scenario) Lesson {
	l := Lesson{GoType: reflect.TypeFor[S]().String(), Claimants: []string{"A", "B"}, Stock: 1}
	if scenario == scenarios.PerUser {
		l.Claimants = []string{"A", "A"}
	}
	return l
}

func (e Entry) shownBy(stock int64, claimants ...string) Entry {
	e.Lesson.Stock, e.Lesson.Claimants = stock, claimants
	return e
}

func (e Entry) inOneCommand() Entry {
	e.Lesson.Inside = true
	return e
}

func (e Entry) needing(needs Needs) Entry {
	e.Needs = needs
	return e
}
