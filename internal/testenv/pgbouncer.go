package testenv

import (
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"

	"seckill/internal/store/throwaway"
)

// PgBouncer starts one in front of a server, with four connections that it hands out for a transaction at a time.
func PgBouncer(tb testing.TB, postgres *throwaway.Server) *throwaway.Server {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian's
	}
	Need(tb, program)
	behind, err := url.Parse(postgres.URL)
	must(tb, err)
	password, _ := behind.User.Password()

	port := FreePort(tb) // it takes one only from its file
	server := Keep(tb)(throwaway.Program{
		Name: program, Ready: "process up", Unprivileged: true,
		Files: map[string]string{"pgbouncer.ini": fmt.Sprintf("[databases]\npostgres = host=127.0.0.1 port=%s user=%s password=%s\n"+
			"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\n"+
			"pool_mode = transaction\ndefault_pool_size = 4\n", behind.Port(), behind.User.Username(), password, port)},
		Args: func(_, dir string) []string { return []string{filepath.Join(dir, "pgbouncer.ini")} },
	}.Start(tb.Context()))
	server.Addr = "127.0.0.1:" + port
	server.URL = "postgres://seckill@" + server.Addr + "/postgres?sslmode=disable"
	return server
}
