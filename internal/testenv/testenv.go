// Package testenv gives tests real servers, started for that test alone.
package testenv

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"

	"seckill/internal/store/kafka"
	"seckill/internal/store/mongo"
	"seckill/internal/store/redis"
	"seckill/internal/store/sql"
	"seckill/internal/store/throwaway"
)

// Need skips the test if a program is not on PATH. In CI it fails instead, so
// that a green build always means real servers.
func Need(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		switch _, err := exec.LookPath(program); {
		case err == nil:
		case os.Getenv("CI") != "":
			tb.Fatalf("CI is set, and %s is not on PATH", program)
		default:
			tb.Skipf("%s is not on PATH", program)
		}
	}
}

// Redis starts redis-server with any extra arguments.
func Redis(tb testing.TB, extra ...string) *throwaway.Server {
	tb.Helper()
	Need(tb, "redis-server")
	return Keep(tb)(redis.Start(tb.Context(), extra...))
}

// Miniredis starts the embedded imitation of Redis.
func Miniredis(tb testing.TB) *throwaway.Server {
	tb.Helper()
	return Keep(tb)(redis.Embedded())
}

// Mongo starts a one-node replica set.
func Mongo(tb testing.TB) *throwaway.Server {
	tb.Helper()
	Need(tb, "mongod")
	return Keep(tb)(mongo.Start(tb.Context()))
}

// StandaloneMongo starts mongod with any extra arguments.
func StandaloneMongo(tb testing.TB, extra ...string) *throwaway.Server {
	tb.Helper()
	Need(tb, "mongod")
	return Keep(tb)(mongo.StartStandalone(tb.Context(), extra...))
}

// Postgres starts PostgreSQL, whose URL is of a superuser.
func Postgres(tb testing.TB) *throwaway.Server {
	tb.Helper()
	Need(tb, "postgres")
	return Keep(tb)(sql.StartPostgres(tb.Context()))
}

// MySQL starts MySQL, whose URL is of a user with every privilege.
func MySQL(tb testing.TB) *throwaway.Server {
	tb.Helper()
	Need(tb, "mysqld")
	return Keep(tb)(sql.StartMySQL(tb.Context()))
}

// Kafka returns the real brokers that SECKILL_TEST_KAFKA names, or else starts the kfake imitation.
func Kafka(tb testing.TB) string {
	tb.Helper()
	if brokers := os.Getenv("SECKILL_TEST_KAFKA"); brokers != "" {
		return brokers
	}
	tb.Log("on kfake; SECKILL_TEST_KAFKA names a real broker")
	return Keep(tb)(kafka.Embedded()).Addr
}

// Keep takes the outcome of starting a server, and stops it after the test.
func Keep(tb testing.TB) func(*throwaway.Server, error) *throwaway.Server {
	tb.Helper()
	return func(server *throwaway.Server, err error) *throwaway.Server {
		tb.Helper()
		must(tb, err)
		tb.Cleanup(server.Stop)
		return server
	}
}

// The system hands out higher ports than these, so no server of another test takes one before its program has bound it.
const firstPort, ports = 16_000, 16_000

var portsGiven atomic.Int64

// FreePort returns a port on loopback where nothing listens, for a program that must be told its port.
func FreePort(tb testing.TB) string {
	tb.Helper()
	ownStart := int64(os.Getpid()) * 499 // far from that of another package's tests
	for range ports {
		port := strconv.FormatInt(firstPort+(ownStart+portsGiven.Add(1))%ports, 10)
		// A listener would not do: a child that another test is starting could keep it open for a moment.
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err != nil {
			return port
		}
		must(tb, conn.Close())
	}
	tb.Fatal("no port is free")
	return ""
}
