package http

import (
	"cmp"
	nethttp "net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"sync"

	"seckill/internal/target/reply"
	"seckill/internal/target/request"
)

// browser is one user's session in a journey. The user's clicks share it, as a browser's tabs do.
// A nil browser has no cookies and no secrets.
type browser struct {
	jar      *cookiejar.Jar
	captured map[string]string // by the log-in; only read after it

	mu      sync.Mutex
	secrets []string
}

// browsers is a sale's sessions, by user.
type browsers struct {
	mu  sync.Mutex
	all map[string]*browser
}

func (v *browsers) of(user string) *browser {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.all == nil {
		v.all = map[string]*browser{}
	}
	if v.all[user] == nil {
		jar, _ := cookiejar.New(nil) // it never fails
		v.all[user] = &browser{jar: jar}
	}
	return v.all[user]
}

func (v *browsers) secrets() (all []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, each := range v.all {
		all = append(all, each.knownSecrets()...)
	}
	return all
}

func (v *browser) keepSecret(value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !slices.Contains(v.secrets, value) {
		v.secrets = append(v.secrets, request.Spellings(value)...)
	}
}

func (v *browser) knownSecrets() []string {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clip(v.secrets)
}

// cookies returns those that go to a place, as name=value.
func (v *browser) cookies(at *url.URL) (pairs []string) {
	for _, cookie := range v.jar.Cookies(at) {
		value := cookie.Value
		if cookie.Quoted {
			value = `"` + value + `"`
		}
		pairs = append(pairs, cookie.Name+"="+value)
	}
	return pairs
}

// accept puts a reply's cookies in the jar, and returns them.
func (v *browser) accept(at *url.URL, r reply.Reply) (cookies []*nethttp.Cookie) {
	for _, line := range r.Header.PeekAll("Set-Cookie") {
		if cookie, err := nethttp.ParseSetCookie(string(line)); err == nil { // a browser ignores a malformed one too
			cookies = append(cookies, cookie)
			v.keepSecret(cookie.Value)
		}
	}
	v.jar.SetCookies(at, cookies)
	return cookies
}

// placeOf is where a request goes, as the jar sees it. The service's instances are one site.
func (s *service) placeOf(t *request.Template, values request.Values) *url.URL {
	origin := t.Origin
	if slices.ContainsFunc(s.requests, func(instance *request.Template) bool { return instance.Origin.Host == origin.Host }) {
		origin.Host = s.requests[0].Origin.Host
	}
	// A service behind a proxy sets Secure cookies, and expects them back, even when it is reached directly.
	return &url.URL{Scheme: "https", Host: cmp.Or(t.Host, origin.Addr()), Path: t.Path(values)}
}
