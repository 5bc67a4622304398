package reply

import (
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"seckill/internal/traffic/load"
)

const (
	sampledUsers  = 64
	sampledGrants = 16 // of each
)

// Winners picks the few grants of a sale whose names are kept, to tell whether a user's replies name
// one order. It is safe for concurrent use, and the zero value is ready.
type Winners struct {
	mu     sync.Mutex
	grants map[string]*atomic.Int32
	full   atomic.Bool // grants then stays as it is
}

// Picks counts one more grant to the user, and reports whether it is among the few.
func (w *Winners) Picks(user string) bool {
	if w.full.Load() {
		return picks(w.grants[user])
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.grants == nil {
		w.grants = map[string]*atomic.Int32{}
	}
	if w.grants[user] == nil && len(w.grants) < sampledUsers {
		w.grants[user] = new(atomic.Int32)
		w.full.Store(len(w.grants) == sampledUsers)
	}
	return picks(w.grants[user])
}

func picks(grants *atomic.Int32) bool {
	return grants != nil && grants.Load() < sampledGrants && grants.Add(1) <= sampledGrants
}

const orderWords = `order|coupon|voucher|ticket|reservation|booking`

var (
	// notAnOrder matches the fields that can be the same in two grants to one user, and differ between users.
	notAnOrder = regexp.MustCompile(`(?i)\b(user(id|name)?|uid|customer|member|account|buyer|owner|e?mail|phone|name|session|token|wallet|` +
		`balance|remain(ing)?|left|stock|count|sold|issued|total|time(stamp)?|date|expir\w*|at|ts|now)\b`)
	surelyAnOrder = regexp.MustCompile(`(?i)(` + orderWords + `)\W?(id|no|number|code|ref|reference|uuid|guid)$`)

	orderInText = regexp.MustCompile(`(?i)((?:` + orderWords + `|<id>)\D{0,30}?)` + idInText)
	spaces      = regexp.MustCompile(`\s+`)
)

const idInText = `([\w-]*\d[\w-]*)`

func mayNameAnOrder(field string) bool {
	words := wordBreaks.ReplaceAllString(field, "$1 $2")
	return surelyAnOrder.MatchString(words) || !notAnOrder.MatchString(words)
}

// Names returns the values of a grant that may name its order. One that the request carried names none.
func Names(r Reply, carried func(value string) bool) (names []load.Name) {
	add := func(field, value string) {
		if value != "" && mayNameAnOrder(field) && !carried(value) {
			names = append(names, load.Name{Field: field, Digest: uint64(emptyDigest.withText(value))})
		}
	}

	if document := gjson.ParseBytes(r.Body); document.Type == gjson.JSON {
		eachValue("json", document, 0, func(field string, value gjson.Result) {
			if value.Type != gjson.JSON {
				add(field, value.String())
			}
		})
	} else {
		const most = 4
		for _, found := range orderInText.FindAllSubmatch(r.Body, most) {
			add("regex:"+spaces.ReplaceAllLiteralString(regexp.QuoteMeta(string(found[1])), `\s+`)+idInText, string(found[2]))
		}
		if text := r.Text(); len(text) <= longestText {
			add("body", string(text))
		}
	}
	add("header.location", r.HeaderText("Location"))
	return names
}

// eachValue visits the strings, numbers, lists and objects of some JSON, with their paths. It enters only the first element of a list.
func eachValue(field string, value gjson.Result, depth int, visit func(field string, value gjson.Result)) {
	switch {
	case value.Type == gjson.String || value.Type == gjson.Number:
		visit(field, value)
	case depth == deepest:
	case value.IsArray():
		visit(field, value)
		eachValue(field+".0", value.Get("0"), depth+1, visit)
	case value.IsObject():
		visit(field, value)
		for key, member := range value.ForEach {
			eachValue(field+"."+key.Str, member, depth+1, visit)
		}
	}
}
