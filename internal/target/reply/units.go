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

var (
	// notAnAmount matches the fields whose small numbers are something else than the units of a grant.
	notAnAmount = regexp.MustCompile(`(?i)\b(id|no|number|order|code|status|remain(ing)?|left|stock|balance)$`)
	// amountInText is a number after a word, as in "Added 2 to your order".
	amountInText = regexp.MustCompile(`([A-Za-z]+:? )(\d+)\b`)
)

// Amounts returns the numbers in a grant's reply that may say how many units it gave, of those that were asked for.
func Amounts(r Reply, asked int64) (amounts []load.Amount) {
	add := func(field, text string) {
		units, isWhole := parseUnits(text)
		if isWhole && units <= asked && !notAnAmount.MatchString(wordBreaks.ReplaceAllString(field, "$1 $2")) {
			amounts = append(amounts, load.Amount{Field: field, Units: units})
		}
	}
	if document := gjson.ParseBytes(r.Body); document.Type == gjson.JSON {
		eachValue("json", document, 0, func(field string, value gjson.Result) { add(field, totalOf(value.String())) })
	} else if text := r.Text(); len(text) <= longestText {
		add("body", string(text))
		for _, found := range amountInText.FindAllStringSubmatch(string(text), -1) {
			add("regex:"+found[1]+`(\d+)`, found[2])
		}
	}
	return amounts
}

// totalOf returns the length of a JSON list, the sum of an object of counts such as {"A": 2}, and any other text as it is.
func totalOf(text string) string {
	value := gjson.Parse(text)
	switch {
	case value.IsArray():
		return value.Get("#").Raw
	case !value.IsObject():
		return text
	}
	var sum int64
	for _, member := range value.ForEach {
		units, isWhole := parseUnits(member.String())
		if !isWhole {
			return text
		}
		sum += units
	}
	return strconv.FormatInt(sum, 10)
}

// Units returns how many a grant says that it gave, of those that were asked for. Its errors quote nothing of the reply.
func (f Field) Units(r Reply, asked int64) (int64, error) {
	text, found := f.ID(r)
	if !found {
		return 0, load.Diagnosis(fmt.Sprintf("the granted reply has no %s for --granted-units", f))
	}
	units, isWhole := parseUnits(totalOf(text))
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
