// Package auditjson is an audit as JSON, which a command may print and a history keeps.
package auditjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// Printed is an audit that encodes itself as Parse reads it.
type Printed struct {
	scenarios.Audit
	// InUnits lists each holder once, with a quantity. Otherwise a holder is listed once for each coupon.
	InUnits bool
}

// Holding is units that a user holds. The item may be empty.
type Holding struct {
	User     string `json:"user"`
	Item     string `json:"item,omitempty"`
	Quantity int64  `json:"quantity"`
}

type printed[Issued int64 | map[string]int64, Holder string | Holding] struct {
	Issued  Issued   `json:"issued"`
	Holders []Holder `json:"holders,omitzero"`
}

// MarshalJSON gives the figures by item, if the audit has them.
func (a Printed) MarshalJSON() ([]byte, error) {
	var names []string
	var holdings []Holding
	if a.Holders != nil {
		names, holdings = []string{}, []Holding{}
	}

	switch {
	case a.Items != nil:
		issued := map[string]int64{}
		for _, item := range slices.Sorted(maps.Keys(a.Items)) {
			issued[item] = max(a.Items[item].Issued, 0)
			holdings = appendHoldings(holdings, item, a.Items[item].Holders)
		}
		return json.Marshal(printed[map[string]int64, Holding]{issued, holdings})
	case a.InUnits:
		return json.Marshal(printed[int64, Holding]{max(a.Issued, 0), appendHoldings(holdings, "", a.Holders)})
	}
	names = slices.Grow(names, len(a.Holders))
	for user, coupons := range a.Holders {
		for range coupons {
			names = append(names, user)
		}
	}
	slices.Sort(names)
	return json.Marshal(printed[int64, string]{max(a.Issued, 0), names})
}

func appendHoldings(all []Holding, item string, holders map[string]int64) []Holding {
	for _, user := range slices.Sorted(maps.Keys(holders)) {
		all = append(all, Holding{user, item, holders[user]})
	}
	return all
}

// Parse reads a number, or {"issued": N, "holders": [...]}. Either field may be an object with an entry for each item.
func Parse(printed []byte) (audit scenarios.Audit, err error) {
	if !json.Valid(printed) {
		return audit, errors.New("its output cannot be read")
	}
	if !utf8.Valid(printed) { // such a holder could match no user
		return audit, errors.New("its output is not UTF-8")
	}
	issued, holders := gjson.ParseBytes(printed), gjson.Result{}
	if issued.IsObject() {
		f, err := fieldsOf(issued, "issued", "holders")
		if err != nil {
			return audit, err
		}
		issued, holders = f[0], f[1]
	}

	if holders.Type != gjson.Null { // as SQL makes of no rows
		if audit, err = parseHolders(holders); err != nil || !issued.Exists() {
			return audit, err
		}
	}
	if len(audit.Holders) > 0 && issued.IsObject() != (audit.Items != nil) {
		return audit, errors.New("only one of its counts and its holders is by item")
	}
	if issued.IsObject() {
		return withItemsIssued(audit, issued)
	}
	audit.Issued, err = ParseCount(issued)
	return audit, err
}

// ParseCount reads a whole number, which may be in a string.
func ParseCount(value gjson.Result) (int64, error) {
	n, err := strconv.ParseInt(value.String(), 10, 64)
	if err != nil || n < 0 {
		return 0, errors.New("it gives no count of issued coupons")
	}
	return n, nil
}

// fieldsOf refuses a repeated key, since either value may be the one that was meant.
func fieldsOf(object gjson.Result, keys ...string) ([]gjson.Result, error) {
	values := make([]gjson.Result, len(keys))
	for key, value := range object.ForEach {
		i := slices.Index(keys, key.Str)
		switch {
		case i < 0:
		case values[i].Exists():
			return nil, fmt.Errorf("it has %s twice", key.Str)
		default:
			values[i] = value
		}
	}
	return values, nil
}

