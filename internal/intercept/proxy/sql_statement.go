package proxy

import (
	"regexp"
	"strings"

	"seckill/internal/redact"
)

// sqlLimit is how much of a query's text is read. A longer one counts as a Write of unknown tables.
const sqlLimit = 256 << 10

// statement is one SQL statement, with its parameters filled in.
type statement struct {
	effect
	text, shape string
	picks       []string
	adds        bool
	secret      bool // it may hold a password, so its values are hidden
}

// parse leaves out the statements that only prepare or close another. The parameters are written as SQL.
func (d dialect) parse(sql string, parameters []string) (statements []statement) {
	read := sql[:min(len(sql), sqlLimit)]
	secret := redact.NamesPassword(read)
	for _, tokens := range d.statements(read) {
		if tokens[0].is("deallocate") || tokens[0].is("prepare") && !tokenAt(tokens, 1).is("transaction") {
			continue
		}
		statements = append(statements, statement{
			effect: effectOf(tokens), text: sqlText(tokens, parameters, secret), shape: sqlShape(tokens),
			picks: picksOf(tokens, parameters, secret), adds: tokens[0].is("insert"), secret: secret,
		})
	}
	if len(sql) > sqlLimit {
		statements = append(statements, unknownStatement("…"))
	}
	return statements
}

func unknownStatement(text string) statement {
	return statement{effect: effect{kind: Write, storage: uncounted}, text: text, shape: text}
}

func sqlText(tokens []token, parameters []string, secret bool) string {
	var text strings.Builder
	for _, t := range tokens {
		if text.Len() > sqlLimit { // a parameter may be used many times
			break
		}
		if t.spaced {
			text.WriteByte(' ')
		}
		switch {
		case secret && (t.kind == valueToken || t.kind == parameterToken):
			text.WriteString(hidden)
		case t.kind == parameterToken && t.position >= 0 && t.position < len(parameters):
			text.WriteString(parameters[t.position])
		default:
			text.WriteString(t.text)
		}
	}
	return strings.TrimSpace(text.String())
}

// sqlString writes a parameter as a string literal.
func sqlString(value string) string {
	return "'" + strings.ReplaceAll(showValue(value), "'", "''") + "'"
}

var (
	signedValue = regexp.MustCompile(`([-+*/=<>(,\[]|\b(?:select|and|between|then|else)) - \?`)
	valueList   = regexp.MustCompile(`\?(?: , \?)+`)
	rowList     = regexp.MustCompile(`\( \? \)(?: , \( \? \))+`)
)

func sqlShape(tokens []token) string {
	words := make([]string, 0, len(tokens))
	for i, t := range tokens {
		savepointName := tokenAt(tokens, i-1).is("savepoint") // an ORM makes a new one each time
		switch {
		case t.kind == valueToken, t.kind == parameterToken, t.is("true"), t.is("false"), t.is("null"), savepointName:
			words = append(words, "?")
		case t.isName():
			words = append(words, t.word)
		default:
			words = append(words, t.text)
		}
	}
	shape := signedValue.ReplaceAllString(strings.Join(words, " "), "$1 ?")
	shape = valueList.ReplaceAllString(shape, "?")
	return rowList.ReplaceAllString(shape, "( ? )")
}
