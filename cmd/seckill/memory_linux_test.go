package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func TestTooManyClientsForTheMemoryAreRefused(t *testing.T) {
	t.Parallel()
	binary := made(t) // the test's own may have the race detector, which cannot start under ulimit -v
	for args, want := range map[string]int{
		"run --c=1000000":                 2,
		"sweep --c=2,1000000":             2,
		"run --c=1000000 --n=1000":        0,
		"run --c=1000 --stock=1 --n=2000": 0,
	} {
		line := fmt.Sprintf("ulimit -v 6000000 && exec %s %s --scenario=stock --strategy=atomic", binary, args)
		cmd := exec.Command("sh", "-c", line+" --redis=embedded")
		said, _ := cmd.CombinedOutput()
		refused := strings.Contains(string(said), "1,000,000 clients need about 10 GB of memory")
		if cmd.ProcessState.ExitCode() != want || refused != (want == 2) {
			t.Errorf("%s: %v\n%s", args, cmd.ProcessState, said)
		}
	}
}
