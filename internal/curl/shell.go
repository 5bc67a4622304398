package curl

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const mostCommands = 100

// foreign lists the lines by which text that is not for bash gives itself away.
var foreign = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile("^\\s*(```|~~~)"), "this is a Markdown fence; keep only the lines between the fences"},
	{
		regexp.MustCompile(`^\s*curl(\.exe)? +(--url +)?\^"|^\s*curl[^']*(\^\s*$|"[^']*\^[][%&{}\\$#|<>]|"\[?\{"")`),
		`this is quoted for Windows cmd; use the browser's "Copy as cURL (bash)" or "(POSIX)"`,
	},
	{
		regexp.MustCompile("^\\s*(Invoke-(WebRequest|RestMethod) |\\$session = New-Object|curl.* `\\s*$)"),
		`this is for PowerShell; use the browser's "Copy as cURL (bash)" or "(POSIX)"`,
	},
	{regexp.MustCompile(`^\s*(await )?fetch\(`), `this is JavaScript; use the browser's "Copy as cURL"`},
	{regexp.MustCompile(`\s\\[ \t]+\n`), `there is a space after the \ that should end this line; remove it`},
}

// commands returns the arguments of each curl command.
func (s *source) commands(text string) ([][]word, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if err := s.checkLines(text); err != nil {
		return nil, err
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), s.name)
	if err != nil {
		return nil, fmt.Errorf("%w; bash could not read this either, so copy the command again", err)
	}
	var commands [][]word
	for _, statement := range file.Stmts {
		commands, err = s.appendCommands(commands, statement)
		if err != nil {
			return nil, err
		}
	}
	if len(commands) == 0 {
		return nil, errors.New(s.name + " has no curl command")
	}
	return commands, nil
}

func (s *source) checkLines(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !isText(line) {
			return s.fail(number, "this line is not UTF-8 text; save the file as UTF-8")
		}
		for _, form := range foreign {
			if form.line.MatchString(line) {
				return s.fail(number, "%s", form.advice)
			}
		}
	}
	return nil
}

func (s *source) appendCommands(commands [][]word, statement *syntax.Stmt) ([][]word, error) {
	line := lineOf(statement)
	if statement.Background {
		return nil, s.fail(int(statement.Semicolon.Line()), "an & outside quotes ends the command; add quotes")
	}
	for _, redirect := range statement.Redirs {
		if !discardsOutput(redirect) {
			return nil, s.fail(lineOf(redirect), "the shell's %s cannot be carried over; remove it", redirect.Op)
		}
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		return s.appendPair(commands, command)
	case *syntax.CallExpr:
		args, isCurl := curlArguments(command)
		if !isCurl {
			break
		}
		if len(commands) == mostCommands {
			return nil, s.fail(line, "there are over %d commands; keep only those that a claim needs", mostCommands)
		}
		words, err := s.words(args)
		return append(commands, words), err
	}
	return nil, s.fail(line, `this is not a curl command; remove it, or if it continues one, end the line above with \`)
}

// appendPair reads "a && b", and "a | jq".
func (s *source) appendPair(commands [][]word, pair *syntax.BinaryCmd) ([][]word, error) {
	commands, err := s.appendCommands(commands, pair.X)
	if err != nil {
		return nil, err
	}
	if pair.Op == syntax.AndStmt {
		return s.appendCommands(commands, pair.Y)
	}
	s.note(int(pair.OpPos.Line()), "the command after %s is not carried over", pair.Op)
	return commands, nil
}

func discardsOutput(redirect *syntax.Redirect) bool {
	return redirect.Op == syntax.DplOut || redirect.Word.Lit() == "/dev/null"
}

// curlArguments returns the words from "curl" on. A prompt's $ may stand before them.
func curlArguments(call *syntax.CallExpr) (args []*syntax.Word, isCurl bool) {
	args = call.Args
	if len(args) > 0 && args[0].Lit() == "$" {
		args = args[1:]
	}
	if len(args) == 0 || len(call.Assigns) > 0 {
		return nil, false
	}
	program := path.Base(args[0].Lit())
	return args, program == "curl" || program == "curl.exe"
}

func lineOf(node syntax.Node) int { return int(node.Pos().Line()) }
