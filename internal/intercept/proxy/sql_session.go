package proxy

import (
	"cmp"
	"strings"
	"sync"

	"seckill/internal/intercept"
)

// sqlSession follows the transactions of one SQL connection. It goes by the statements,
// since a command is announced before the server has seen it, and is corrected by the replies.
type sqlSession struct {
	link *link

	mu           sync.Mutex
	transaction  int64 // the open one, or 0
	manualCommit bool  // MySQL's autocommit is off, so any statement opens a transaction
	requests     int

	uncommitted intercept.Commit // only for the goroutine that reads replies
}

// sqlReply collects the answers to the statements of one request.
type sqlReply struct {
	session  *sqlSession
	request  int // the session's count of requests, when this one came
	secret   bool
	parts    []string
	fields   []Field
	failed   bool
	deadlock bool

	statements []statement // those whose results are still to come
	committed  intercept.Commit
}

// begin makes one command of a request's statements, or none if there are none.
func (s *sqlSession) begin(statements []statement) (*Command, *sqlReply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	reply := &sqlReply{session: s, request: s.requests, statements: statements}
	if len(statements) == 0 {
		return nil, reply
	}

	command := merge(statements)
	wasOpen := s.transaction != 0
	for _, st := range statements {
		reply.secret = reply.secret || st.secret
		touchesData := st.kind == Read || st.kind == Write
		if s.transaction == 0 && (st.opens || s.manualCommit && touchesData) {
			s.transaction = s.link.newTransaction()
		}
		if command.Transaction == 0 {
			command.Transaction = s.transaction
		}
		if st.kind == End {
			s.transaction = 0
		}
	}

	switch endsOpen := s.transaction != 0; {
	case wasOpen && !endsOpen:
		command.Kind = End
	case !wasOpen && !endsOpen: // a whole transaction in one request is as one statement
		command.Transaction = 0
	}
	return command, reply
}

func (s *sqlSession) isInTransaction() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.transaction != 0
}

// merge gives a command the text and the tables of all its statements, and the weightiest of their kinds.
func merge(statements []statement) *Command {
	weight := map[Kind]int{Begin: 0, End: 1, Read: 2, Write: 3}
	command := &Command{Kind: Begin, Mentions: []string{}}
	var texts, shapes []string
	changesKnown, mentionsKnown := true, true
	for _, st := range statements {
		texts = append(texts, st.text)
		shapes = append(shapes, st.shape)
		command.Changes = append(command.Changes, st.changes...)
		command.Mentions = append(command.Mentions, st.mentions...)
		changesKnown = changesKnown && (st.kind != Write || st.changes != nil)
		mentionsKnown = mentionsKnown && st.mentions != nil
		command.Picks = append(command.Picks, st.picks...)
		command.Undoes = st.undoes && len(statements) == 1
		command.Adds = command.Adds || st.adds
		command.Stores = command.Stores || st.storage != noStorage
		if weight[st.kind] > weight[command.Kind] {
			command.Kind = st.kind
		}
	}

	command.Text = oneLine(strings.Join(texts, "; "), commandLength)
	command.Shape = strings.Join(shapes, "; ")
	command.Changes, command.Mentions = sortedSet(command.Changes), sortedSet(command.Mentions)
	if !changesKnown {
		command.Changes = nil
	}
	if !mentionsKnown {
		command.Mentions = nil
	}
	return command
}

// settle takes the server's word on the session's state, unless later requests have changed that since.
func (r *sqlReply) settle(inTransaction, manualCommit bool) {
	s := r.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.manualCommit = manualCommit
	switch {
	case s.requests != r.request:
	case !inTransaction:
		s.transaction = 0
	case s.transaction == 0:
		s.transaction = s.link.newTransaction()
	}
}

// mostResults is how many results of one request are kept.
const mostResults = 120

// add takes the result of a statement that returns no rows.
func (r *sqlReply) add(text string) {
	if len(r.parts) < mostResults {
		r.parts, r.fields = append(r.parts, text), append(r.fields, plainField(oneLine(text, valueLength)))
	}
}

// fail puts an error in the place of any earlier answers.
func (r *sqlReply) fail(code, message string) {
	if r.secret || namesSecret(message) { // an error may quote the statement or a value
		message = hidden
	}
	r.parts = []string{"error " + code + ": " + message}
	r.fields = []Field{plainField("error " + code)}
	r.failed = true
}

// addRows takes a result: its values are written if it has one row, and else its size. The tag is that of a write, or empty.
func (r *sqlReply) addRows(tag string, count int, columns []column) {
	if len(r.parts) == mostResults {
		return
	}
	text := cmp.Or(tag, counted(count, "row"))
	r.add(text)
	if count == 0 {
		return
	}

	var values []string
	for _, c := range columns {
		field := c.field()
		if r.secret {
			field.Text = showField(oneLine(c.name, valueLength), hidden)
		}
		r.fields, values = append(r.fields, field), append(values, field.Text)
	}
	if count == 1 && values != nil && !r.secret {
		r.parts[len(r.parts)-1] = strings.TrimPrefix(tag+": "+strings.Join(values, " "), ": ")
	}
}

func (r *sqlReply) reply() Reply {
	reply := success(strings.Join(r.parts, "; "))
	reply.Fields, reply.Failed, reply.Deadlock, reply.Commit = r.fields, r.failed, r.deadlock, r.committed
	return reply
}
