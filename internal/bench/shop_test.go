package bench

import (
	"bytes"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/valyala/fasthttp"
)

// quickShop keeps a sale of 100 coupons in memory, and words its replies by the path of the claim.
type quickShop struct {
	mu      sync.Mutex
	holders map[string]bool
}

// openQuickShop returns its address, and that of the same shop behind TLS.
func openQuickShop(b *testing.B) (plain, secure string) {
	b.Helper()
	certified := httptest.NewTLSServer(nil) // only for its certificate
	certified.Close()

	shop := &quickShop{holders: map[string]bool{}}
	serve := func(config *tls.Config) string {
		listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = listener.Close() })
		if config != nil {
			listener = tls.NewListener(listener, config)
		}
		go fasthttp.Serve(listener, shop.serve) //nolint:errcheck // it ends when the listener is closed
		return listener.Addr().String()
	}
	return "http://" + serve(nil), "https://" + serve(&tls.Config{Certificates: certified.TLS.Certificates})
}

// The results, which are the codes in JSON too.
const (
	granted = iota
	alreadyClaimed
	soldOut
)

var messages = []string{"Your coupon", "Already claimed", "Sold out"}

func (s *quickShop) decide(user []byte) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.holders) == 100:
		return soldOut
	case s.holders[string(user)]:
		return alreadyClaimed
	}
	s.holders[string(user)] = true
	return granted
}

func (s *quickShop) serve(c *fasthttp.RequestCtx) {
	user := c.QueryArgs().Peek("user")
	switch string(c.Path()) {
	case "/bare":
		result := s.decide(user)
		c.SetStatusCode([]int{fasthttp.StatusOK, fasthttp.StatusConflict, fasthttp.StatusGone}[result])
		c.SetBodyString([]string{"ok", "again", "sold out"}[result])
	case "/json":
		writeJSON(c, s.decide(user))
	case "/page":
		c.SetContentType("text/html; charset=utf-8")
		c.Response.AppendBodyString(pageTop)
		c.Response.AppendBodyString(messages[s.decide(user)])
		c.Response.AppendBodyString(pageBottom)
	case "/login":
		c.Response.Header.Set("Set-Cookie", "sid="+sessionOf(string(user))+"; Path=/; HttpOnly")
		c.SetBodyString(`{"token":"` + tokenOf(string(user)) + `"}`)
	case "/private":
		_, named, _ := bytes.Cut(c.Request.Header.Cookie("sid"), []byte("."))
		if len(named) == 0 || !bytes.HasSuffix(c.Request.Header.Peek("Authorization"), named) {
			c.SetStatusCode(fasthttp.StatusUnauthorized)
			return
		}
		writeJSON(c, s.decide(named))
	default:
		s.administer(c)
	}
}

func (s *quickShop) administer(c *fasthttp.RequestCtx) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if string(c.Path()) == "/reset" {
		clear(s.holders)
		return
	}
	_ = json.NewEncoder(c).Encode(map[string][]string{"holders": slices.Collect(maps.Keys(s.holders))})
}

func sessionOf(user string) string { return hex.EncodeToString([]byte("cookie"+user)) + "." + user }

func tokenOf(user string) string {
	return strings.Repeat(hex.EncodeToString([]byte(user)), 8) + "." + user
}

const aboutTheSale = `"data":{"campaign":{"id":4711,"title":"Autumn flash sale","currency":"EUR","discount":15.5,"active":true,` +
	`"starts":"2026-10-01T08:00:00Z","ends":"2026-10-02T08:00:00Z","terms":"One coupon for each customer. It cannot be combined with other offers, ` +
	`and is valid for thirty days."},"products":[{"sku":"KETTLE-1","name":"Steel kettle","price":3999},{"sku":"TOASTER-2","name":"Two-slot toaster","price":2999},` +
	`{"sku":"MUG-3","name":"Stoneware mug","price":899}],"links":{"self":"https://shop.example/api/campaigns/4711","help":"https://shop.example/help/coupons"},"coupon":null}}`

// writeJSON answers with about 700 bytes, of which the trace id and the time are new each time.
func writeJSON(c *fasthttp.RequestCtx, result int) {
	var space [200]byte
	head := strconv.AppendInt(append(space[:0], `{"code":`...), int64(result), 10)
	head = append(append(append(head, `,"message":"`...), messages[result]...), `","trace_id":"`...)
	head = strconv.AppendUint(strconv.AppendUint(head, rand.Uint64(), 16), rand.Uint64(), 16)
	head = time.Now().UTC().AppendFormat(append(head, `","time":"`...), time.RFC3339Nano)
	c.SetContentType("application/json")
	c.Response.AppendBody(append(head, `",`...))
	c.Response.AppendBodyString(aboutTheSale)
}

// A page of 20 KB, with its answer in the middle.
var (
	products   = strings.Repeat(`<li class="product"><a href="/p/kettle?from=sale&amp;page=2">Steel kettle &ndash; 39.99 &euro;</a></li>`+"\n", 96)
	pageTop    = `<!doctype html><html><head><title>Shop</title><script>var s = "a\/b";</script></head><body><ul>` + products + "</ul><h1>"
	pageBottom = "</h1><ul>" + products + "</ul></body></html>"
)
