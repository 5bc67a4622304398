package app_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"seckill/report"
	"seckill/scenarios"
)

func asText(t *testing.T, r *report.Report) string {
	t.Helper()
	var text strings.Builder
	check(t, report.Text(&text, r, false))
	return strings.Join(strings.Fields(text.String()), " ")
}

// How each kind of reply is read is tested in target/http. This is what the report makes of it.
func TestRepliesThatCannotBeReadAreInconclusive(t *testing.T) {
	t.Parallel()
	for coding, cause := range map[string]string{"gzip": "is not the gzip", "identity": "declares no charset"} {
		s := openShop(t, func(_ *shop, w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			w.Header().Set("Content-Type", "text/plain")
			_, _ = io.WriteString(w, "\xd6\xd8\xb8\xb4")
		})
		s.tally[scenarios.Unknown] = 120
		r := seckill(t, s.flags()+" --n=120 --sold-out=body~已售罄")
		res := only(t, r)
		s.agrees(t, res)
		listed := strings.Contains(fmt.Sprint(res.Errors), cause)
		if r.Verdict != report.Inconclusive || !strings.Contains(res.Reason, cause) || !listed {
			t.Errorf("%s (%s) with %v", r.Verdict, res.Reason, res.Errors)
		}
	}
}

func encoded(charset, text string) string {
	encoding, _ := htmlindex.Get(charset)
	text, _ = encoding.NewEncoder().String(text)
	return text
}

func TestAWrongCharsetMattersOnlyToTextOutsideASCII(t *testing.T) {
	t.Parallel()
	words := map[scenarios.Outcome]string{scenarios.Granted: "succès", scenarios.AlreadyClaimed: "déjà", scenarios.SoldOut: "épuisé"}
	const byCode = " --sold-out=json.code=410 --already-claimed=json.code=409"
	for _, tc := range []struct{ sent, declared, flags, cause string }{
		{"utf-8", "ISO-8859-1", " --sold-out=body~épuisé --already-claimed=json.msg=déjà", "declares another charset"},
		{"utf-8", "ISO-8859-1", byCode, ""},
		{"latin1", "ISO-8859-1", " --sold-out=body~épuisé --already-claimed=json.msg=déjà", ""},
		{"latin1", "utf-8", byCode, ""},
	} {
		s := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
			outcome, _ := s.decide(r.FormValue("user"))
			w.Header().Set("Content-Type", "application/json; charset="+tc.declared)
			_, _ = io.WriteString(w, encoded(tc.sent, fmt.Sprintf(`{"code":%d,"msg":"%s"}`, shopStatus[outcome], words[outcome])))
		})
		res := only(t, seckill(t, s.flags()+" --n=120"+tc.flags))
		if (res.Status == scenarios.Held) != (tc.cause == "") || len(res.Witnesses) > 0 || !strings.Contains(res.Reason, tc.cause) {
			t.Errorf("%+v: %s (%s) with %v", tc, res.Status, res.Reason, res.Outcomes)
		}
	}
}

func TestRedirectsAreToldApartByTheirLocation(t *testing.T) {
	t.Parallel()
	redirecting := func(s *shop, w http.ResponseWriter, r *http.Request) {
		outcome, _ := s.decide(r.FormValue("user"))
		w.Header().Set("Location", map[bool]string{true: "/thanks", false: "/basket"}[outcome == scenarios.Granted])
		w.WriteHeader(http.StatusFound)
	}
	res := only(t, seckill(t, openShop(t, redirecting).flags()))
	if !strings.Contains(res.Reason, "'302 Location: /basket', meets no condition") || !strings.Contains(res.Reason, "--sold-out") {
		t.Errorf("with no conditions: %s", res.Reason)
	}

	res = only(t, seckill(t, openShop(t, redirecting).flags()+" --granted=header.location~thanks --refused=HEADER.LOCATION=/basket"))
	if res.Status != scenarios.Held || res.Outcomes[scenarios.Granted] != shopStock || res.Outcomes[scenarios.Refused] != 403-shopStock {
		t.Errorf("%s (%s) with %v", res.Status, res.Reason, res.Outcomes)
	}
}

func TestAReplyThatMayBeBusyAccusesNobody(t *testing.T) {
	t.Parallel()
	var claims atomic.Int64
	s := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
		if claims.Add(1)%7 == 0 {
			_, _ = io.WriteString(w, `{"status":1,"msg":"busy"}`)
			return
		}
		outcome, _ := s.decide(r.FormValue("user"))
		_, _ = fmt.Fprintf(w, `{"status":%d}`, map[scenarios.Outcome]int{scenarios.SoldOut: 1, scenarios.AlreadyClaimed: 2}[outcome])
	})
	res := only(t, seckill(t, s.flags()+" --c=4 --sold-out=json.status=1 --already-claimed=json.status=2 --shed=body~busy"))
	if res.Status != scenarios.Held || res.Outcomes[scenarios.Shed] != 57 {
		t.Errorf("%s with %v; notes %q", res.Status, res.Outcomes, res.Notes)
	}
}

