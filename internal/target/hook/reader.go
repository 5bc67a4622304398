package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/target/auditjson"
	"seckill/scenarios"
)

// Reader makes an audit of what a command printed. It refuses whatever could mean two things.
type Reader struct {
	Load   spec.Load
	IsUser func(name string) bool
}

// What a column holds, by its name.
var (
	userColumn  = regexp.MustCompile(`(?i)^((user|holder|customer|buyer|winner|account|member|owner)(_?(id|name))?|uid|e?mail|name|login)$`)
	itemColumn  = regexp.MustCompile(`(?i)^(item|sku|product)(_?id)?$`)
	unitsColumn = regexp.MustCompile(`(?i)^(issued|quantity|qty|units|sold|total|n|(count|sum|coalesce|ifnull)(\(.*)?|\$number\w+)$`)
	leftColumn  = regexp.MustCompile(`(?i)^(remaining|left|available|stock|balance)$`)
	idColumn    = regexp.MustCompile(`(^|_)(?i:id)$|Id$`)
	// anyColumn is a word, or the expression that mysql gives as a name.
	anyColumn = regexp.MustCompile(`^([\pL_][\pL\w]*|\?column\?|.*\w\(.*\)|\S+ ?- ?\S+)$`)

	number       = regexp.MustCompile(`^\d+(\.0*)?$`)
	zeroFraction = regexp.MustCompile(`\.0*$`)
)

// Read may return an audit together with target.ErrBlank or target.ErrLoneNumber.
func (r Reader) Read(printed string) (scenarios.Audit, error) {
	if !utf8.ValidString(printed) { // such a holder could match no user
		return scenarios.Audit{}, errors.New("its output is not UTF-8")
	}
	lines := linesOf(strings.TrimPrefix(printed, "\ufeff"))
	switch {
	case lines == nil:
		return blank()
	case isDocument(lines[0]):
		return r.readDocument(strings.Join(lines, "\n"))
	case len(lines) == 1 && strings.HasPrefix(lines[0], "(integer) "):
		return countOf(cellsOf(lines[0])[0])
	case len(lines) == 1 && gjson.Valid(lines[0]) && gjson.Parse(lines[0]).Type == gjson.Number:
		lines[0] = gjson.Parse(lines[0]).String() // without an exponent
	case len(lines) == 1:
		lines[0] = typed.ReplaceAllString(lines[0], "$1")
	}

	t, err := tableOf(lines)
	if err != nil {
		return scenarios.Audit{}, err
	}
	if t.columns == nil && !t.isList && r.isHeader(t.rows[0], t.rows[1:]) {
		t.columns, t.rows = t.rows[0], t.rows[1:]
		if len(t.rows) == 0 && len(t.columns) == 1 { // its one row may be a NULL, printed as a blank line
			t.rows = [][]string{{""}}
		}
	}
	return r.readTable(t)
}

func blank() (scenarios.Audit, error) {
	return scenarios.Audit{Holders: map[string]int64{}}, target.ErrBlank
}

func (r Reader) readDocument(text string) (_ scenarios.Audit, err error) {
	if !json.Valid([]byte(text)) {
		if text, err = jsonOf(text); err != nil {
			return scenarios.Audit{}, err
		}
	}
	document := gjson.Parse(text)
	if document.IsArray() {
		return r.readTable(tableOfJSON(document))
	}

	issued, holders := document.Get("issued"), document.Get("holders")
	if issued.Exists() || holders.Exists() {
		if issued.String() == "" && holders.String() == "" {
			return blank()
		}
		return auditjson.Parse([]byte(text))
	}
	t := tableOfJSON(document)
	switch {
	case t.columns == nil:
		return blank()
	case !slices.ContainsFunc(t.columns, isKnownColumn): // such as {"status": 404}
		return scenarios.Audit{}, errors.New("it gives no count of issued coupons")
	}
	return r.readTable(t)
}

func isKnownColumn(name string) bool {
	return userColumn.MatchString(name) || itemColumn.MatchString(name) || unitsColumn.MatchString(name)
}

// isHeader reports whether the first row names the columns. Only its words can tell in mysql's default output, or in CSV.
func (r Reader) isHeader(first []string, rest [][]string) bool {
	if slices.ContainsFunc(first, r.IsUser) {
		return false
	}
	if slices.ContainsFunc(first, isKnownColumn) || idColumn.MatchString(first[0]) {
		return true
	}
	if len(rest) == 0 || !anyColumn.MatchString(first[0]) {
		return false
	}
	below := rest[0][0]
	return below == "" || number.MatchString(below) || isDocument(below)
}

