package http

import (
	"math"
	nethttp "net/http"
	"net/netip"
	"slices"
	"strings"
	"time"
	"unique"
)

// jar holds one user's cookies by the rules of RFC 6265, in the order in which they are sent.
// That of net/http takes over a kilobyte for each user.
type jar []cookie

type cookie struct {
	pair    string // name=value, as it came
	scope   unique.Handle[scope]
	expires int64 // in Unix milliseconds
}

// scope is where a cookie goes. Most users' cookies have the same few.
type scope struct {
	domain, path       string
	subdomains, secure bool
}

// place is where a request goes.
type place struct {
	host, path string // the host is in lower case, without its port
	secure     bool   // a Secure cookie may go there
}

// parseCookie reads a Set-Cookie line. It is false for one that a browser would ignore too.
func parseCookie(line string, from place, now time.Time) (cookie, bool) {
	// Browsers take names and values that net/http refuses, so it reads only the attributes.
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, hasValue := strings.Cut(pair, "=")
	name, value = strings.Trim(name, " \t"), strings.Trim(value, " \t")
	read, err := nethttp.ParseSetCookie("a=b;" + attributes)
	if err != nil || !hasValue || name == "" || strings.ContainsFunc(pair, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
		return cookie{}, false
	}

	s := scope{domain: from.host, path: read.Path, secure: read.Secure}
	if !strings.HasPrefix(s.path, "/") {
		s.path = from.path[:max(strings.LastIndex(from.path, "/"), 1)]
	}
	if read.Domain != "" {
		_, notAnAddress := netip.ParseAddr(from.host)
		s.domain, s.subdomains = strings.ToLower(strings.TrimPrefix(read.Domain, ".")), notAnAddress != nil
	}

	c := cookie{pair: name + "=" + value, scope: unique.Make(s), expires: math.MaxInt64}
	switch {
	case read.MaxAge != 0: // it is negative for a cookie that is to go at once
		c.expires = now.UnixMilli() + 1000*int64(min(read.MaxAge, math.MaxInt32))
	case !read.Expires.IsZero():
		c.expires = read.Expires.UnixMilli()
	}
	return c, s.hasHost(from.host)
}

func (s scope) hasHost(host string) bool {
	return host == s.domain || s.subdomains && strings.HasSuffix(host, "."+s.domain)
}

func (s scope) hasPath(path string) bool {
	rest, within := strings.CutPrefix(path, s.path)
	return within && (rest == "" || rest[0] == '/' || strings.HasSuffix(s.path, "/"))
}

// split returns the name, and the value without any quotes around it.
func (c cookie) split() namedValue {
	name, value, _ := strings.Cut(c.pair, "=")
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	return namedValue{name, value}
}

func (c cookie) isFor(at place, now time.Time) bool {
	s := c.scope.Value()
	return c.expires > now.UnixMilli() && s.hasHost(at.host) && s.hasPath(at.path)
}

// put returns the cookie whose place c has taken, or else the zero cookie.
func (j *jar) put(c cookie, now time.Time) (replaced cookie) {
	own, name := c.scope.Value(), c.split().name
	i := slices.IndexFunc(*j, func(other cookie) bool {
		s := other.scope.Value()
		return s.domain == own.domain && s.path == own.path && other.split().name == name
	})
	if i >= 0 {
		replaced, (*j)[i] = (*j)[i], c
	} else {
		*j = append(*j, c)
		slices.SortStableFunc(*j, func(a, b cookie) int { return len(b.scope.Value().path) - len(a.scope.Value().path) })
	}
	*j = slices.DeleteFunc(*j, func(each cookie) bool { return each.expires <= now.UnixMilli() })
	return replaced
}
