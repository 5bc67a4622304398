package reply

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
}

var (
	testSyntax  = regexp.MustCompile(`(?s)^(.*?)(!=|!~|<=|>=|==|=|<|>|~)(.*)$`)
	statusValue = regexp.MustCompile(`^[1-5](\d\d|xx)$`)

	// Bounded, since the other side chooses the text.
	number = regexp.MustCompile(`^[-+]?\d{1,60}(\.\d{1,60})?([eE][-+]?\d{1,2})?$`)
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
		t.value = t.value[1 : n-1]
	}

	var known bool
	t.field, known = ParseField(name)
	switch t.onStatus = strings.EqualFold(name, "status"); {
	case t.onStatus && source == Script:
		return t, errors.New("a script's reply has no status; test reply or json.PATH")
	case t.onStatus:
		if t.value = strings.ToLower(t.value); !statusValue.MatchString(t.value) || strings.Contains(t.op, "~") {
			return t, errors.New("compare status with one code or class, such as 409 or 4xx; repeat the flag for several")
		}
	case !known:
		return t, fmt.Errorf("there is no %q to test; use status, body or json.PATH", name)
	}
	if strings.ContainsAny(t.op, "<>") && !number.MatchString(t.value) {
		return t, fmt.Errorf("%s needs a number, and %q is none", t.op, t.value)
	}
	return t, nil
}

func (c Condition) matches(r Reply) bool {
	return !slices.ContainsFunc(c, func(t test) bool { return !t.passes(r) })
}

// precision counts the tests that say what the body does hold.
func (c Condition) precision() (n int) {
	for _, t := range c {
		if !t.onStatus && t.op[0] != '!' {
			n++
		}
	}
	return n
}

// passes is false for a field that the reply lacks, even under != and !~: a
// proxy's error page is no evidence about json.code.
func (t test) passes(r Reply) bool {
	got, ok := t.read(r)
	if !ok {
		return false
	}
	if strings.HasSuffix(t.op, "~") {
		return strings.Contains(got, t.value) == (t.op == "~")
	}
	order, comparable := compare(got, t.value)
	switch {
	case t.op == "!=":
		return !comparable || order != 0
	case !comparable:
		return false
	}
	return strings.Contains(t.op, "<=>"[order+1:order+2])
}

func (t test) read(r Reply) (string, bool) {
	if !t.onStatus {
		return t.field.In(r)
	}
	if strings.HasSuffix(t.value, "xx") {
		return strconv.Itoa(r.Status/100) + "xx", true
	}
	return strconv.Itoa(r.Status), true
}

// compare orders numbers exactly. Other texts are equal or not comparable.
func compare(a, b string) (order int, comparable bool) {
	if a == b {
		return 0, true
	}
	if x, err := strconv.ParseInt(a, 10, 64); err == nil {
		if y, err := strconv.ParseInt(b, 10, 64); err == nil {
			return cmp.Compare(x, y), true
		}
	}
	if !number.MatchString(a) || !number.MatchString(b) {
		return 0, false
	}
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y), true
}
