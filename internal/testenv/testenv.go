// Package testenv gives tests real servers, started for that test alone.
package testenv

import (
	"os"
	"os/exec"
	"testing"

	"seckill/internal/servers"
)

// Need skips the test if a program is not on PATH. In CI it fails instead, so
// that a green build always means real servers.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		switch _, err := exec.LookPath(program); {
		case err == nil:
		case os.Getenv("CI") != "":
			t.Fatalf("CI is set, and %s is not on PATH", program)
		default:
			t.Skipf("%s is not on PATH", program)
		}
	}
}

// Redis starts redis-server with any extra arguments.
func Redis(t testing.TB, extra ...string) *servers.Server {
	t.Helper()
	Need(t, "redis-server")
	return Keep(t)(servers.Redis(t.Context(), extra...))
}

// Mongo starts a one-node replica set.
func Mongo(t testing.TB) *servers.Server {
	t.Helper()
	Need(t, "mongod")
	return Keep(t)(servers.Mongo(t.Context()))
}

// StandaloneMongo starts mongod with any extra arguments.
func StandaloneMongo(t testing.TB, extra ...string) *servers.Server {
	t.Helper()
	Need(t, "mongod")
	return Keep(t)(servers.StandaloneMongo(t.Context(), extra...))
}

// Keep takes the outcome of starting a server, and stops it after the test.
func Keep(t testing.TB) func(*servers.Server, error) *servers.Server {
	return func(server *servers.Server, err error) *servers.Server {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(server.Stop)
		return server
	}
}
