package http

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"seckill/internal/spec"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
)

// browser is one user's session in a journey. The user's clicks share it, as a browser's tabs do.
// A sale may have millions, so it holds no map.
type browser struct {
	user     *browser     // nil unless this is one claim's own
	captures []namedValue // of the log-in; only read after it

	mu     sync.Mutex
	jar    jar
	recent []namedValue // the last captures of its claims, and cookies that were replaced; they are kept to be masked
}

type namedValue struct{ name, value string }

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
		v.all[user] = &browser{}
	}
	return v.all[user]
}

// private returns a browser for one claim, which has the log-in's captures and none of its cookies.
func (v *browser) private() *browser { return &browser{user: v, captures: v.captures} }

func (v *browser) logIn(captured map[string]string) {
	captures := make([]namedValue, 0, len(captured))
	for name, value := range captured {
		captures = append(captures, namedValue{name, strings.Clone(value)}) // it may be a part of the whole reply
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.captures = captures
}

// captured returns a capture of the log-in, or nothing. A nil browser has none.
func (v *browser) captured(name string) string {
	if v == nil {
		return ""
	}
	for _, c := range v.captures {
		if c.name == name {
			return c.value
		}
	}
	return ""
}

func (v *browser) remember(c namedValue) {
	v = cmp.Or(v.user, v)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.addRecent(namedValue{c.name, strings.Clone(c.value)})
}

func (v *browser) addRecent(c namedValue) {
	const most = 32
	if len(v.recent) == most {
		v.recent = slices.Delete(v.recent, 0, 1)
	}
	v.recent = append(v.recent, c)
}

const heldBackNote = "a Secure cookie is not sent back, since the URL is http:// and not on loopback; " +
	"use https://, or capture the cookie and send it with the cookie setting"

// cookiesFor returns those that the jar adds to a request.
func (t *conversation) cookiesFor(template *request.Template) []string {
	t.at = t.placeOf(template, t.value)
	if t.CookieJar == spec.NoJar {
		return nil
	}
	cookies, heldBack := t.browser.cookies(t.at)
	if heldBack {
		t.heldBack.Store(true)
	}
	return cookies
}

// cookies returns those that go to a place, as name=value. It also reports whether one is held back only for being Secure.
func (v *browser) cookies(at place) (pairs []string, heldBack bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	now := time.Now()
	for _, c := range v.jar {
		switch {
		case !c.isFor(at, now):
		case c.scope.Value().secure && !at.secure:
			heldBack = true
		default:
			pairs = append(pairs, c.pair)
		}
	}
	return pairs, heldBack
}

// cookie returns the value of the one of that name that is for a place, or else of any other.
func (v *browser) cookie(name string, at place) (value string, found bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, c := range v.jar {
		if each := c.split(); each.name == name && each.value != "" {
			if c.isFor(at, time.Now()) {
				return each.value, true
			}
			value = each.value
		}
	}
	return value, value != ""
}

// accept puts a reply's cookies in the jar.
func (v *browser) accept(from place, r reply.Reply) {
	for _, line := range r.Header.PeekAll("Set-Cookie") {
		if c, ok := parseCookie(string(line), from, time.Now()); ok {
			v.keep(c)
		}
	}
}

func (v *browser) keep(c cookie) {
	if v.user != nil {
		v.remember(c.split())
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	replaced := v.jar.put(c, time.Now())
	if replaced.pair != "" && replaced.pair != c.pair {
		v.addRecent(replaced.split())
	}
}

// placeOf is where a request goes, as the jar sees it. The service's instances are one site.
func (s *service) placeOf(t *request.Template, values request.Values) place {
	host := t.Origin.Host
	if slices.ContainsFunc(s.requests, func(instance *request.Template) bool { return instance.Origin.Host == host }) {
		host = s.requests[0].Origin.Host
	}
	given := url.URL{Host: t.Host}
	host = strings.TrimSuffix(strings.ToLower(cmp.Or(given.Hostname(), host)), ".")
	return place{host: host, path: t.Path(values), secure: t.Origin.TLS || isLoopback(t.Origin.Host)}
}

func isLoopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return strings.HasSuffix("."+strings.ToLower(host), ".localhost")
}
