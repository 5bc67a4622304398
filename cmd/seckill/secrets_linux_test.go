package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// disclosure is all that one command printed and saved.
type disclosure struct {
	*testing.T
	code int
	text string
}

// disclosedBy runs a shell line in a folder of its own. $CONFIG is the path of a file that holds config.
func disclosedBy(t *testing.T, line, config string) disclosure {
	t.Helper()
	dir, configPath := t.TempDir(), filepath.Join(t.TempDir(), "shop.yaml")
	if err := os.WriteFile(configPath, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CONFIG="+configPath)
	printed, _ := cmd.CombinedOutput()

	saved, _ := filepath.Glob(filepath.Join(dir, "*.*"))
	for _, path := range saved {
		content, _ := os.ReadFile(path)
		printed = append(printed, content...)
	}
	return disclosure{t, cmd.ProcessState.ExitCode(), string(printed)}
}

func (d disclosure) shows(code int, words ...string) disclosure {
	d.Helper()
	for _, word := range words {
		if d.code != code || !strings.Contains(d.text, word) {
			d.Fatalf("want exit %d and %q, got %d:\n%.3000s", code, word, d.code, d.text)
		}
	}
	return d
}

func (d disclosure) hides(words ...string) {
	d.Helper()
	for _, word := range words {
		if i := strings.Index(d.text, word); i >= 0 {
			d.Errorf("%q is shown in:\n%.400s", word, d.text[max(i-200, 0):])
		}
	}
}

// shopOfOne grants to the first claim that it admits. Every reply has the body, and that of /login has the cookies.
func shopOfOne(t *testing.T, admits func(*http.Request) bool, body string, cookies ...string) string {
	t.Helper()
	var sold atomic.Bool
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/login":
			w.Header()["Set-Cookie"] = cookies
		case admits != nil && !admits(r):
			w.WriteHeader(http.StatusUnauthorized)
		case sold.Swap(true):
			w.WriteHeader(http.StatusGone)
		}
		_, _ = fmt.Fprint(w, body)
	}))
	t.Cleanup(shop.Close)
	return shop.URL
}

const (
	saleOfOne = " --scenario=stock --stock=1 --claims=20 --c=4 "
	everyFile = " --history=h.jsonl --out=r.json --out=r.html --out=r.xml --out=r.md --out=r.csv "
)

func TestWhatAFailedCommandPrintsIsMasked(t *testing.T) {
	t.Parallel()
	const fails = `'echo "> Authorization: Bearer hushhush; $ADMIN_TOKEN 9f86d081884c7d659a2feaa0c55ad015: no table orders" >&2; exit 1'`
	for _, flag := range []string{"setup", "audit", "invariant"} {
		line := "ADMIN_TOKEN=quietly seckill run " + shopOfOne(t, nil, "") + saleOfOne + everyFile + "--" + flag + "=" + fails
		disclosedBy(t, line, "").shows(3, "Bearer ***; *** ***: no table orders").hides("hushhush", "quietly", "9f86d081")
	}
}

