package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// NodeService returns a folder in which `node server.js` runs the service of internal/app/testdata/node.
// That file lists its settings.
func NodeService(tb testing.TB) (dir string) {
	tb.Helper()
	return nodeFolder(tb, "node")
}

// ExpressService is the same for internal/app/testdata/express.
func ExpressService(tb testing.TB) (dir string) {
	tb.Helper()
	return nodeFolder(tb, "express")
}

func nodeFolder(tb testing.TB, name string) (dir string) {
	tb.Helper()
	Need(tb, "node", "npm")
	_, thisFile, _, _ := runtime.Caller(0)
	source := filepath.Join(filepath.Dir(thisFile), "..", "app", "testdata", name)

	scripts, err := filepath.Glob(filepath.Join(source, "*.js"))
	must(tb, err)
	dir = tb.TempDir()
	for _, script := range scripts {
		copyInto(tb, dir, script)
	}
	must(tb, os.Symlink(nodeModules(tb, source), filepath.Join(dir, "node_modules")))
	return dir
}

// nodeModules returns the packages of the source's lockfile. It keeps them in the user's cache.
func nodeModules(tb testing.TB, source string) string {
	tb.Helper()
	lockfile, err := os.ReadFile(filepath.Join(source, "package-lock.json"))
	must(tb, err)
	cache, err := os.UserCacheDir()
	must(tb, err)
	cache = filepath.Join(cache, "seckill-test")
	installed := filepath.Join(cache, fmt.Sprintf("node-%.8x", sha256.Sum256(lockfile)))
	modules := filepath.Join(installed, "node_modules")
	if _, err := os.Stat(modules); err == nil {
		return modules
	}

	// Other tests may be installing too, so the folder gets its name only when it is whole.
	must(tb, os.MkdirAll(cache, 0o700))
	draft, err := os.MkdirTemp(cache, "draft-")
	must(tb, err)
	defer func() { _ = os.RemoveAll(draft) }()
	for _, name := range []string{"package.json", "package-lock.json", ".npmrc"} {
		copyInto(tb, draft, filepath.Join(source, name))
	}
	install := exec.CommandContext(tb.Context(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	install.Dir = draft
	printed, err := install.CombinedOutput()
	if err != nil {
		tb.Fatalf("npm ci: %v\n%s", err, printed)
	}
	renameErr := os.Rename(draft, installed) // it fails if another test was first
	if _, err := os.Stat(modules); err != nil {
		tb.Fatalf("keeping the Node packages: %v", renameErr)
	}
	return modules
}

func copyInto(tb testing.TB, dir, file string) {
	tb.Helper()
	content, err := os.ReadFile(file)
	must(tb, err)
	must(tb, os.WriteFile(filepath.Join(dir, filepath.Base(file)), content, 0o600))
}