func TestARequestThatNamesNoUser(t *testing.T) {
	t.Parallel()
	s := openShop(t, correct)
	r := seckill(t, "--scenario=stock --stock=20 --n=200 -H Cookie:id=7 --url="+s.url)
	if res := only(t, r); r.Verdict != report.Inconclusive || !strings.Contains(res.Reason, "the request names no user") {
		t.Errorf("one account that may win once: %s (%s)", res.Status, res.Reason)
	}

	wallet := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Millisecond)
		outcome, _ := s.decide(r.FormValue("claim"))
		w.WriteHeader(shopStatus[outcome])
	})
	r = seckill(t, "--scenario=stock --stock=20 --n=200 --url="+wallet.url+"/?claim={{claim}}", wallet.audit())
	if r.Verdict != report.Pass || strings.Contains(asText(t, r), "per user") {
		t.Errorf("a wallet: %s", asText(t, r))
	}
}

func TestRepeatedClicksAreInTheHeadingAndListedOnce(t *testing.T) {
	t.Parallel()
	replaying := func(s *shop, w http.ResponseWriter, r *http.Request) {
		if _, order := s.decide(r.FormValue("user")); order == 0 {
			w.WriteHeader(http.StatusGone)
		} else {
			_, _ = fmt.Fprintf(w, `{"order":%d}`, order)
		}
	}
	text := asText(t, seckill(t, strings.Replace(openShop(t, replaying).flags(), "combined", "stock", 1)))
	if !strings.Contains(text, "403 claims, 4 per user") || !strings.Contains(text, "--grant-id json.order") {
		t.Error(text)
	}

	text = asText(t, seckill(t, openShop(t, replaying).flags()+" --n=400 --grant-id=json.order"))
	if !strings.HasPrefix(text, "PASS") || strings.Count(text, "(other replies)") > 1 {
		t.Error(text)
	}
}

func TestOnlyPublicColumnsAreShown(t *testing.T) {
	t.Parallel()
	users := "user,token,sku\n"
	for i := range 30 {
		users += fmt.Sprintf("u%d,hushtoken%[1]d,KETTLE-1\n", i)
	}
	s := openShop(t, func(_ *shop, w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.RawQuery) })
	args := "--scenario=stock --stock=5 --n=8 --url=" + s.url + "/?t={{token}}&sku={{sku}} --users-file=" + write(t, "users.csv", users)
	for flag, shown := range map[string]bool{"": false, "--public-columns=SKU": true} {
		if text := asText(t, seckill(t, args+" "+flag)); strings.Contains(text, "KETTLE-1") != shown || strings.Contains(text, "hushtoken") {
			t.Errorf("%q: %s", flag, text)
		}
	}
}

// oneAtATime serves a connection for one request, and only then accepts the next.
func oneAtATime(t *testing.T, headers string) (url string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
				_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n"+headers+"\r\n")
			}
			_ = conn.Close()
		}
	}()
	return "http://" + listener.Addr().String()
}

// A claim that waited behind an idle connection would wait until the sale's end, and time out.
func TestAServerThatTakesOneConnectionAtATime(t *testing.T) {
	t.Parallel()
	for _, load := range []string{"--scenario=stock --rate=100 --n=30", "--scenario=combined --n=200"} {
		url := oneAtATime(t, "Connection: close\r\n")
		if res := only(t, seckill(t, load+" --stock=4 --c=60 --timeout=10s --url="+url+"/{{user}}")); res.Outcomes[scenarios.Granted] != res.Claims {
			t.Errorf("%s: %v, %v", load, res.Outcomes, res.Errors)
		}
	}
}

func TestAServerThatClosesWithoutSayingSo(t *testing.T) {
	t.Parallel()
	args := "--scenario=stock --stock=100 --n=100 --c=2 --url=" + oneAtATime(t, "")
	if res := only(t, seckill(t, args)); !strings.Contains(res.Reason, "give -H 'Connection: close'") {
		t.Errorf("%s, with %v", res.Reason, res.Errors)
	}
	if res := only(t, seckill(t, args, "-H", "Connection: close")); res.Outcomes[scenarios.Granted] != 100 {
		t.Errorf("as advised: %v, %v", res.Outcomes, res.Errors)
	}
}

func TestClaimsThatStayQueuedDoNotEndTheBurst(t *testing.T) {
	stuck := openShop(t, func(_ *shop, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	r := seckill(t, stuck.flags()+" --timeout=300ms --queued=status=202 --poll-url="+stuck.url)
	if res := only(t, r); r.Verdict != report.Inconclusive || r.Partial || !strings.Contains(res.Reason, "stayed queued") {
		t.Errorf("%s after %d claims: %s", r.Verdict, res.Claims, res.Reason)
	}
}

func TestTooFewClaimsAreNoPassWhateverIsAllowed(t *testing.T) {
	t.Parallel()
	r := seckill(t, openShop(t, correct).flags()+" --stock=500 --n=100 --allow=undersells,false_refusals")
	if res := only(t, r); r.Verdict != report.Inconclusive || !strings.Contains(res.Reason, "100 claims cannot pass a stock of 500") {
		t.Errorf("%s (%s)", res.Status, res.Reason)
	}
}
