package http

import (
	"fmt"
	"math/rand/v2"
	nethttp "net/http"
	"net/http/cookiejar"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"
)

func (v *browser) receive(from place, line string) {
	if c, ok := parseCookie(line, from, time.Now()); ok {
		v.keep(c)
	}
}

func TestTheJarAgreesWithNetHTTP(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	anywhere := func() (place, *url.URL) {
		u := &url.URL{Scheme: pick("http", "https"), Host: pick("shop.test", "a.shop.test", "myshop.test", "192.0.2.1"), Path: pick("/", "/a", "/a/", "/a/b", "/ab")}
		return place{host: u.Host, path: u.Path, secure: u.Scheme == "https"}, u
	}

	for range 300 {
		var ours browser
		theirs, _ := cookiejar.New(nil)
		for step := range 12 {
			line := pick("a", "b") + "=" + strconv.Itoa(step) + pick("", "", "; Domain=shop.test", "; domain=.Shop.test", "; Domain=192.0.2.1") +
				pick("", "; Path=/", "; Path=/a", "; Path=/a/", "; Path=a") + pick("", "; Secure") +
				pick("", "", "; Max-Age=0", "; Max-Age=600", "; Expires=Thu, 01 Jan 1970 00:00:00 GMT")
			from, fromURL := anywhere()
			ours.receive(from, line)
			parsed, _ := nethttp.ParseSetCookie(line)
			theirs.SetCookies(fromURL, []*nethttp.Cookie{parsed})

			to, toURL := anywhere()
			var want []string
			for _, c := range theirs.Cookies(toURL) {
				want = append(want, c.String())
			}
			if got, _ := ours.cookies(to); !slices.Equal(got, want) {
				t.Fatalf("after %q from %v, %v got %q, want %q", line, fromURL, toURL, got, want)
			}
		}
	}
}

func TestACookieExpires(t *testing.T) {
	here, now := place{host: "shop.test", path: "/"}, time.Now()
	c, _ := parseCookie("a=1; Max-Age=60", here, now)
	if !c.isFor(here, now.Add(59*time.Second)) || c.isFor(here, now.Add(61*time.Second)) {
		t.Error("it must last for a minute")
	}
}

func TestASessionIsSmallHoweverManyClaimsItMakes(t *testing.T) {
	const users = 5000
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var all browsers
	before := heap()
	for i := range users {
		v := all.of(strconv.Itoa(lowestNumber + i))
		v.receive(place{host: "shop.test", path: "/login"}, fmt.Sprintf("sid=%032d; Path=/; HttpOnly; SameSite=Lax", i))
		v.logIn(map[string]string{"token": fmt.Sprintf("%064d", i)})
	}
	// The estimate is 1 KB, of which the garbage collector takes half.
	if each := (heap() - before) / users; each > 500 {
		t.Errorf("a user takes %d bytes", each)
	}

	v := all.of("eager")
	for i := range 1000 {
		v.remember(namedValue{"cart", strconv.Itoa(i)})
	}
	if len(v.recent) != 32 || v.recent[31].value != "999" {
		t.Errorf("it kept %v", v.recent)
	}
}
