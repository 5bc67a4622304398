package app_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seckill/internal/testenv"
)

func TestASentinelIsNamedWithItsMaster(t *testing.T) {
	t.Parallel()
	master, port := testenv.Redis(t), testenv.FreePort(t)
	file := filepath.Join(t.TempDir(), "sentinel.conf")
	monitor := "sentinel monitor shop " + strings.Replace(master.Addr, ":", " ", 1) + " 1\n"
	check(t, os.WriteFile(file, []byte("bind 127.0.0.1\nport "+port+"\n"+monitor), 0o600))
	sentinel := exec.CommandContext(t.Context(), "redis-server", file, "--sentinel")
	check(t, sentinel.Start())
	t.Cleanup(func() { _ = sentinel.Wait() })
	for range 1000 {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err == nil {
			check(t, conn.Close())
			break
		}
		time.Sleep(10 * time.Millisecond)
	}

	r := seckill(t, "--redis=redis://127.0.0.1:"+port)
	refused(t, r, "it is a Sentinel")
	refused(t, r, "shop is at "+master.Addr)
}
