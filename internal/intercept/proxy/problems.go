package proxy

import (
	"slices"
	"sync"
	"time"
)

// loginWait is how long a client has to go on with its log-in, before it is taken to have given up.
const loginWait = 2 * time.Second

// problems collects what the user must change.
//
// A client that insists on TLS does not say so: it hangs up. But so does one that only prefers TLS,
// before it dials again without. So there is at first only a suspicion, which a log-in on that port clears.
type problems struct {
	mu         sync.Mutex
	certain    error
	suspicions []*suspicion  // oldest first, and at most one for each port
	loggedIn   map[*port]int // how many open connections got past their log-in
}

type suspicion struct {
	at       *port
	err      error
	deadline time.Time
	cleared  chan struct{}
}

func (t *problems) report(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.certain == nil {
		t.certain = err
	}
}

// suspect reports err, unless a client of the port is logged in, or logs in later.
func (t *problems) suspect(at *port, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loggedIn[at] > 0 {
		return
	}
	if i := t.suspicionOf(at); i >= 0 {
		t.suspicions[i].err = err
		return
	}
	t.suspicions = append(t.suspicions, &suspicion{at, err, time.Now().Add(loginWait), make(chan struct{})})
}

func (t *problems) logIn(at *port) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loggedIn == nil {
		t.loggedIn = map[*port]int{}
	}
	t.loggedIn[at]++
	if i := t.suspicionOf(at); i >= 0 {
		close(t.suspicions[i].cleared)
		t.suspicions = slices.Delete(t.suspicions, i, i+1)
	}
}

func (t *problems) logOut(at *port) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.loggedIn[at]--
}

func (t *problems) suspicionOf(at *port) int {
	return slices.IndexFunc(t.suspicions, func(d *suspicion) bool { return d.at == at })
}

func (t *problems) first() error {
	t.mu.Lock()
	certain, suspicions := t.certain, slices.Clone(t.suspicions)
	t.mu.Unlock()
	if certain != nil {
		return certain
	}

	for _, d := range suspicions {
		select {
		case <-d.cleared:
		case <-time.After(time.Until(d.deadline)):
		}
		if err := t.unlessCleared(d); err != nil {
			return err
		}
	}
	return nil
}

// unlessCleared returns a suspicion's error, or nil if it has been cleared.
func (t *problems) unlessCleared(d *suspicion) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.suspicions, d) {
		return nil
	}
	return d.err
}
