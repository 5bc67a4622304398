//go:build unix

package main

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"seckill/internal/testenv"
)

// writeCertificate writes NAME.pem and NAME.key, and returns the certificate.
func writeCertificate(t *testing.T, name string) *x509.Certificate {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(nil)
	must(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(err)
	must(os.WriteFile(name+".pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	must(os.WriteFile(name+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	cert, err := x509.ParseCertificate(der)
	must(err)
	return cert
}

// A gift card that wants a client certificate and a signature, and pays what it can.
func TestASignedWebhookWithACertificate(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "bash")
	const key = "opensesame"
	var mu sync.Mutex
	spent := map[string]int{}
	card := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte(key))
		_, _ = fmt.Fprintf(mac, "%s.%s", r.Header.Get("X-Time"), body)
		sent, _ := strconv.ParseInt(r.Header.Get("X-Time"), 10, 64)
		if r.Header.Get("X-Signature") != fmt.Sprintf("%x", mac.Sum(nil)) || time.Since(time.Unix(sent, 0)).Abs() > time.Minute {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}

		time.Sleep(time.Millisecond) // a round trip to its store
		mu.Lock()
		defer mu.Unlock()
		paid := min(10, 105-spent[r.URL.Path])
		spent[r.URL.Path] += paid
		_, _ = fmt.Fprintf(w, `{"paid": %d, "debug": %q}`, paid, key)
	}))
	dir := t.TempDir()
	writeCertificate(t, filepath.Join(dir, "other"))
	card.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	card.TLS.ClientCAs.AddCert(writeCertificate(t, filepath.Join(dir, "me")))
	card.Config.ErrorLog = log.New(io.Discard, "", 0)
	card.StartTLS()
	defer card.Close()

	const prepare = `cat me.pem me.key > both.pem
echo "curl -k --cert me.pem --key me.key $CARD/{{sale}} --json '{\"amount\": {{quantity}}}'" \
  "-H 'X-Time: {{now}}' -H 'X-Signature: {{signature}}'" | seckill init --from-curl=- > c.yaml
echo 'sign: {key: "${KEY}", text: "{{now}}.{{body}}"}' >> c.yaml
grep -v '^cert\|^key' c.yaml > bare.yaml
seckill run --stock=105 --quantity=10 --granted-units=json.paid --c=8 --n=80 --rounds=1 `
	for _, tc := range []struct {
		flags string
		exit  int
		says  string
	}{
		{"--config=c.yaml", 0, "105 units"},
		{"--config=c.yaml --workers=2 --rendezvous=" + testenv.Redis(t).URL, 0, "105 units"},
		{"--config=bare.yaml --cert=both.pem", 0, "105 units"},
		{"--config=bare.yaml", 3, "--cert and --key"},
		{"--config=c.yaml --key=other.key", 2, "does not match"},
	} {
		shell := exec.Command("bash", "-ec", prepare+tc.flags)
		shell.Dir, shell.Env = dir, append(shell.Environ(), "CARD="+card.URL, "KEY="+key)
		printed, _ := shell.CombinedOutput()
		said := strings.Join(strings.Fields(string(printed)), " ")
		if shell.ProcessState.ExitCode() != tc.exit || !strings.Contains(said, tc.says) || strings.Contains(said, key) {
			t.Errorf("%s: want exit %d with %q and no key, got %v and %s", tc.flags, tc.exit, tc.says, shell.ProcessState, printed)
		}
	}
}
