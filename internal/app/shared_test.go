package app_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"seckill/internal/store/mongo"
	"seckill/internal/store/throwaway"
	"seckill/internal/testenv"
)

// Its guard stops it when the tests end.
var startSharedMongo = sync.OnceValues(func() (*throwaway.Server, error) { return mongo.Start(context.Background()) })

var databasesGiven atomic.Int64

// mongoDatabase is a test's own, on a replica set that it shares with other tests and so cannot stop.
type mongoDatabase struct {
	*throwaway.Server
	name string
}

func sharedMongo(t *testing.T) mongoDatabase {
	t.Helper()
	testenv.Need(t, "mongod")
	server, err := startSharedMongo()
	check(t, err)
	name := fmt.Sprint("test", databasesGiven.Add(1))
	url := strings.Replace(server.URL, "/?", "/"+name+"?", 1)
	return mongoDatabase{&throwaway.Server{Addr: server.Addr, URL: url}, name}
}