// withItemsIssued puts counts by item in place of those that the holders came to.
func withItemsIssued(held scenarios.Audit, issued gjson.Result) (scenarios.Audit, error) {
	audit := scenarios.Audit{Holders: held.Holders, Items: map[string]scenarios.Audit{}}
	for item, value := range issued.ForEach {
		if _, twice := audit.Items[item.Str]; twice || item.Str == "" {
			return audit, fmt.Errorf("it has item %.40q twice, or without a name", item.Str)
		}
		count, err := ParseCount(value)
		if err != nil || count > math.MaxInt64-audit.Issued {
			return audit, fmt.Errorf("it gives no count for item %.40q", item.Str)
		}

		own := scenarios.Audit{Issued: count, Holders: held.Items[item.Str].Holders}
		if own.Holders == nil && held.Holders != nil {
			own.Holders = map[string]int64{}
		}
		audit.Items[item.Str] = own
		audit.Issued += count
	}

	for item, own := range held.Items {
		if _, counted := audit.Items[item]; !counted {
			audit.Items[item] = scenarios.Audit{Holders: own.Holders}
		}
	}
	return audit, nil
}

func parseHolders(holders gjson.Result) (audit scenarios.Audit, _ error) {
	audit.Holders = map[string]int64{}
	if !holders.IsObject() {
		return audit, addHolders(&audit, "", holders)
	}
	for item, list := range holders.ForEach {
		if err := addHolders(&audit, item.Str, list); err != nil {
			return audit, err
		}
	}
	return audit, nil
}

func addHolders(audit *scenarios.Audit, item string, list gjson.Result) error {
	if !list.IsArray() {
		return errors.New("its holders are not a list")
	}
	for _, entry := range list.ForEach {
		held, err := parseHolding(entry)
		if err != nil {
			return err
		}
		held.Item = cmp.Or(held.Item, item)
		if err := AddHolding(audit, held); err != nil {
			return err
		}
	}
	return nil
}

// AddHolding takes an audit whose Holders is not nil.
func AddHolding(audit *scenarios.Audit, held Holding) error {
	switch {
	case held.Quantity == 0:
		return nil
	case audit.Issued > 0 && (held.Item != "") != (audit.Items != nil):
		return errors.New("only some of its holders name an item")
	}

	audit.Holders[held.User] += held.Quantity
	audit.Issued += held.Quantity
	if held.Item != "" {
		addToItem(audit, held)
	}
	return nil
}

func addToItem(audit *scenarios.Audit, held Holding) {
	if audit.Items == nil {
		audit.Items = map[string]scenarios.Audit{}
	}
	own, known := audit.Items[held.Item]
	if !known {
		own.Holders = map[string]int64{}
	}
	own.Holders[held.User] += held.Quantity
	own.Issued += held.Quantity
	audit.Items[held.Item] = own
}

// ErrBadQuantity is the error of a holding that no sale could explain.
var ErrBadQuantity = errors.New("a holder's quantity is no whole number up to 1,000,000,000")

// parseHolding reads a user, or {"user": U, "item": I, "quantity": N}.
func parseHolding(entry gjson.Result) (held Holding, err error) {
	f := []gjson.Result{entry, {}, {}}
	if entry.IsObject() {
		if f, err = fieldsOf(entry, "user", "item", "quantity"); err != nil {
			return held, err
		}
	}
	user, item, quantity := f[0], f[1], f[2]
	if user.Type != gjson.String && user.Type != gjson.Number {
		return held, errors.New(`a holder is neither a string nor a number, nor an object with a "user"`)
	}

	held = Holding{User: user.String(), Item: item.String(), Quantity: 1}
	if quantity.Exists() {
		held.Quantity, err = ParseCount(quantity)
	}
	if err != nil || held.Quantity > spec.MostClaims {
		return held, ErrBadQuantity
	}
	return held, nil
}
