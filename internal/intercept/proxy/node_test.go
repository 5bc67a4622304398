package proxy

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"seckill/internal/testenv"
)

// startNode runs the Node service, and returns its URL.
func startNode(t *testing.T, db, way string) string {
	t.Helper()
	node := exec.CommandContext(t.Context(), "node", "server.js")
	node.Dir = testenv.NodeService(t)
	node.Env = append(os.Environ(), "PORT=0", "DB="+db, "WAY="+way)
	node.Stderr = os.Stderr
	stdout, err := node.StdoutPipe()
	must(t, err)
	must(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() })

	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(strings.TrimPrefix(greeting, "listening on"))
}

func call(t *testing.T, method, url string, wantStatus int) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	must(t, err)
	response, err := (&http.Client{Timeout: waitLimit}).Do(request)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != wantStatus {
		t.Fatalf("%s: %d %s; want %d", url, response.StatusCode, body, wantStatus)
	}
	return string(body)
}

// testNode sells two coupons through Node's driver. The second claim's commands must
// be those wanted, if any are given, and those of the first must have the same shapes.
func testNode(t *testing.T, server, db, way string, want ...string) {
	t.Helper()
	t.Run("Node's "+way, func(t *testing.T) {
		r := newRig(t, db)
		shop := startNode(t, strings.Replace(db, server, r.address, 1), way)
		call(t, http.MethodPost, shop+"/reset?stock=2", http.StatusOK)
		r.take()

		call(t, http.MethodPost, shop+"/claim?user=u1", http.StatusOK)
		first := r.take()
		call(t, http.MethodPost, shop+"/claim?user=u22", http.StatusOK)
		r.mu.Lock()
		second := slices.Clone(r.seen)
		r.mu.Unlock()
		if want != nil {
			r.expect(t, want...)
		}
		if got, want := dataShapes(second), dataShapes(first); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("the shapes of two claims are %q and %q", want, got)
		}

		call(t, http.MethodPost, shop+"/claim?user=u1", http.StatusConflict)
		call(t, http.MethodPost, shop+"/claim?user=u3", http.StatusGone)
		audit := call(t, http.MethodGet, shop+"/audit", http.StatusOK)
		if audit != `{"issued":2,"holders":["u1","u22"]}` {
			t.Errorf("the audit is %s", audit)
		}
		must(t, r.Err())
	})
}

// dataShapes leaves out what a driver sends only on a new connection.
func dataShapes(all []seen) (shapes []string) {
	for _, s := range all {
		if s.Kind != Begin && !strings.Contains(s.Shape, "version") && !strings.Contains(s.Shape, "pg_type") {
			shapes = append(shapes, s.Shape)
		}
	}
	return shapes
}
