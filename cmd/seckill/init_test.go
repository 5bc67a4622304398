//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"seckill/internal/testenv"
)

// received runs a bash script against a new server at $HOST, and returns the requests that came.
func received(t *testing.T, script, stdin string) []string {
	t.Helper()
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Header.Del("User-Agent")
		r.Header.Del("Content-Length")
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, fmt.Sprintf("%s %s %q %q\n", r.Method, r.RequestURI, r.Header, body))
	}))
	shell := exec.Command("bash", "-ec", script)
	shell.Dir = t.TempDir()
	shell.Env = append(shell.Environ(), "HOST="+server.Listener.Addr().String(), "no_proxy=*")
	shell.Stdin = strings.NewReader(stdin)
	printed, err := shell.CombinedOutput()
	server.Close()
	if err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return requests
}

func TestInitsConfigSendsWhatCurlDoes(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "bash", "curl")
	const commands = `
curl "http://$HOST"'/a?ids\[\]=1&q=$\{x\}' -H 'X-Empty;' -H 'Accept:' -H 'A: 1' -H 'A: #2: "b"' -b 'a=1; b=2'
curl "$HOST/b" -XPUT -u 'me@x:p w' --data-raw $'@it\'s\t${x} $${y} \\ é\r\n#\041'
curl -G "$HOST/c?a" -d b=1 --data-urlencode 'c=d&e'
curl "$HOST/d" -d '{"password":"p w"}'
curl "$HOST/e" -d ''
curl -I "$HOST/f"
curl "$HOST/g" -u 'me:p w' -b 'a=1; b=2' --json '{"a":
  "null"}'
`
	want := received(t, commands, "")
	got := received(t, `seckill init --from-curl=- > c.yaml
		SERVICE_COOKIE='a=1; b=2' SERVICE_PASSWORD='p w' seckill probe --config c.yaml --stock=5`, commands)
	if len(want) != 7 || !slices.Equal(got, slices.Concat(want, want)) {
		t.Errorf("curl sent\n%s\nand seckill, in two clicks,\n%s", want, got)
	}
}

func TestTheStarterRunsOnceFilledIn(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "bash")
	got := received(t, `seckill init | sed "s/^# stock/stock/; s/localhost:8080/$HOST/" > c.yaml
		seckill probe --config c.yaml || [ $? = 3 ]`, "") // this server grants both clicks
	if len(got) != 2 || !strings.HasPrefix(got[0], "POST /claim?user=") {
		t.Errorf("got %s", got)
	}
}
