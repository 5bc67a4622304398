package http_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"seckill/internal/spec"
	"seckill/scenarios"
)

func stepAt(name, url string, captures ...string) spec.Step {
	return spec.Step{Name: name, URL: url, Request: spec.Request{Method: http.MethodGet, Captures: captures}}
}

// travel logs one user in, makes that many claims with their steps, and returns the first error.
func travel(t *testing.T, service *spec.Service, claims int64) error {
	t.Helper()
	sale := join(t, service)
	user := sale.Users.Name(0)
	if sale.Journey.LogIn != nil {
		if _, err := sale.Journey.LogIn(t.Context(), user); err != nil {
			return err
		}
	}
	for id := range claims {
		planned, send := scenarios.Claim{ID: id, User: user}, sale.Claim
		if sale.Journey.Before != nil {
			send = sale.Journey.Before(t.Context(), planned).Claim
		}
		if _, err := send(t.Context(), planned); err != nil {
			return err
		}
	}
	return nil
}

func TestCapturesAreDecodedUnlessRaw(t *testing.T) {
	t.Parallel()
	const page = `<input value="a&#43;b&amp;c"><a href="pay?a=1%2F&amp;b=2&copy=3#top"><script>t = "x\/y&amp;"</script>`
	seen := make(chan string, 1)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/shop/page" {
			seen <- r.RequestURI + " " + r.Header.Get("A") + " " + r.Header.Get("Cookie")
			return
		}
		w.Header()["Set-Cookie"] = []string{"XSRF-TOKEN=e30%3D+; Path=/shop/page", "odd=5%; Path=/shop/page"}
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Location", "http://"+r.Host+"/done?id=%2F7")
		w.Header().Set("Path", "/a/b?c=d e")
		_, _ = io.WriteString(w, page)
	})
	step := stepAt("login 1", s.url+"/shop/page", "xsrf: cookie.XSRF-TOKEN", "odd: cookie.odd", `token: regex:value="([^"]+)"`,
		`link: regex:href="([^"]+)"`, `script: regex:t = "([^"]+)"`, "url: header.Location", "path: header.Path")

	for _, tc := range []struct{ url, header, want string }{
		{"HOST/", "A: {{xsrf}} {{xsrf|raw}} {{odd}}", "/ e30=+ e30%3D+ 5%"},
		{"HOST/", "A: {{token}} {{ token | raw }} {{script}}", "/ a+b&c a&#43;b&amp;c x/y&amp;"},
		{"HOST/", "Cookie: a={{xsrf}}; b={{token}}", "/  a=e30%3D+; b=a+b&c"},
		{"HOST/?a={{xsrf}}&b={{xsrf|raw}}&c={{token}}", "A:", "/?a=e30%3D%2B&b=e30%3D+&c=a%2Bb%26c"},
		{"{{link|raw}}", "A:", "/shop/pay?a=1%2F&b=2&copy=3"},
		{"{{url|raw}}&claim={{claim}}", "A:", "/done?id=%2F7&claim=0"},
		{"HOST{{url|raw}}", "A:", "/done?id=%2F7"},
		{"HOST{{path|raw}}", "A:", "/a/b?c=d%20e"},
		{"HOST/{{path|raw}}", "A:", "/a/b?c=d%20e"},
		{"HOST/v1{{path|raw}}", "A:", "/v1/a/b?c=d%20e"},
	} {
		service := serviceAt("")
		service.URLs, service.Headers, service.Login = []string{strings.Replace(tc.url, "HOST", s.url, 1)}, []string{tc.header}, []spec.Step{step}
		check(t, travel(t, service, 1))
		if got := strings.TrimSpace(<-seen); got != tc.want {
			t.Errorf("%s with %s sent %q, want %q", tc.url, tc.header, got, tc.want)
		}
	}
}

