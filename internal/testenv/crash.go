package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// CrashShop is the service of internal/app/testdata/crash, with a stock of 100.
type CrashShop struct {
	Address, Ledger string
	// Flags have seckill start it, sell there and restart it.
	Flags []string
}

// NewCrashShop takes one of the ways that its file lists.
func NewCrashShop(tb testing.TB, way string) CrashShop {
	tb.Helper()
	Need(tb, "node")
	_, thisFile, _, _ := runtime.Caller(0)
	script := filepath.Join(filepath.Dir(thisFile), "..", "app", "testdata", "crash", "shop.js")
	port, ledger := FreePort(tb), filepath.Join(tb.TempDir(), "ledger")
	must(tb, os.WriteFile(ledger, nil, 0o600))

	return CrashShop{Address: "127.0.0.1:" + port, Ledger: ledger, Flags: []string{
		"--url=http://127.0.0.1:" + port + "/{{user}}", "--stock=100", "--fault=restart",
		fmt.Sprintf("--start=WAY=%s LEDGER='%s' PORT=%s STOCK=100 node '%s'", way, ledger, port, script),
	}}
}
