package reply

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"

	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// wholeNumber also takes money that is whole, such as 5.00.
var wholeNumber = regexp.MustCompile(`^(\d{1,18})(\.0+)?$`)

func parseUnits(text string) (units int64, isWhole bool) {
	digits := wholeNumber.FindStringSubmatch(text)
	if digits == nil {
		return 0, false
	}
	units, _ = strconv.ParseInt(digits[1], 10, 64) // the pattern has checked them
	return units, true
}

// notAnAmount matches the fields whose small numbers are something else than the units of a grant.
var notAnAmount = regexp.MustCompile(`(?i)\b(id|no|number|order|code|status|remain(ing)?|left|stock|balance)$`)

// Amounts returns the numbers in a grant's reply that may say how many units it gave, of those that were asked for.
func Amounts(r Reply, asked int64) (amounts []load.Amount) {
	add := func(field, text string) {
		units, isWhole := parseUnits(text)
		if isWhole && units <= asked && !notAnAmount.MatchString(wordBreaks.ReplaceAllString(field, "$1 $2")) {
			amounts = append(amounts, load.Amount{Field: field, Units: units})
		}
	}
	if document := gjson.ParseBytes(r.Body); document.Type == gjson.JSON {
		eachScalar("json", document, 0, add)
	} else if text := r.Text(); len(text) <= longestText {
		add("body", string(text))
	}
	return amounts
}

// Units returns how many a grant says that it gave, of those that were asked for. Its errors quote nothing of the reply.
func (f Field) Units(r Reply, asked int64) (int64, error) {
	text, found := f.ID(r)
	if !found {
		return 0, load.Diagnosis(fmt.Sprintf("the granted reply has no %s for --granted-units", f))
	}
	units, isWhole := parseUnits(text)
	if !isWhole {
		return 0, load.Diagnosis(fmt.Sprintf("%s is not a whole number of units, as --granted-units needs; count money in cents", f))
	}
	if units > asked {
		return 0, load.Diagnosis(fmt.Sprintf("%s is more than the claim asked for; --granted-units must count the same units as {{quantity}}", f))
	}
	return units, nil
}

// OfNothing is what a reply means that gave no units. It is the refusal, unless it says that it has not decided.
func (r Reply) OfNothing(refusal scenarios.Outcome) Reading {
	switch said := r.Said(); {
	case r.Status == http.StatusAccepted || said.Has(load.Waiting):
		return Reading{}
	case said.Has(load.Busy):
		return Reading{Outcome: scenarios.Shed, Given: true, Named: true}
	}
	return Reading{Outcome: refusal, Given: true, Named: true}
}
