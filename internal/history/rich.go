package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// What schema 2 adds. In schema 1 these keys are the user's own.

// stock is a number, or an object with one for each item.
type stock struct {
	total int64
	items map[string]int64
}

func (s stock) MarshalJSON() ([]byte, error) {
	if s.items == nil {
		return json.Marshal(s.total)
	}
	return json.Marshal(s.items)
}

func parseStock(value gjson.Result, schema int) (s *stock, err error) {
	s = &stock{}
	if !value.IsObject() {
		s.total, err = whole("stock", value)
		return s, err
	}
	if schema < richSchema {
		return nil, errors.New(`a stock by item needs "schema": 2`)
	}

	s.items = map[string]int64{}
	for key, units := range value.ForEach {
		item := strings.TrimSpace(key.Str)
		if _, twice := s.items[item]; twice || item == "" || len(s.items) == spec.MostItems {
			return nil, fmt.Errorf("stock has item %.40q twice, without a name, or past the limit of 10,000 items", item)
		}
		if s.items[item], err = count(fmt.Sprintf("the stock of %.40s", item), units, 0); err != nil {
			return nil, err
		}
		s.total += s.items[item]
	}
	if len(s.items) == 0 {
		return nil, errors.New("stock has no items")
	}
	return s, nil
}

// count is a number of units, small enough to add up.
func count(key string, value gjson.Result, least int64) (int64, error) {
	n, err := whole(key, value)
	if err == nil && (n < least || n > spec.MostClaims) {
		err = fmt.Errorf("%s is %d; it must be from %d to 1,000,000,000", key, n, least)
	}
	return n, err
}

func (h *Header) parseRich(line []byte) error {
	f, err := fieldsOf(line, "limit", "unique")
	if err != nil {
		return err
	}
	limit, unique := f[0], f[1]

	var badLimit, badUnique error
	if given(limit) {
		h.Limit, badLimit = count("limit", limit, 1)
	}
	if given(unique) {
		h.Unique, badUnique = oneOf("unique", unique, []bool{true, false})
	}
	if h.Limit > 1 && !h.rules().HasLimit() {
		badLimit = errors.New("limit needs a scenario with a rule for each user: per-user or combined")
	}
	return cmp.Or(badLimit, badUnique)
}

// parseRich adds to a claim. If the line is a cancel, it returns the claim that it is of.
func (r *Reader) parseRich(line []byte, record *scenarios.Record) (cancels *int64, _ error) {
	f, err := fieldsOf(line, "lead_ns", "reserved", "item", "quantity", "unique", "cancels", "granted_units")
	if err != nil {
		return nil, err
	}
	lead, reserved, item, quantity, unique, of, granted := f[0], f[1], f[2], f[3], f[4], f[5], f[6]
	if given(of) {
		claim, err := whole("cancels", of)
		return &claim, err
	}

	var badLead, badReserved, badItem, badQuantity, badUnique error
	if given(lead) {
		var n int64
		n, badLead = whole("lead_ns", lead)
		record.Lead = time.Duration(n)
	}
	if given(reserved) {
		record.Reserved, badReserved = oneOf("reserved", reserved, []bool{true, false})
	}
	if given(quantity) {
		record.Quantity, badQuantity = count("quantity", quantity, 1)
	}
	if given(granted) && record.Outcome == scenarios.Granted && badQuantity == nil {
		badQuantity = keepGranted(record, granted)
	}
	record.Item, badItem = r.item(item)
	record.Unique, badUnique = r.unique(unique)
	return nil, cmp.Or(badLead, badReserved, badQuantity, badItem, badUnique)
}

// keepGranted makes a grant's quantity the units that it gave.
func keepGranted(record *scenarios.Record, value gjson.Result) error {
	asked := record.Units()
	units, err := whole("granted_units", value)
	switch {
	case err != nil:
		return err
	case units < 1 || units > asked:
		return fmt.Errorf("granted_units is %d; a grant gives from 1 to its quantity, which is %d", units, asked)
	}
	record.Quantity, record.Withheld = units, asked-units
	return nil
}

func (r *Reader) item(value gjson.Result) (string, error) {
	item, err := identity("item", value)
	rules := r.Header.rules()
	_, known := rules.Items[item]
	switch {
	case err != nil || known || !rules.HasStock() || item == "" && rules.Items == nil:
		return item, err
	case item == "":
		return "", errors.New("it has no item")
	case rules.Items == nil:
		return "", fmt.Errorf(`it has an item, so the header needs a stock by item, as in "stock": {%.40q: 10}`, item)
	}
	return "", fmt.Errorf("the header's stock has no item %.40q", item)
}

// unique takes one value, or a list of them.
func (r *Reader) unique(value gjson.Result) (string, error) {
	var all []string
	for _, each := range value.Array() {
		text, err := identity("unique", each)
		if err != nil {
			return "", err
		}
		all = append(all, text)
	}
	if all != nil && !r.Header.Unique {
		return "", errors.New(`it has unique, so the header needs "unique": true`)
	}
	return strings.Join(all, "\n"), nil
}

// cancelLine is where a click of a cancel is, with its own id and its claim's.
type cancelLine struct {
	number int
	id, of int64
}

// checkCancels refuses a cancel of no claim. The grant that was meant would pass for held, and its units for oversold.
func (r *Reader) checkCancels(clicks []cancelLine) error {
	if r.Cut != "" { // the claim may be among the missing lines
		return nil
	}
	isCancel := map[int64]bool{}
	for _, click := range clicks {
		isCancel[click.id] = true
	}
	for _, click := range clicks {
		seen := r.ids[click.of/64]&(1<<(click.of%64)) != 0
		if !seen || isCancel[click.of] {
			return fmt.Errorf("line %d: it cancels claim %d, and the history has no such claim", click.number, click.of)
		}
	}
	return nil
}