func (r Reader) readTable(t table) (scenarios.Audit, error) {
	width := max(len(t.columns), 1)
	for _, row := range t.rows {
		if t.columns == nil && len(row) > 1 {
			return scenarios.Audit{}, manyColumns(len(row))
		}
		if len(row) != width {
			return scenarios.Audit{}, errors.New("its rows differ in their columns")
		}
	}
	if width > 1 {
		return r.readColumns(t)
	}

	name := strings.Join(t.columns, "")
	isList := t.isList || userColumn.MatchString(name) || idColumn.MatchString(name)
	switch {
	case leftColumn.MatchString(name):
		return scenarios.Audit{}, fmt.Errorf("its column %s seems to count what is left; subtract that from $SECKILL_STOCK, or name it issued", name)
	case len(t.rows) == 0 && !isList, len(t.rows) == 1 && t.rows[0][0] == "":
		return blank()
	case len(t.rows) == 1 && isDocument(t.rows[0][0]):
		return r.readDocument(t.rows[0][0])
	case len(t.rows) == 1 && unitsColumn.MatchString(name):
		return countOf(t.rows[0][0])
	case len(t.rows) == 1 && !isList && number.MatchString(t.rows[0][0]):
		return r.readLoneNumber(t)
	case unitsColumn.MatchString(name):
		return scenarios.Audit{}, fmt.Errorf("it has %d rows, and any could be the count; add them up, or add a column named item", len(t.rows))
	}
	return r.readHolders(t.rows, 0, -1, -1)
}

func countOf(cell string) (audit scenarios.Audit, err error) {
	audit.Issued, err = auditjson.ParseCount(gjson.Result{Type: gjson.String, Str: zeroFraction.ReplaceAllString(cell, "")})
	return audit, err
}

// readLoneNumber is for what is either a count or a list of one holder.
func (r Reader) readLoneNumber(t table) (scenarios.Audit, error) {
	cell := t.rows[0][0]
	audit, err := countOf(cell)
	switch {
	case !r.IsUser(cell) || err == nil && audit.Issued <= 1:
		return audit, err
	case err != nil || audit.Issued/r.Load.Units().Most > r.Load.Claims: // more than the sale asked for
		return r.readHolders(t.rows, 0, -1, -1)
	}
	return audit, target.ErrLoneNumber
}

func manyColumns(n int) error {
	return fmt.Errorf("it has %d columns, and could mean more than one count; print one, or name them user, item and quantity", n)
}

// readColumns takes users with their items or quantities, or items with their counts.
func (r Reader) readColumns(t table) (scenarios.Audit, error) {
	user := slices.IndexFunc(t.columns, userColumn.MatchString)
	item := slices.IndexFunc(t.columns, itemColumn.MatchString)
	units := slices.IndexFunc(t.columns, unitsColumn.MatchString)
	for i := range t.columns {
		if i != user && i != item && i != units { // it might say that an order was cancelled
			return scenarios.Audit{}, manyColumns(len(t.columns))
		}
	}
	if user >= 0 {
		return r.readHolders(t.rows, user, item, units)
	}

	var counts []string
	for _, row := range t.rows {
		if row[units] != "" {
			counts = append(counts, quoted(row[item])+":"+quoted(zeroFraction.ReplaceAllString(row[units], "")))
		}
	}
	return auditjson.Parse([]byte(`{"issued": {` + strings.Join(counts, ",") + `}}`))
}

func quoted(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// readHolders takes the places of the columns, with -1 for one that is missing.
func (r Reader) readHolders(rows [][]string, user, item, units int) (scenarios.Audit, error) {
	audit := scenarios.Audit{Holders: map[string]int64{}}
	if err := r.checkUsers(rows, user); err != nil {
		return audit, err
	}
	if units < 0 && r.Load.Units().Most > 1 {
		return audit, errors.New("it lists holders, and not how many units each has; add a column named quantity, or print their sum")
	}

	for _, row := range rows {
		held := auditjson.Holding{User: row[user], Quantity: 1}
		if item >= 0 {
			held.Item = row[item]
		}
		if units >= 0 {
			count, err := countOf(row[units])
			if err != nil || count.Issued > spec.MostClaims {
				return audit, auditjson.ErrBadQuantity
			}
			held.Quantity = count.Issued
		}
		if err := auditjson.AddHolding(&audit, held); err != nil {
			return audit, err
		}
	}
	return audit, nil
}

// checkUsers keeps a stray line, or a list of something else, from passing for phantom grants.
func (r Reader) checkUsers(rows [][]string, user int) error {
	strangers, numbers := 0, 0
	for _, row := range rows {
		if !r.IsUser(row[user]) {
			strangers++
		}
		if number.MatchString(row[user]) {
			numbers++
		}
	}
	if strangers == 0 {
		return nil
	}
	if 2*strangers >= len(rows) {
		return errors.New("it is no count, and half or more of its rows name no user of this sale; print one number, or the holders as {{user}} spells them")
	}

	for i, row := range rows {
		name := row[user]
		isOdd := name == "" || strings.Contains(name, " ") || !number.MatchString(name) && (i == 0 || 2*numbers > len(rows))
		if isOdd && !r.IsUser(name) {
			return fmt.Errorf("its row %d names no user of this sale, and could be a holder, a header or a remark", i+1)
		}
	}
	return nil
}
