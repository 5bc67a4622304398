package reply

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"seckill/internal/traffic/load"
)

const (
	deepest          = 6   // level of JSON that is looked at
	longestText      = 120 // bytes of a value that can be a code or a message
	longestNamedCode = 12  // the same, in a field that is named as a code is
	longestCode      = 7   // characters of a number that can be one
)

// digest is an FNV-1a hash. It is the same in every process, so that workers agree on the kinds.
type digest uint64

const emptyDigest digest = 14695981039346656037

func (d digest) with(n uint64) digest { return (d ^ digest(n)) * 1099511628211 }

func (d digest) withText(text string) digest {
	for i := range len(text) {
		d = d.with(uint64(text[i]))
	}
	return d.with(0)
}

// short is never 0.
func (d digest) short() uint32 { return uint32(d>>32) ^ uint32(d) | 1 }

// outline is what is left of a reply without its data: its status, its fields, and the values that may be codes.
type outline struct {
	data map[digest]bool // the fields whose values are left out
	sum  digest

	// These are filled only if explains is true, which is slow.
	explains bool
	marks    []load.Mark
	values   []fieldValue
}

type fieldValue struct{ field, value digest }

// place is where a value is. Its name is empty unless the outline explains.
type place struct {
	id    digest
	key   string
	name  string
	depth int
	// within is the text with the markup around it, for a value that is too short to be searched for alone.
	within string
}

// field names the place among the marks.
func (at place) field() string {
	if at.name == "body" {
		return "body " + strconv.FormatUint(uint64(at.id), 16)
	}
	return at.name
}

// mayBeCode reports whether a value with digits is short enough for that.
func (at place) mayBeCode(value string) bool {
	return len(value) <= longestCode || len(value) <= longestNamedCode && isAmong(codeKeys, at.key)
}

// standsForNothing is true of what a service gives in place of an id. It counts even in a field of data.
func standsForNothing(value string) bool {
	return value == "" || value == "0" || len(value) == 2 && value[0] == '-'
}

// ofHead begins the outline with all but the body.
func (o *outline) ofHead(r Reply, meaning Reading, headers []string) digest {
	o.sum = emptyDigest.with(uint64(r.Status)).with(uint64(meaning.Outcome)).with(uint64(meaning.AlsoMet))
	for _, name := range headers {
		if value := r.HeaderText(name); value != "" {
			o.addText(place{id: emptyDigest.withText(name), key: "body", name: "header." + strings.ToLower(name)}, value, "~")
		}
	}
	if o.explains && r.Status != 0 {
		o.marks = append(o.marks, load.Mark{Field: "status", Condition: "status=" + strconv.Itoa(r.Status), Sense: senseOfStatus(r.Status), Telling: true})
	}
	return o.sum
}

// ofBody ends it.
func (o *outline) ofBody(r Reply, meaning Reading) digest {
	body := strings.TrimSpace(view(r.Body)) // marks copy what they keep
	switch {
	case strings.HasPrefix(body, "{") || strings.HasPrefix(body, "["):
		o.addJSON(place{id: emptyDigest, name: "json"}, gjson.Parse(body))
	case strings.HasPrefix(body, "<"):
		for part := range partsOfPage(body, meaning) {
			o.addText(part.place(), part.text, "~")
		}
	case r.Status == 0:
		o.addScalar(place{id: emptyDigest, key: "body", name: "reply"}, body)
	default:
		o.addScalar(place{id: emptyDigest, key: "body", name: "body"}, body)
	}
	return o.sum
}

func (o *outline) addJSON(at place, value gjson.Result) {
	o.sum = o.sum.with(uint64(at.id)).with(uint64(value.Type))
	switch value.Type {
	case gjson.JSON:
		o.addMembers(at, value)
	case gjson.String:
		o.addPresence(at, value.Str != "")
		o.addText(at, value.Str, "=")
	case gjson.Number:
		o.addPresence(at, false)
		o.addNumber(at, value.Raw)
	case gjson.True, gjson.False:
		o.mark(at, "=", value.Raw, senseOfBoolean(at.key, value.Type == gjson.True))
	case gjson.Null:
		o.mark(at, "=", "null", load.Neutral)
	}
}

