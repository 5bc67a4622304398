package store

import "context"

// Commands sends Redis commands, for a user's script and for the workers' meeting.
// It keeps go-redis's types out of those packages; catalogue.Clients says why.
type Commands interface {
	Do(ctx context.Context, args ...string) (Reply, error)
	// Script returns what runs a script by its hash, and loads it if the server lacks it.
	Script(source string) Script
}

// Script runs one Lua script.
type Script func(ctx context.Context, keys []string, args ...string) (Reply, error)

// Reply is what Redis answered.
type Reply struct {
	Kind  Kind
	Text  string  // of a string or a number
	Items []Reply // of a list
}

// Kind is the type of a reply.
type Kind int

// The kinds.
const (
	Nil Kind = iota
	String
	Number
	List
)

// Texts returns the items of a list of strings.
func (r Reply) Texts() []string {
	texts := make([]string, len(r.Items))
	for i, item := range r.Items {
		texts[i] = item.Text
	}
	return texts
}

// ErrorReply is an error that the server answered with, unlike one of the connection.
type ErrorReply string

func (e ErrorReply) Error() string { return string(e) }
