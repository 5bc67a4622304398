package reply

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Source is what gives the replies.
type Source int

// The sources.
const (
	Service Source = iota
	Script         // has no status, and a bare value means reply=value
)

// Condition is tests that must all be true of a reply.
type Condition []test

type test struct {
	onStatus bool
	field    Field
	op       string
	value    string
	quoted   bool // so it is text, even if it looks like a number

	// These follow from the value. Plain is its longest run of ASCII letters and digits, which nothing escapes.
	plain    string
	isNumber bool // as a person would type one
}

var (
	testSyntax  = regexp.MustCompile(`(?s)^(.*?)(!=|!~|<=|>=|==|=|<|>|~)(.*)$`)
	statusValue = regexp.MustCompile(`^[1-5](\d\d|xx)$`)

	plainRuns = regexp.MustCompile(`[A-Za-z0-9]+`)

	// Bounded, since the other side chooses the text.
	number = regexp.MustCompile(`^[-+]?\d{1,60}(\.\d{1,60})?([eE][-+]?\d{1,2})?$`)
	// Text such as 0E01 is a code, and not zero times ten.
	decimal = regexp.MustCompile(`^[-+]?\d{1,60}(\.\d{1,60})?$`)
	// Nobody types a number with leading zeros, so 007 is a code too.
	typedNumber = regexp.MustCompile(`^[-+]?(0|[1-9]\d*)(\.\d+)?$`)
)

// ParseCondition reads tests joined by &&, such as "status=200 && json.code!=0".
func ParseCondition(text string, source Source) (c Condition, err error) {
	if strings.Contains(text, "||") {
		return nil, errors.New("there is no ||; repeat the flag instead")
	}
	for part := range strings.SplitSeq(text, "&&") {
		t, err := parseTest(strings.TrimSpace(part), source)
		if err != nil {
			return nil, err
		}
		c = append(c, t)
	}
	return c, nil
}

func parseTest(text string, source Source) (t test, err error) {
	parts := testSyntax.FindStringSubmatch(text)
	switch {
	case parts != nil:
	case source == Script && text != "":
		parts = []string{text, "reply", "=", text}
	default:
		return t, errors.New("write a test such as status=409, json.code=0 or 'body~sold out'")
	}
	name := strings.TrimSpace(parts[1])
	t.op, t.value = strings.Replace(parts[2], "==", "=", 1), strings.TrimSpace(parts[3])
	if t.value == "" {
		return t, fmt.Errorf(`%s has no value after it; write "" for an empty one`, parts[2])
	}
	if n := len(t.value); n > 1 && t.value[0] == t.value[n-1] && (t.value[0] == '"' || t.value[0] == '\'') {
		t.value, t.quoted = t.value[1:n-1], true
	}

	t.isNumber = typedNumber.MatchString(t.value)
	for _, run := range plainRuns.FindAllString(t.value, -1) {
		if len(run) > len(t.plain) {
			t.plain = run
		}
	}

	var known bool
	t.field, known = ParseField(name)
	t.onStatus = strings.EqualFold(name, "status")
	switch {
	case source == Script && (t.onStatus || !t.field.InBody()):
		return t, errors.New("a script's reply has no status or headers; test reply or json.PATH")
	case t.onStatus:
		if t.value = strings.ToLower(t.value); !statusValue.MatchString(t.value) || strings.Contains(t.op, "~") {
			return t, errors.New("compare status with one code or class, such as 409 or 4xx; repeat the flag for several")
		}
	case !known:
		return t, fmt.Errorf("there is no %q to test; use status, body, json.PATH or header.NAME", name)
	}
	if strings.ContainsAny(t.op, "<>") && !number.MatchString(t.value) {
		return t, fmt.Errorf("%s needs a number, and %q is none", t.op, t.value)
	}
	return t, nil
}

func (c Condition) matches(r Reply) bool {
	return !slices.ContainsFunc(c, func(t test) bool { return !t.passes(r) })
}

// precision counts the tests that say what the body or a header does hold.
func (c Condition) precision() (n int) {
	for _, t := range c {
		if !t.onStatus && t.positive() {
			n++
		}
	}
	return n
}

func (t test) positive() bool { return t.op[0] != '!' }

func (t test) onBody() bool { return !t.onStatus && t.field.InBody() }

func (t test) isASCII() bool { return utf8.RuneCountInString(t.value) == len(t.value) }

// within reports whether another condition has all of this one's tests.
func (c Condition) within(other Condition) bool {
	for _, t := range c {
		if !slices.ContainsFunc(other, t.sameAs) {
			return false
		}
	}
	return true
}

func (t test) sameAs(other test) bool {
	t.field.name, other.field.name = "", "" // body and reply are one field
	t.quoted = other.quoted
	return t == other
}

// passes is false for a field that the reply lacks, even under != and !~: a
// proxy's error page is no evidence about json.code.
func (t test) passes(r Reply) bool {
	if t.searchesBody() {
		return t.isInBody(r) == t.positive()
	}
	got, ok := t.read(r)
	if !ok {
		return false
	}
	if strings.ContainsAny(t.op, "<>") {
		order, comparable := compare(got, t.value)
		return comparable && strings.Contains(t.op, "<=>"[order+1:order+2])
	}

	return t.findsInAnySpelling(r, got) == t.positive()
}

func (t test) searchesBody() bool {
	return t.onBody() && t.field.path == "" && strings.HasSuffix(t.op, "~")
}

// isInBody undoes the escapes of a large page only if the value could be hidden by them.
func (t test) isInBody(r Reply) bool {
	body := view(bytes.TrimSpace(r.Body))
	at := strings.Index(body, t.plain)
	switch {
	case at < 0:
		return false
	case strings.Contains(body[max(at-len(t.value), 0):], t.value):
		return true
	}
	return t.findsInAnySpelling(r, value{text: view(r.Text())})
}

func (t test) findsInAnySpelling(r Reply, got value) bool {
	if t.finds(got) {
		return true
	}
	return !t.onStatus && slices.ContainsFunc(t.field.otherSpellings(r, got.text), func(text string) bool { return t.finds(value{text: text}) })
}

// finds reports whether a value contains or equals the test's, as its operator asks.
func (t test) finds(got value) bool {
	if strings.HasSuffix(t.op, "~") {
		return strings.Contains(got.text, t.value)
	}
	if got.text == t.value {
		return true
	}
	if !got.isNumber && (t.quoted || !t.isNumber) {
		return false
	}
	order, comparable := compare(got, t.value)
	return comparable && order == 0
}

func (t test) read(r Reply) (value, bool) {
	if !t.onStatus {
		return t.field.in(r)
	}
	if strings.HasSuffix(t.value, "xx") {
		return value{text: strconv.Itoa(r.Status/100) + "xx"}, true
	}
	return value{text: strconv.Itoa(r.Status)}, true
}

// compare orders numbers exactly. Other texts are not comparable.
func compare(got value, want string) (order int, comparable bool) {
	if x, err := strconv.ParseInt(got.text, 10, 64); err == nil {
		if y, err := strconv.ParseInt(want, 10, 64); err == nil {
			return cmp.Compare(x, y), true
		}
	}

	form := decimal
	if got.isNumber {
		form = number
	}
	if !number.MatchString(want) || !form.MatchString(got.text) {
		return 0, false
	}
	x, _ := new(big.Rat).SetString(got.text)
	y, _ := new(big.Rat).SetString(want)
	return x.Cmp(y), true
}
