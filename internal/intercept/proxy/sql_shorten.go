package proxy

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Shorten fits a command's Text into a length. SQL loses its middle, so that its table and its WHERE show.
func Shorten(text string, length int) string {
	fits := func() bool { return cut(text, length) == text }
	if fits() {
		return text
	}
	var statements [][]token
	if verb, _, _ := strings.Cut(strings.ToLower(text), " "); shortenedVerbs[strings.Trim(verb, ";")] {
		statements = postgresSQL.statements(text)
	}
	for _, shrink := range []func([]token) []token{withoutColumns, withoutQualifiers, withoutJoinConditions, withoutBrackets, withoutJoins, withoutValues} {
		if statements == nil || fits() {
			break
		}
		var texts []string
		for i := range statements {
			statements[i] = shrink(statements[i])
			texts = append(texts, sqlText(statements[i], nil, false))
		}
		text = strings.Join(texts, "; ")
	}
	if where := lastWhere.FindStringSubmatchIndex(text); where != nil && statements != nil && !fits() {
		head := cut(text[:where[2]], max(length/2, length-utf8.RuneCountInString(text[where[2]:])-1))
		text = head + text[where[2]:]
	}
	return cut(text, length)
}

var (
	lastWhere      = regexp.MustCompile(`(?i).*( where )`)
	shortenedVerbs = wordSet("select with insert update delete replace merge begin start set savepoint")
	joinWords      = wordSet("join left right inner full cross")
	afterJoins     = wordSet("where group order limit for set union")
)

// shortList is the most tokens that are not worth leaving out, as in count(*) AS n.
const shortList = 6

// elide puts "…" for each long run of tokens that follows a start. A run goes up to an end, or to a bracket that it did not open.
func elide(statement []token, starts func(i int) bool, ends func(token) bool) (kept []token) {
	for i := 0; i < len(statement); i++ {
		kept = append(kept, statement[i])
		if !starts(i) {
			continue
		}
		end, depth := i+1, 0
		for ; end < len(statement) && (depth > 0 || !ends(statement[end]) && !statement[end].is(")")); end++ {
			if statement[end].is("(") {
				depth++
			} else if statement[end].is(")") {
				depth--
			}
		}
		if end-i-1 > shortList {
			kept = append(kept, token{kind: symbolToken, text: "…", spaced: statement[i+1].spaced})
			i = end - 1
		}
	}
	return kept
}

func isOneOf(words map[string]bool, t token) bool { return t.kind == wordToken && words[t.word] }

func withoutColumns(statement []token) []token {
	starts := func(i int) bool { return statement[i].is("select") || statement[i].is("returning") }
	return elide(statement, starts, func(t token) bool { return t.is("from") })
}

// withoutQualifiers writes "Stock"."id" as "id", unless there is a join.
func withoutQualifiers(statement []token) (kept []token) {
	if slices.ContainsFunc(statement, func(t token) bool { return t.is("join") }) {
		return statement
	}
	for _, t := range statement {
		if last := len(kept) - 1; t.isName() && tokenAt(kept, last).is(".") && tokenAt(kept, last-1).isName() {
			t.spaced, kept = kept[last-1].spaced, kept[:last-1]
		}
		kept = append(kept, t)
	}
	return kept
}

func withoutJoinConditions(statement []token) []token {
	starts := func(i int) bool { return statement[i].is("on") && !tokenAt(statement, i+1).is("conflict") }
	return elide(statement, starts, func(t token) bool { return isOneOf(joinWords, t) || isOneOf(afterJoins, t) })
}

// withoutBrackets leaves out the lists of an INSERT.
func withoutBrackets(statement []token) []token {
	starts := func(i int) bool { return statement[0].is("insert") && statement[i].is("(") }
	return elide(statement, starts, func(token) bool { return false })
}

func withoutJoins(statement []token) []token {
	starts := func(i int) bool { return statement[i].is("join") }
	return elide(statement, starts, func(t token) bool { return isOneOf(afterJoins, t) })
}

// withoutValues keeps the first of an UPDATE's assignments.
func withoutValues(statement []token) []token {
	starts := func(i int) bool { return statement[0].is("update") && statement[i].is(",") }
	return elide(statement, starts, func(t token) bool { return t.is("where") })
}
