package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var makeBuild = sync.OnceValues(exec.Command("make", "-C", "../..", "build").CombinedOutput)

// made returns the binary that `make build` gives a user.
func made(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip(err)
	}
	if said, err := makeBuild(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	return filepath.Join("..", "..", "bin", "seckill")
}

func TestMakeGivesTheBinaryItsCommit(t *testing.T) {
	t.Parallel()
	commit, err := exec.Command("git", "describe", "--tags", "--always").Output()
	if err != nil {
		t.Skip("this is no git checkout:", err)
	}
	said, err := exec.Command(made(t), "--version").Output()
	if err != nil || !strings.Contains(string(said), strings.TrimSpace(string(commit))) {
		t.Errorf("%s (%v); want %s", said, err, commit)
	}
}
