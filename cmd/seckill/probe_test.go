package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

func probed(t *testing.T, wantCode int, args []string, words ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "seckill", append([]string{"probe"}, args...)...)
	printed, _ := cmd.CombinedOutput()
	for _, word := range words {
		if !strings.Contains(string(printed), word) || cmd.ProcessState.ExitCode() != wantCode {
			t.Fatalf("want exit %d and %q, got %v:\n%s", wantCode, word, cmd.ProcessState, printed)
		}
	}
	return string(printed)
}

func TestProbeShowsAJourneyTwice(t *testing.T) {
	t.Parallel()
	shop := testenv.OpenCheckout(t)
	printed := probed(t, 0, []string{"--config", shop.Config(t)},
		"uses up real stock", "> POST /login", "< 303", "> POST /checkout?cart=***", "= granted", "= already_claimed")
	shop.Agrees(t, map[scenarios.Outcome]int64{scenarios.Granted: 1, scenarios.AlreadyClaimed: 1}, 1, printed)
}

func TestProbeSuggestsConditions(t *testing.T) {
	t.Parallel()
	var won atomic.Bool
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, map[bool]string{false: `{"code": 0}`, true: `{"code": 4009}`}[won.Swap(true)])
	}))
	defer shop.Close()
	probed(t, 3, []string{"--scenario=per-user", shop.URL + "/{{user}}"}, "--granted json.code=0 --refused json.code=4009")
}
