// Package curl turns curl commands, as a browser copies them for bash, into a
// config. It runs nothing, and reads no file that a command names.
//
// From the shell's words onwards, all text is spelled as in a config: ${NAME} is
// a variable, and $${ is a plain ${.
package curl

import (
	"fmt"
	"strings"
)

// Draft is a config, and what its user must know before running it.
type Draft struct {
	Config    string
	Notes     []string // what was not carried over as it stood, each with its place
	Variables []string // what to set, each as its name and what it stands for
}

// Starter is the config for a user who has no commands to start from.
func Starter() (Draft, error) {
	config, err := page{}.render()
	return Draft{Config: config}, err
}

// Convert makes the last command the claim, and the others its before steps.
// The name is that of the text's file.
func Convert(name, text string) (Draft, error) {
	return draftOf(name, text, func(requests []*request) page {
		last := len(requests) - 1
		return page{Before: requests[:last], Claim: requests[last]}
	})
}

// draftOf has arrange say which part each request plays.
func draftOf(name, text string, arrange func([]*request) page) (Draft, error) {
	src := &source{name: name}
	commands, err := src.commands(text)
	if err != nil {
		return Draft{}, err
	}
	var requests []*request
	for _, words := range commands {
		r, err := src.request(words)
		if err != nil {
			return Draft{}, err
		}
		requests = append(requests, r)
	}
	p := arrange(requests)
	p.Variables = hideSecrets(src, requests)
	p.gatherConnection(src, requests)
	if err := p.gatherCertificate(src, requests); err != nil {
		return Draft{}, err
	}
	p.Notes = src.notes
	config, err := p.render()
	return Draft{Config: config, Notes: p.Notes, Variables: p.Variables}, err
}

// source is the pasted text's name, and the notes on it so far.
type source struct {
	name  string
	notes []string
}

func (s *source) at(line int) string { return fmt.Sprintf("%s:%d", s.name, line) }

func (s *source) note(line int, format string, args ...any) {
	s.notes = append(s.notes, s.at(line)+": "+fmt.Sprintf(format, args...))
}

func (s *source) fail(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", s.at(line), fmt.Sprintf(format, args...))
}

// mapLiterals changes the stretches of text between its variables and placeholders.
func mapLiterals(text string, change func(literal string) string) string {
	var changed strings.Builder
	start := 0
	for _, span := range reference.FindAllStringIndex(text, -1) {
		written := text[span[0]:span[1]]
		if written != "$${" {
			changed.WriteString(change(text[start:span[0]]) + written)
			start = span[1]
		}
	}
	return changed.String() + change(text[start:])
}
