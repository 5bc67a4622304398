package catalogue

import (
	"database/sql"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"seckill/internal/store"
	"seckill/scenarios"
	"seckill/scenarios/kafkasale"
)

// Clients holds a client for each backend that a strategy uses.
//
// Entry.Join takes this and not Stores for the sake of the first build. The compiler spends
// about 4 s on each package that uses a type from which go-redis's client can be reached.
type Clients map[scenarios.Backend]store.Client

// Stores holds the same clients with their drivers' types. One that the strategy does not use is nil.
type Stores struct {
	Redis redis.UniversalClient
	Mongo *mongo.Database
	Kafka *kafkasale.Cluster

	Postgres, MySQL *sql.DB
}

// StoresOf gives each client its driver's type. As a method of Clients it would make go-redis reachable from Entry.
func StoresOf(clients Clients) (s Stores) {
	s.Redis, _ = clients[scenarios.Redis].Native.(redis.UniversalClient)
	s.Mongo, _ = clients[scenarios.Mongo].Native.(*mongo.Database)
	s.Kafka, _ = clients[scenarios.Kafka].Native.(*kafkasale.Cluster)
	s.Postgres, _ = clients[scenarios.Postgres].Native.(*sql.DB)
	s.MySQL, _ = clients[scenarios.MySQL].Native.(*sql.DB)
	return s
}
