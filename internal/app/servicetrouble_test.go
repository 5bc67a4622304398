package app_test

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestServiceThatNeverDecidesEndsTheRun(t *testing.T) {
	t.Parallel()
	silent := openShop(t, func(_ *shop, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	r := seckill(t, silent.flags()+" --n=1000000000 --timeout=200ms")
	if res := only(t, r); r.Verdict != report.Inconclusive || !r.Partial || !strings.Contains(res.Reason, "stopped answering") || res.Latency != nil {
		t.Errorf("%s: %s", r.Verdict, res.Reason)
	}
}

func TestRefusedConnectionIsFailed(t *testing.T) {
	t.Parallel()
	port := testenv.FreePort(t)
	r := seckill(t, "--scenario=stock --stock=5 --n=50 --url=127.0.0.1:"+port)
	if res := only(t, r); r.Verdict != report.Inconclusive || res.Outcomes[scenarios.Failed] != 50 {
		t.Errorf("%s with %v", r.Verdict, res.Outcomes)
	}
}

func TestHTTPS(t *testing.T) {
	t.Parallel()
	var claims atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { claims.Add(1) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	authority := write(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))

	flags := "--scenario=stock --stock=100 --c=4 --n=20 --url=" + server.URL
	if res := only(t, seckill(t, flags)); !strings.Contains(res.Reason, "--cacert") || claims.Load() > 0 {
		t.Errorf("an unknown authority: %q, after %d claims", res.Reason, claims.Load())
	}
	for _, trust := range []string{"--cacert=" + authority, "--insecure"} {
		if res := only(t, seckill(t, flags, trust)); res.Outcomes[scenarios.Granted] != 20 {
			t.Errorf("%s: %v, %s", trust, res.Outcomes, res.Reason)
		}
	}
}

func TestReportsKeepSecretsAndEscapesOut(t *testing.T) {
	t.Parallel()
	users := "name,token,email\n"
	for i := range 101 {
		users += fmt.Sprintf("hushname%c%c,hushtoken/%d+x,hush%d@example.com\n", 'a'+i/26, 'a'+i%26, i, i)
	}
	s := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
		s.locked(func() { s.record(r.FormValue("user"), scenarios.Granted) })
		cookie, _ := r.Cookie("id")
		token := strings.ReplaceAll(r.Header.Get("Authorization")[len("Bearer "):], "/", `\/`)
		_, _ = fmt.Fprintf(w, "\x1b[2J\u009b\u202e %s %s after hushnameaa: %s", cookie.Value, token, r.RequestURI)
	})
	r := seckill(t, s.flags()+"&t={{token}}&api_key=hushkey", s.audit()+" # hushword", "--users-file="+write(t, "users.csv", users),
		"-H", "Authorization: Bearer {{token}}", "-H", "Cookie: theme=dark; id=hushcookie")
	var out bytes.Buffer
	check(t, report.Text(&out, r, false))
	check(t, report.JSON(&out, r))
	if text := out.String(); strings.Contains(text, "hush") || strings.ContainsAny(text, "\x1b\u009b\u202e") || strings.Contains(text, `\u001b`) {
		t.Error(text)
	}
	res := only(t, r)
	if witness := res.Witnesses[scenarios.DoubleGrants]; !strings.HasPrefix(witness.User, "#") || count(res, scenarios.LostGrants) != 0 || len(res.Replies) == 0 {
		t.Errorf("witnesses %v, replies %v", res.Witnesses, res.Replies)
	}
}
