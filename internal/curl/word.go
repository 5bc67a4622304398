package curl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"seckill/internal/sys/textfile"
)

// word is an argument, or a part of a request that came from one.
type word struct {
	Text string
	line int
}

var (
	// reference matches a config's escape, a variable or a placeholder.
	reference   = regexp.MustCompile(`\$\$\{|\$\{\w+(?:\|urlencode)?\}|\{\{[^{}]*\}\}`)
	placeholder = regexp.MustCompile(`\{\{[^{}]*\}\}`)

	// marked is a variable while its word is expanded. No shell word can hold a NUL.
	marked = regexp.MustCompile(`\x00(\w+)\x00`)
)

const binaryData = "this is binary data, which a config cannot hold; put it in a file, and write -d @FILE"

func mark(variable string) string {
	if variable == "IFS" {
		return ""
	}
	return "\x00" + variable + "\x00"
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func (s *source) words(args []*syntax.Word) ([]word, error) {
	var words []word
	for _, arg := range args {
		line := lineOf(arg)
		if err := s.prepare(arg.Parts, false); err != nil {
			return nil, err
		}
		var fields []string
		for field, err := range expand.FieldsSeq(&expand.Config{Env: expand.FuncEnviron(mark)}, arg) {
			if err != nil {
				return nil, s.fail(line, "%v", err)
			}
			if len(fields) > 0 {
				return nil, s.fail(line, "bash would make several words of these braces; put them in quotes")
			}
			fields = append(fields, field)
		}
		text := strings.Join(fields, "")
		if !isText(marked.ReplaceAllString(text, "")) {
			return nil, s.fail(line, binaryData)
		}
		if strings.Contains(text, "$\x00") {
			return nil, s.fail(line, "a config cannot have a $ just before a variable; make it part of the variable")
		}
		text = strings.ReplaceAll(text, "${", "$${")
		words = append(words, word{marked.ReplaceAllString(text, "$${$1}"), line})
	}
	return words, nil
}

var plainVariable = regexp.MustCompile(`^\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\})$`)

// prepare refuses what only a running shell could expand, and mends a browser's escapes.
func (s *source) prepare(parts []syntax.WordPart, quoted bool) error {
	for _, part := range parts {
		var err error
		switch part := part.(type) {
		case *syntax.Lit:
			if !quoted {
				err = s.checkUnquoted(part)
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				err = s.mendEscapes(part)
			}
		case *syntax.DblQuoted:
			err = s.prepare(part.Parts, true)
		default:
			var written strings.Builder
			err = syntax.NewPrinter().Print(&written, part)
			if !plainVariable.MatchString(written.String()) {
				err = s.fail(lineOf(part), "only a shell could work out this value; write it out, or use a plain $NAME")
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkUnquoted finds what a web page or a chat puts in place of the shell's own characters.
func (s *source) checkUnquoted(literal *syntax.Lit) error {
	for _, r := range literal.Value {
		if textfile.IsOddSpace(r) || textfile.IsInvisible(r) || strings.ContainsRune("“”„‘’–—", r) {
			return s.fail(lineOf(literal), "this line has %s outside quotes; retype it in plain characters",
				textfile.Describe(r))
		}
	}
	return nil
}

var (
	surrogatePair = regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	highByte      = regexp.MustCompile(`\\\\|\\x[89a-fA-F][[:xdigit:]]`)
	zeroByte      = regexp.MustCompile(`\\(x00|u0000|000)`)
)

// mendEscapes deals with Firefox and Safari, which escape UTF-16 units in $'...':
// an emoji as two \u, and é as \xe9. Bash would not send the text that the browser did.
func (s *source) mendEscapes(quoted *syntax.SglQuoted) error {
	line := lineOf(quoted)
	if zeroByte.MatchString(strings.ReplaceAll(quoted.Value, `\\`, "")) {
		return s.fail(line, binaryData)
	}
	if strings.Contains(quoted.Value, "^&") {
		s.note(line, "^& is kept; some versions of Firefox write it for a plain &, so check it")
	}
	quoted.Value = surrogatePair.ReplaceAllStringFunc(quoted.Value, joinSurrogates)
	text, err := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{quoted}})
	if err != nil || utf8.ValidString(text) {
		return err
	}
	s.note(line, `\x escapes that are not UTF-8 are read as Firefox and Safari mean them, such as \xe9 for é`)
	quoted.Value = highByte.ReplaceAllStringFunc(quoted.Value, func(escape string) string {
		return strings.Replace(escape, `\x`, `\u00`, 1)
	})
	return nil
}

func joinSurrogates(escapes string) string {
	if escapes == `\\` {
		return escapes
	}
	high, _ := strconv.ParseUint(escapes[2:6], 16, 16) // the pattern has checked the digits
	low, _ := strconv.ParseUint(escapes[8:], 16, 16)
	return fmt.Sprintf(`\U%08x`, utf16.DecodeRune(rune(high), rune(low)))
}
