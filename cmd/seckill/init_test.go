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
		r.Header.Del("Expect")
		if kind, boundary, isForm := strings.Cut(r.Header.Get("Content-Type"), "; boundary="); isForm {
			r.Header.Set("Content-Type", kind)
			body = []byte(strings.ReplaceAll(string(body), boundary, "BOUNDARY"))
		}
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

func TestInitCarriesFormsFilesAndEncodedSecrets(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "bash", "curl")
	const files = `printf 'a=1\r\n&b=2\n' > form.txt; printf '{\n"a": 1\n}\n' > a.json; printf '\x89\0{{a}}\r\n' > 'p q.png'; echo '<p>' > p.html
export NOTE='@form.txt;type=a/b "c" \ d&e'
`
	const commands = `
curl "$HOST/a" --data-urlencode 'password=a b&c' -d x=1 --data-urlencode "note=$NOTE" --data-urlencode '=é +'
curl -G "$HOST/b" --data-urlencode 'password=a b&c' --data-urlencode 'q=1 2'
curl "$HOST/c" --data-binary @form.txt
curl "$HOST/d" -d @form.txt
curl "$HOST/e" -d @a.json -H 'Content-Type: application/json'
curl "$HOST/f" --json @a.json
curl "$HOST/g" -T a.json
curl "$HOST/h/?a=1" -T 'p q.png' -H 'Content-Type: image/png'
curl "$HOST/i/j/../k/./l%2Fm" --url-query 'a=b c' --url-query '+d=e%20f' -r 0-9
curl "$HOST/j/../k" --path-as-is
curl "$HOST/k" -F 'a= b c ' -F 'b="x;\"y\""' -F 'c={"a":1};type=application/json;charset=utf-8' -F 'd"=' -F 'e=x;filename=x.html' -F 'f=x;filename=y'
curl "$HOST/l" -F 'a=@p q.png' -F 'b=@"form.txt";filename=z.pdf' -F c=@a.json -F 'd=<form.txt' -F 'e=<p.html' -F 'f=@a.json;type=a/b;filename="a;b"' -F g=@form.txt
curl "$HOST/m" -XPUT -F a=1 -H 'Content-Type: multipart/mixed'
curl "$HOST/n" --form-string "note=$NOTE" --form-string 'a=@b;c' -F 'password=a b&c' -H 'Content-Type: multipart/form-data'
`
	want := received(t, files+commands, "")
	got := received(t, files+`seckill init --from-curl=- > c.yaml
		if grep 'b&c\|b%26c' c.yaml; then exit 1; fi
		SERVICE_PASSWORD='a b&c' seckill probe --config c.yaml --stock=5`, commands)
	if len(want) != strings.Count(commands, "curl") || len(got) != 2*len(want) {
		t.Fatalf("curl sent %d requests, and seckill %d in two clicks", len(want), len(got))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("curl sent\n%sand seckill\n%s", want[i], got[i])
		}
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
