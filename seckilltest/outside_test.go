package seckilltest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The example of docs/gotest.md becomes a module outside the checkout, with the replace line of that page.
func TestFromAnotherModule(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	module := t.TempDir()
	if err := os.WriteFile(filepath.Join(module, "shop_test.go"), []byte(documentedTests(t)), 0o600); err != nil {
		t.Fatal(err)
	}
	// With the checkout's requirements and checksums, go needs only what it has fetched to build this test.
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(module, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	goOffline := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = module
		cmd.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		return cmd.CombinedOutput()
	}
	out, err := goOffline("mod", "edit", "-module=shop", "-require=seckill@v0.0.0", "-replace=seckill="+checkout)
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	out, _ = goOffline("test", "-vet=off", "-count=1", "-v") // one of its tests must fail
	for _, want := range []string{"--- PASS: TestFixedSale", "--- FAIL: TestSale", "FAIL: Claim broke", "granted from a stock of 100"} {
		if !strings.Contains(string(out), want) {
			t.Fatalf("want %q in:\n%s", want, out)
		}
	}
}
