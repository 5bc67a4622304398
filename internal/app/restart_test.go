package app_test

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

func TestRestartingAService(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		way, scenario, audit string
		breaks               scenarios.Rule
	}{
		{"before", "combined", "cat", ""},
		{"before", "combined", "wc -l <", ""},
		{"before", "stock", "", ""},
		{"never", "stock", "", scenarios.Oversells},
		{"forgets-winners", "combined", "cat", scenarios.DoubleGrants},
		{"after", "stock", "", scenarios.Oversells},
	} {
		t.Run(fmt.Sprint(tc.way, " ", tc.scenario, " ", tc.audit), func(t *testing.T) {
			t.Parallel()
			shop := testenv.NewCrashShop(t, tc.way)
			if tc.audit != "" {
				shop.Flags = append(shop.Flags, "--audit="+tc.audit+" "+shop.Ledger)
			}
			res := only(t, seckill(t, "--c=32 --n=800 --scenario="+tc.scenario, shop.Flags...))

			_, broke := res.Witnesses[tc.breaks]
			if res.Rounds[0].Restart == nil || !broke && (tc.breaks != "" || res.Status != scenarios.Held) {
				t.Errorf("%s (%s), with %v", res.Status, res.Reason, res.Witnesses)
			}
			if res.Outcomes[scenarios.Failed] > 32 || res.Outcomes[scenarios.Unknown] > 32 {
				t.Errorf("claims did not wait for the service: %v", res.Outcomes)
			}
			if told := fmt.Sprint(res.Errors, res.Notes); strings.Contains(told, "connection") || broke && !strings.Contains(told, "only in memory") {
				t.Errorf("the restart is not named as the cause: %s", told)
			}
			if conn, err := net.Dial("tcp", shop.Address); err == nil {
				_ = conn.Close()
				t.Error("the service was left running")
			}
		})
	}
}

func TestAServiceThatOutlivesItsKillDoesNotHold(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "setsid")
	shop := testenv.NewCrashShop(t, "never")
	start := slices.IndexFunc(shop.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--start=") })
	shop.Flags[start] = strings.Replace(shop.Flags[start], " node ", " setsid node ", 1) + " & echo $! >" + shop.Ledger + ".pid"
	res := only(t, seckill(t, "--c=32 --n=800 --scenario=stock", shop.Flags...))

	written, err := os.ReadFile(shop.Ledger + ".pid")
	check(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
	check(t, err)
	daemon, err := os.FindProcess(pid)
	check(t, err)
	check(t, daemon.Signal(syscall.SIGKILL))
	if res.Status != scenarios.Inconclusive || !strings.Contains(res.Reason, "still listens") {
		t.Errorf("%s (%s)", res.Status, res.Reason)
	}
}