// addMembers looks only at the first of a list, and skips keys that are ids.
func (o *outline) addMembers(at place, container gjson.Result) {
	isList, isEmpty := container.IsArray(), true
	container.ForEach(func(key, value gjson.Result) bool {
		isEmpty = false
		name := key.Str
		if isList {
			name = "0"
		}
		if at.depth < deepest && (isList || !isSerial(name)) {
			inner := place{id: at.id.withText(name), key: name, depth: at.depth + 1}
			if o.explains {
				inner.name = at.name + "." + name
			}
			o.addJSON(inner, value)
		}
		return !isList
	})
	if at.depth > 0 {
		o.addPresence(at, !isEmpty)
	}
}

// addPresence marks that a field is there. One that has something in it may be an error.
func (o *outline) addPresence(at place, hasContent bool) {
	if !o.explains {
		return
	}
	sense := load.Neutral
	if hasContent && namesFailure(at.key) {
		sense = load.No
	}
	o.marks = append(o.marks, load.Mark{Field: at.name, Condition: at.name + "!=null", Sense: sense, Data: o.data[at.id]})
}

// addScalar takes a whole body that is neither JSON's list or object nor a page.
func (o *outline) addScalar(at place, body string) {
	if body == "" {
		return
	}
	if len(body) <= longestText && strings.Trim(body, "-0123456789") == "" {
		o.addNumber(at, body)
		return
	}
	firstLine, _, isLonger := strings.Cut(body, "\n")
	if isLonger || strings.HasPrefix(body, `"`) {
		o.addText(at, strings.Trim(firstLine, "\"\r"), "~")
		return
	}
	o.addText(at, body, "=")
}

func (o *outline) addNumber(at place, number string) {
	if !at.mayBeCode(number) || o.data[at.id] && !standsForNothing(number) {
		o.markData(at)
		return
	}
	o.addValue(at, number)
	if o.explains {
		o.mark(at, "=", number, senseOfNumber(at.key, number))
	}
}

// addText leaves out the words that have digits. A text that says no counts even in a field of data.
func (o *outline) addText(at place, text, operator string) {
	stable := ""
	if len(text) <= longestText {
		stable = text
		if o.data[at.id] || !at.mayBeCode(text) {
			stable = longestWithoutDigits(text)
		}
	}
	switch {
	case standsForNothing(text):
		stable, o.sum = text, o.sum.with(1) // unlike an id, which leaves no text either
	case o.data[at.id] && (!isTelling(at.key) || senseOfText(at.key, stable) < load.No):
		o.markData(at)
		return
	}
	o.addValue(at, stable)
	if stable != text {
		operator, at.within = "~", ""
	}
	if o.explains && (stable != "" || text == "") {
		o.mark(at, operator, stable, senseOfText(at.key, stable))
	}
}

func (o *outline) addValue(at place, text string) {
	value := emptyDigest.withText(text)
	o.sum = o.sum.with(uint64(value))
	if o.explains {
		o.values = append(o.values, fieldValue{at.id, value})
	}
}

func (o *outline) markData(at place) {
	if o.explains && at.depth == 0 && o.data[at.id] { // the fields of JSON have their presence for this
		o.marks = append(o.marks, load.Mark{Field: at.field(), Condition: at.name + `!=""`, Data: true})
	}
}

func (o *outline) mark(at place, operator, value string, sense load.Sense) {
	if !o.explains || strings.Contains(value, "&&") || strings.Contains(value, "||") {
		return
	}
	searched := cmp.Or(value, `""`)
	if at.within != "" && len(value) <= longestCode {
		searched = at.within
	}
	o.marks = append(o.marks, load.Mark{
		Field: at.field(), Value: strings.Clone(value), Condition: at.name + operator + searched, Sense: sense, Telling: isTelling(at.key),
	})
}

// longestWithoutDigits returns the longest run of a text's words that have none.
func longestWithoutDigits(text string) (longest string) {
	const digits, spaces = "0123456789", " /?&=:,;#"
	if !strings.ContainsAny(text, digits) {
		return text
	}
	for text != "" {
		run, rest := text, ""
		if digit := strings.IndexAny(text, digits); digit >= 0 {
			run = text[:strings.LastIndexAny(text[:digit], spaces)+1]
			if end := strings.IndexAny(text[digit:], spaces); end >= 0 {
				rest = text[digit+end:]
			}
		}
		if run = strings.Trim(run, spaces); len(run) > len(longest) {
			longest = run
		}
		text = rest
	}
	return longest
}

// isSerial is true of a key with too many digits to be a name, such as line1 or sha256.
func isSerial(key string) bool {
	digits := 0
	for i := range len(key) {
		if '0' <= key[i] && key[i] <= '9' {
			digits++
		}
	}
	return digits > 3 || digits == len(key)
}