func TestAReplyCannotAddAHeaderOrAHost(t *testing.T) {
	t.Parallel()
	other := serve(t, func(http.ResponseWriter, *http.Request) {})
	for _, tc := range []struct{ value, url, header, want string }{
		{other.url + "/a", "{{next|raw}}", "A:", "which the config does not name"},
		{strings.TrimPrefix(other.url, "http:"), "HOST{{next|raw}}", "A:", "which the config does not name"},
		{"ftp://127.0.0.1/", "{{next|raw}}", "A:", "is not an http://"},
		{`/a\r\nB: c`, "{{next|raw}}", "A:", "line break"},
		{`a\nB: c`, "HOST/", "A: {{next|raw}}", "line break"},
		{`a\nB: c`, "HOST/", "Cookie: a={{next|raw}}", "line break"},
	} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{"next": "%s"}`, tc.value) })
		service := serviceAt("")
		service.URLs, service.Headers = []string{strings.Replace(tc.url, "HOST", s.url, 1)}, []string{tc.header}
		service.Before = []spec.Step{stepAt("before 1", s.url, "next: json.next")}
		err := travel(t, service, 1)
		if err == nil || !strings.Contains(err.Error(), tc.want) || s.requests.Load() != 1 || other.requests.Load() != 0 {
			t.Errorf("%s in %s and %s: %v, after %d requests", tc.value, tc.url, tc.header, err, s.requests.Load())
		}
	}
}

func TestAPollFollowsALinkToAnotherHostOfTheConfig(t *testing.T) {
	t.Parallel()
	results := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/result" && r.Host == r.Context().Value(http.LocalAddrContextKey).(fmt.Stringer).String() {
			w.WriteHeader(http.StatusGone)
		}
	})
	queue := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, results.url+"/result", http.StatusAccepted)
	})
	service := serviceAt(queue.url)
	service.Login, service.Queued, service.PollURL = []spec.Step{stepAt("login 1", results.url)}, []string{"status=202"}, "{{header.Location|raw}}"
	expect(t, join(t, service), 0, scenarios.SoldOut)
}

func TestDoneSaysWhetherAStepSucceeded(t *testing.T) {
	t.Parallel()
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/again" {
			w.WriteHeader(http.StatusConflict)
		}
		_, _ = io.WriteString(w, `{"code": 401}`)
	})
	for _, tc := range []struct {
		path string
		done []string
		ok   bool
	}{
		{"/login", []string{"json.code=0"}, false},
		{"/login", []string{"json.code=401"}, true},
		{"/again", nil, false},
		{"/again", []string{"status=201", "status=409"}, true},
	} {
		step := stepAt("step", s.url+tc.path)
		step.Done = tc.done
		asLogin, asBefore := serviceAt(s.url), serviceAt(s.url)
		asLogin.Login, asBefore.Before = []spec.Step{step}, []spec.Step{step}
		for _, service := range []*spec.Service{asLogin, asBefore} {
			if err := travel(t, service, 1); (err == nil) != tc.ok {
				t.Errorf("%s with done %q: %v", tc.path, tc.done, err)
			}
		}
	}
}

func TestEachKindOfCookieJar(t *testing.T) {
	t.Parallel()
	for jar, want := range map[spec.CookieJar][]string{
		"":              {"sid=1 from 1", "sid=1 from 1"},
		spec.JarOfUser:  {"sid=1 from 1", "sid=1 from 1"},
		spec.JarOfClaim: {"sid=2 from 1", "sid=3 from 1"},
		spec.NoJar:      {" from 1", " from 1"},
	} {
		var mu sync.Mutex
		var got []string
		var sessions atomic.Int64
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if r.URL.Path == "/claim" {
				got = append(got, r.Header.Get("Cookie")+" from "+r.Header.Get("First"))
			} else if r.Header.Get("Cookie") == "" {
				w.Header().Set("Set-Cookie", fmt.Sprint("sid=", sessions.Add(1)))
			}
		})
		service := serviceAt(s.url)
		service.CookieJar, service.Headers = jar, []string{"First: {{first}}"}
		service.Login, service.Before = []spec.Step{stepAt("login 1", s.url, "first: cookie.sid")}, []spec.Step{stepAt("before 1", s.url)}
		check(t, travel(t, service, 2))
		mu.Lock()
		if !slices.Equal(got, want) {
			t.Errorf("with %q the claims had %q, want %q", jar, got, want)
		}
		mu.Unlock()
	}
}

func TestAServerOfOnlyHTTP2IsNamed(t *testing.T) {
	t.Parallel()
	hangsUp := httptest.NewUnstartedServer(http.NotFoundHandler())
	hangsUp.Config.Protocols = new(http.Protocols)
	hangsUp.Config.Protocols.SetUnencryptedHTTP2(true)
	hangsUp.Start()
	defer hangsUp.Close()
	// As Node and gRPC do.
	sendsSettings := serveRaw(t, func(*http.Request) string { return "\x00\x00\x00\x04\x00\x00\x00\x00\x00" })

	for url, want := range map[string]string{hangsUp.URL: "may speak only HTTP/2", sendsSettings.url: "speaks only HTTP/2"} {
		if _, err := claim(t, warmed(t, serviceAt(url)), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