func TestKeysAndCardsInARequestAreNeverShown(t *testing.T) {
	t.Parallel()
	secrets := []string{"9f86d081884c7d659a2feaa0c55ad015", "Zx8Kq2mN4pL7vB1cD9", "4242424242424242", "7373", "8484"}
	request := func() string {
		return fmt.Sprintf(`'%s/hooks/%s/buy?code=%s' -d '{"sku": "console", "number": "%s", "cvc": "%s", "pin": %s}'`,
			shopOfOne(t, nil, "paid by "+secrets[2]+" at "+secrets[0]), secrets[0], secrets[1], secrets[2], secrets[3], secrets[4])
	}
	whole := []string{secrets[0], secrets[1], secrets[2], `"7373`, ": 8484}"} // four digits alone may be a port or a time

	disclosedBy(t, "seckill run "+request()+saleOfOne+everyFile, "").
		shows(0, `--url="$SECKILL_URL"`, "{SECKILL_DATA", "paid by *** at ***").hides(whole...)
	disclosedBy(t, "seckill probe "+request()+saleOfOne, "").
		shows(0, "/hooks/***/buy?code=***", `{"sku": "console", "number": "***", "cvc": "***", "pin": ***}`).hides(whole...)
	disclosedBy(t, `seckill init --from-curl="$CONFIG"`, "curl "+request()).
		shows(0, "/hooks/${SERVICE_KEY}/buy?code=${SERVICE_KEY_2}", `"console", "number": "${SERVICE_CARD_NUMBER}", "cvc": "${SERVICE_CVC}"`).hides(whole...)

	plain := shopOfOne(t, nil, "") + "/v2/flash-sale-2026/buy?code=SUMMER10"
	disclosedBy(t, "seckill run '"+plain+"' -d sku=console"+saleOfOne, "").shows(0, plain, "sku=console")
}

const loggingIn = `
login:
  - url: %[1]s/login
    capture: {plan: json.plan, cart: json.cart}
url: %[1]s/buy?plan={{plan}}&cart={{cart}}
`

const loggedIn = `{"plan": "gold", "cart": "c4rt9x7k2", "via": "web", "refresh_token": "hushhush", "echo": "s3ss10n-id"}`

func TestShortValuesStayAsEvidence(t *testing.T) {
	t.Parallel()
	config := fmt.Sprintf(loggingIn, shopOfOne(t, nil, loggedIn, "lang=web", "id=s3ss10n-id"))
	disclosedBy(t, `seckill run --config "$CONFIG" -H 'X-Client: web'`+saleOfOne+everyFile, config).
		shows(0, `{"plan": "gold", "cart": "***", "via": "web"`).hides("c4rt9x7k2", "hushhush", "s3ss10n")
}

func TestACookieGoesBackAsItCame(t *testing.T) {
	t.Parallel()
	cookies := []string{`a={"id":[1, 2]}`, `b="x\054y"`, "c=名前", "cart[0]=1", `d="quoted"`}
	asItCame := func(r *http.Request) bool { return r.Header.Get("Cookie") == strings.Join(cookies, "; ") }
	config := fmt.Sprintf(loggingIn, shopOfOne(t, asItCame, loggedIn, cookies...))
	disclosedBy(t, `seckill run --config "$CONFIG"`+saleOfOne, config).shows(0, "PASS")
}

func TestASecureCookieStaysOffPlainHTTP(t *testing.T) {
	t.Parallel()
	hasSession := func(r *http.Request) bool { return r.Header.Get("Cookie") == "sid=hushhush" }
	run := func(host, more string) disclosure {
		shop, _ := url.Parse(shopOfOne(t, hasSession, "", "sid=hushhush; Secure"))
		config := fmt.Sprintf("url: http://%[1]s:%[2]s/buy\nresolve: %[1]s:%[2]s:127.0.0.1\nlogin:\n  - url: http://%[1]s:%[2]s/login\n", host, shop.Port())
		return disclosedBy(t, `seckill run --config "$CONFIG"`+saleOfOne, config+more)
	}
	run("shop.test", "").shows(3, "a Secure cookie is not sent back", "401")
	run("shop.test", "    capture: {sid: cookie.sid}\ncookie: sid={{sid}}\n").shows(0, "PASS")
	run("localhost", "").shows(0, "PASS").hides("Secure cookie")
}

func TestMoreSessionsThanFitAreRefusedBeforehand(t *testing.T) {
	t.Parallel()
	config := fmt.Sprintf(loggingIn, shopOfOne(t, nil, loggedIn))
	disclosedBy(t, `seckill run --config "$CONFIG" --scenario=stock --stock=1 --claims=1000000000 --clicks=1`, config).
		shows(2, "the sessions of 1,000,000,000 users need about 1.0 TB")
}
