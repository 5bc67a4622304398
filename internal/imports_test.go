// Package internal_test holds the packages to the layout in docs/development.md.
package internal_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers is lowest first. A package may import its own layer and those before it.
// A folder that is not listed is in its parent's layer.
var layers = [][]string{
	{"internal/sys", "internal/redact", "internal/percentile", "configs"},
	{"scenarios", "internal/retry"},
	{"internal/spec", "report"},
	{"internal/check", "internal/intercept", "internal/output", "internal/race/state"},
	{"internal/traffic", "scenarios/sqlsale"},
	{"internal/guess"},
	{"internal/judge", "internal/metrics"},
	{"internal/store"},
	{"internal/target"},
	{"internal/sale"},
	{"internal/advice", "internal/history", "internal/intercept/explore"},
	{"internal/results"},
	{"internal/engine"},
	{"internal/target/builtin", "internal/target/http", "internal/target/lua", "scenarios/catalogue"},
	{"internal/cli", "internal/lesson", "internal/probe", "internal/race", "internal/curl", "seckilltest"},
	{"internal/app", "internal/serve"},
	{"cmd", "examples", "internal/testenv", "internal/bench"},
}

func layerOf(pkg string) (layer int, known bool) {
	for folder := strings.TrimPrefix(pkg, "seckill/"); folder != "."; folder = path.Dir(folder) {
		for layer, folders := range layers {
			if slices.Contains(folders, folder) {
				return layer, true
			}
		}
	}
	return 0, false
}

// list returns a field of `go list`, Imports or Deps, for each of the module's packages.
func list(t *testing.T, field string) map[string][]string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")
	cmd.Dir = ".."
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &complaint)
	}

	listed := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		listed[words[0]] = words[1:]
	}
	return listed
}

func TestImportsPointOneWay(t *testing.T) {
	for pkg, imports := range list(t, "Imports") {
		if pkg == "seckill/internal" { // it is only this test
			continue
		}
		own, known := layerOf(pkg)
		if !known {
			t.Errorf("%s is in no layer; add it to layers", pkg)
			continue
		}
		for _, imported := range imports {
			theirs, _ := layerOf(imported)
			if strings.HasPrefix(imported, "seckill/") && theirs > own {
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			}
		}
	}
}

// The libraries are those that are allowed, so that a driver added later is refused too.
func TestTheCoreReachesNoDriverAndNoFlagLibrary(t *testing.T) {
	libraries := []string{
		"github.com/HdrHistogram/", "github.com/dustin/go-humanize", "github.com/mitchellh/go-wordwrap",
		"github.com/tidwall/", "al.essio.dev/pkg/shellescape", "golang.org/x/",
	}
	deps := list(t, "Deps")
	for _, pkg := range []string{"internal/engine", "internal/sale", "internal/judge", "seckilltest"} {
		reached := deps["seckill/"+pkg]
		if len(reached) == 0 {
			t.Errorf("there is no package %s", pkg)
		}
		for _, dep := range reached {
			root, _, _ := strings.Cut(dep, "/")
			foreign := strings.Contains(root, ".")
			allowed := slices.ContainsFunc(libraries, func(lib string) bool { return strings.HasPrefix(dep, lib) })
			// seckilltest needs the package testing, which has flags of its own.
			if foreign && !allowed || dep == "database/sql" || dep == "flag" && pkg != "seckilltest" {
				t.Errorf("%s reaches %s", pkg, dep)
			}
		}
	}
}
