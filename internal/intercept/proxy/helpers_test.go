package proxy

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// waitLimit only keeps a broken test from hanging.
const waitLimit = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[Value any](t *testing.T, from <-chan Value) (value Value) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(waitLimit):
		t.Fatal("nothing came")
	}
	return value
}

func listenAnywhere(t *testing.T) (listener net.Listener, port int) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

// rig is a proxy with one route, and a record of what passed.
type rig struct {
	*Proxy
	address string

	mu   sync.Mutex
	seen []seen
}

type seen struct {
	Command
	Reply Reply
}

func newRig(t *testing.T, url string) *rig {
	t.Helper()
	var err error
	for range 10 { // another process may take the port first
		listener, port := listenAnywhere(t)
		must(t, listener.Close())
		r := &rig{address: fmt.Sprintf("127.0.0.1:%d", port)}
		r.Proxy, err = Listen([]Route{{port, url}})
		if err == nil {
			t.Cleanup(r.Close)
			r.Handle(r.record)
			return r
		}
	}
	t.Fatal(err)
	return nil
}

type recording struct {
	rig     *rig
	command Command
}

func (r *rig) record(command Command) Ticket { return recording{r, command} }

func (recording) Send()    {}
func (recording) Abandon() {}

func (r recording) Answer(reply Reply) bool {
	r.rig.mu.Lock()
	defer r.rig.mu.Unlock()
	r.rig.seen = append(r.rig.seen, seen{r.command, reply})
	return true
}

// take returns what was answered since it was last called.
func (r *rig) take() []seen {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.seen
	r.seen = nil
	return taken
}

// expect checks what was answered since the last call. A wanted line is as describe writes it, and may end in "…".
func (r *rig) expect(t *testing.T, want ...string) {
	t.Helper()
	got := describe(r.take())
	matches := func(got, want string) bool {
		start, isStart := strings.CutSuffix(want, "…")
		return got == want || isStart && strings.HasPrefix(got, start)
	}
	if !slices.EqualFunc(got, want, matches) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

var kindNames = map[Kind]string{Read: "read", Write: "write", Begin: "begin", End: "end"}

// describe writes lines such as "end t1 commits: COMMIT -> COMMIT". It numbers the transactions from 1.
func describe(all []seen) (lines []string) {
	var transactions []int64
	for _, s := range all {
		line := kindNames[s.Kind]
		if s.Transaction != 0 {
			if !slices.Contains(transactions, s.Transaction) {
				transactions = append(transactions, s.Transaction)
			}
			line += fmt.Sprintf(" t%d", slices.Index(transactions, s.Transaction)+1)
		}
		if s.Reply.Commit.Certain {
			line += " commits"
		} else if s.Reply.Commit.Shape != "" {
			line += " may commit"
		}
		if s.Reply.Failed {
			line += " failed"
		}
		lines = append(lines, fmt.Sprintf("%s: %s -> %s", line, s.Text, s.Reply.Text))
	}
	return lines
}

// awaitProblem requires the proxy to come to tell of a problem with these words.
func (r *rig) awaitProblem(t *testing.T, words string) {
	t.Helper()
	var problem error
	for deadline := time.Now().Add(waitLimit); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		problem = r.Err()
		if problem != nil && strings.Contains(problem.Error(), words) {
			return
		}
	}
	t.Fatalf("the problem is %v; want one with %q", problem, words)
}
