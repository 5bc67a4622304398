//go:build unix

package main

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"seckill/internal/testenv"
)

const databaseOnPage = "postgres://postgres@127.0.0.1:5432/postgres"

// reader does what a page says, in a folder with the examples. Only the ports and the
// database's password differ from the page, and what "go run" would build is built already.
type reader struct {
	*testing.T
	dir, port  string
	adapt      func(string) string
	stopServer func()

	exports    string // each block has a shell of its own
	printed    string // by the last block
	transcript strings.Builder
	codes      []int
}

func newReader(t *testing.T, page string) *reader {
	t.Helper()
	r := &reader{T: t, dir: t.TempDir(), port: testenv.FreePort(t), stopServer: func() {}}
	t.Cleanup(func() { r.stopServer() })

	changes := []string{
		"go run ./cmd/seckill", "seckill",
		"go run ./examples/shop", testenv.BuildExampleShop(t).Binary + " -port=" + r.port,
		"seckill serve", "seckill serve --port=" + r.port,
		":8080", ":" + r.port,
	}
	if strings.Contains(page, databaseOnPage) {
		database, proxyPort := testenv.Postgres(t), testenv.FreePort(t)
		proxied := strings.Replace(database.URL, database.Addr, "127.0.0.1:"+proxyPort, 1)
		changes = append(changes, databaseOnPage, database.URL, strings.Replace(databaseOnPage, "5432", "15432", 1), proxied, "15432", proxyPort)
	}
	r.adapt = strings.NewReplacer(changes...).Replace

	must(t, os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS("../../examples")))
	configs, err := filepath.Glob(filepath.Join(r.dir, "examples/shop/*.yaml"))
	must(t, err)
	for _, path := range configs {
		must(t, os.WriteFile(path, []byte(r.adapt(readPage(t, path))), 0o600))
	}
	return r
}

func (r *reader) follow(page string) {
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		switch language, text := block[1], block[2]; language {
		case "sh":
			r.do(text)
		case "diff":
			r.edit(r.adapt(text))
		case "text":
			r.expect(text)
		}
	}
}

// do stops the server in the other terminal if a script needs its port.
func (r *reader) do(script string) {
	isServer := strings.HasPrefix(script, "seckill serve") || strings.HasPrefix(script, "go run ./examples/shop")
	if isServer || strings.Contains(script, "--start") {
		r.stopServer()
	}
	if isServer {
		r.serve(r.adapt(script))
	} else {
		r.run(r.adapt(script))
	}
}

func (r *reader) serve(command string) {
	ctx, cancel := context.WithCancel(r.Context())
	server := exec.CommandContext(ctx, "sh", "-c", "exec "+command)
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	must(r.T, server.Start())
	r.stopServer = func() {
		cancel()
		_ = server.Wait() // it ends by the signal
	}

	eventually(r.T, command+" listens", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+r.port)
		if err == nil {
			must(r.T, conn.Close())
		}
		return err == nil
	})
}

func (r *reader) run(script string) {
	shell := exec.CommandContext(r.Context(), "sh", "-ec", r.exports+script)
	shell.Dir = r.dir
	printed, _ := shell.CombinedOutput() // the exit code is checked at the end
	r.printed = string(printed)
	r.transcript.WriteString("\n$ " + script + "\n" + r.printed)
	r.codes = append(r.codes, shell.ProcessState.ExitCode())
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, "export ") {
			r.exports += line
		}
	}
}

var commentOrGap = regexp.MustCompile(`(?m)^(#.*)?\n`)

// edit requires the diff's old side to be the whole config, but for its comments.
func (r *reader) edit(diff string) {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	path := filepath.Join(r.dir, "shop.yaml")
	config := readPage(r.T, path)
	if commentOrGap.ReplaceAllString(config, "") != before.String() {
		r.Fatalf("the page's diff does not start from what init printed:\n%s", config)
	}
	if finished := readPage(r.T, filepath.Join(r.dir, "examples/shop/checkout.yaml")); finished != after.String() {
		r.Errorf("the page's diff does not end in examples/shop/checkout.yaml, but in:\n%s", &after)
	}
	must(r.T, os.WriteFile(path, []byte(after.String()), 0o600))
}

// expect looks for each line in what was printed. A … stands for lines that are left out.
func (r *reader) expect(shown string) {
	for line := range strings.Lines(shown) {
		if line != "…\n" && !strings.Contains(r.printed, line) {
			r.Fatalf("the page shows %q, which is not in:\n%s", line, r.printed)
		}
	}
}

func (r *reader) requireCodes(want []int) {
	if !slices.Equal(r.codes, want) {
		r.Errorf("the exit codes are %v, want %v:\n%s", r.codes, want, &r.transcript)
	}
}
