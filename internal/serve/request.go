package serve

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	defaultSale = "default"
	largestBody = 4 << 10
	longestUser = 256
)

// A sale's name becomes part of keys, key patterns and collection names.
var saleName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// params is what a request asks about.
type params struct{ sale, user, claim string }

// claimID gives a request that is sent again the same id, on any instance. The
// user is part of it, so that nobody can ask for another's answer.
func (p params) claimID() int64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", p.user, p.claim))
	return int64(binary.BigEndian.Uint64(digest[:]) >> 1)
}

// readParams takes each parameter from the query, or else from a JSON or form body.
func readParams(w http.ResponseWriter, r *http.Request) (p params, err error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestBody))
	if err != nil {
		return p, err
	}
	query := r.URL.Query()
	form, _ := url.ParseQuery(string(body)) // JSON is a bad form, and a bad form names no user
	get := func(name string) string {
		if gjson.ValidBytes(body) {
			return cmp.Or(query.Get(name), gjson.GetBytes(body, name).String())
		}
		return cmp.Or(query.Get(name), form.Get(name))
	}
	p = params{sale: cmp.Or(get("sale"), defaultSale), user: get("user"), claim: get("claim")}
	switch {
	case !saleName.MatchString(p.sale):
		return p, errors.New("sale must be 1 to 64 letters, digits, - or _")
	case len(p.user) > longestUser || !utf8.ValidString(p.user):
		return p, fmt.Errorf("user must be UTF-8 of at most %d bytes", longestUser)
	}
	return p, nil
}
