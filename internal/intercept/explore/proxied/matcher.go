package proxied

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
	"seckill/scenarios"
)

// matcher works out whose each command of one ordering is, and hands it to the scheduler.
type matcher struct {
	scheduler *explore.Scheduler
	profile   profile
	watching  bool // then it holds nothing, and only takes note
	mask      func(string) string
	rename    func(string) string // makes a text read the same in every sale

	mu         sync.Mutex
	claimLogs  []*claimLog
	background []exchange
	begun      int                       // how many claims have been sent
	idle       set                       // the shapes of the commands from before then
	later      []proxy.Command           // those since then that no claim waited for, with the rest of their transactions
	preambles  map[int64][]proxy.Command // by connection
	owners     map[int64]int             // by transaction; 0 for one that is no claim's
	contested  map[int64]bool            // the transactions with a command that is a step in its own right
}

func newMatcher(scheduler *explore.Scheduler, p profile, watching bool, users []string, mask, rename func(string) string) *matcher {
	m := &matcher{
		scheduler: scheduler, profile: p, watching: watching, mask: mask, rename: rename,
		idle: set{}, preambles: map[int64][]proxy.Command{}, owners: map[int64]int{}, contested: map[int64]bool{},
	}
	for _, user := range users {
		m.claimLogs = append(m.claimLogs, newClaimLog(user))
	}
	return m
}

// take is the proxy.Handler.
func (m *matcher) take(command proxy.Command) proxy.Ticket {
	m.mu.Lock()
	defer m.mu.Unlock()
	if command.Kind == proxy.Begin || command.Queued {
		m.preambles[command.Connection] = append(m.preambles[command.Connection], command)
		return nil
	}
	command = withPreamble(command, m.preambles[command.Connection])
	delete(m.preambles, command.Connection)

	claim, continues := m.owners[command.Transaction]
	if !continues {
		claim = m.senderOf(command, m.scheduler.Senders())
	}
	if command.Transaction != 0 {
		m.owners[command.Transaction] = claim
	}
	if claim == 0 {
		m.noteUnowned(command)
		return nil
	}

	t := m.claimLogs[claim-1]
	noted := watched{m, t, t.add(command)}
	if m.watching {
		return noted
	}
	opens := command.Transaction != 0 && !continues
	described := m.describe(t, command, opens)
	described.Index = noted.index
	t.commands[noted.index].isMinor = described.Role == explore.Minor
	return held{m.scheduler.Hold(claim, described), noted}
}

// withPreamble makes one command of a transaction's opening and its first statement, or of a whole MULTI/EXEC.
func withPreamble(command proxy.Command, preamble []proxy.Command) proxy.Command {
	for _, earlier := range slices.Backward(preamble) {
		if earlier.Transaction != 0 {
			command.Shape = earlier.Shape + "; " + command.Shape
			command.Stores = command.Stores || earlier.Stores
			command.Changes, command.Mentions = union(earlier.Changes, command.Changes), union(earlier.Mentions, command.Mentions)
		}
		// Of the other options, which come with each new connection, only this one bears on a race.
		if earlier.Transaction != 0 || strings.Contains(strings.ToUpper(earlier.Text), "ISOLATION") {
			command.Text = earlier.Text + "; " + command.Text
		}
	}
	return command
}

// union is nil if the second list is, and the first adds nothing.
func union(first, second []string) []string {
	if len(first) == 0 {
		return second
	}
	return slices.Concat(first, second)
}

// senderOf returns the claim that has most likely sent a command outside a known transaction, or 0.
func (m *matcher) senderOf(command proxy.Command, underWay []explore.Sender) int {
	senders := m.candidates(command, underWay)
	if senders == nil || m.profile.free[command.Shape] {
		m.noteBackground(command)
		return 0
	}

	expects := func(s explore.Sender) bool { return m.profile.follows[m.claimLogs[s.Claim-1].last][command.Shape] }
	retries := func(s explore.Sender) bool { return m.claimLogs[s.Claim-1].times[command.Shape] > 0 }
	silent := slices.DeleteFunc(slices.Clone(senders), func(s explore.Sender) bool { return !s.Silent })
	if i := slices.IndexFunc(silent, expects); i >= 0 {
		return silent[i].Claim
	}
	if i := slices.IndexFunc(silent, retries); i >= 0 {
		return silent[i].Claim
	}
	if i := slices.IndexFunc(senders, expects); i >= 0 { // it sends several at once
		return senders[i].Claim
	}

	mayBeAPoll := command.Kind == proxy.Read && command.Transaction == 0 && !m.profile.knows(command.Shape)
	switch {
	case mayBeAPoll && !m.watching:
		return 0
	case len(silent) > 0:
		return silent[len(silent)-1].Claim
	}
	return senders[len(senders)-1].Claim
}

// candidates is the claims under way, the longest waiting first. If the command names some of their users, it is only those.
func (m *matcher) candidates(command proxy.Command, underWay []explore.Sender) []explore.Sender {
	var all, named []explore.Sender
	for _, s := range underWay {
		t := m.claimLogs[s.Claim-1]
		if t.isAnswered {
			continue
		}
		all = append(all, s)
		if t.user != "" && strings.Contains(command.Text, t.user) {
			named = append(named, s)
		}
	}
	if named != nil {
		return named
	}
	return all
}

func (m *matcher) noteBackground(command proxy.Command) {
	if m.watching {
		m.background = append(m.background, exchange{Command: command})
	}
}

func (m *matcher) noteUnowned(command proxy.Command) {
	switch {
	case !m.watching:
	case m.begun > 0:
		m.later = append(m.later, command)
	default:
		m.idle[command.Shape] = true
	}
}

// begin is called when a claim is sent.
func (m *matcher) begin(claim int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.claimLogs[claim-1].turn = m.begun
	m.begun++
}

// describe follows a claim's progress, and says what its next command is to the scheduler.
func (m *matcher) describe(t *claimLog, command proxy.Command, opens bool) explore.Command {
	c := explore.Command{
		Text: command.Text, Shape: command.Shape, Line: command.Connection, MayBlock: true,
		Writes: command.Kind != proxy.Read, Tells: m.profile.tells(command.Shape),
		KeepsLocks: command.Transaction != 0 && command.Kind != proxy.End,
	}
	if m.profile.knows(command.Shape) {
		t.last = command.Shape
	}
	t.times[command.Shape]++
	if !m.isStep(command, opens) {
		c.Role = explore.Minor
		return c
	}

	c.Text = m.mask(c.Text)
	if t.times[command.Shape] > max(m.profile.times[command.Shape], 1) {
		c.Again, t.times = true, map[string]int{command.Shape: 1}
	}
	return c
}

// isStep is true of the first command of a transaction, which takes the snapshot, and of its end, unless it has no other step.
func (m *matcher) isStep(command proxy.Command, opens bool) bool {
	if isBareEnd(command) {
		return command.Transaction == 0 || m.contested[command.Transaction] || m.profile.anyTable
	}
	if m.profile.isMinor(command) {
		return opens && !m.profile.opensAside[command.Shape]
	}
	m.contested[command.Transaction] = true
	return true
}

func isBareEnd(command proxy.Command) bool {
	return command.Kind == proxy.End && command.Mentions != nil && len(command.Mentions) == 0
}

// answered is called when a claim has had the service's reply.
func (m *matcher) answered(claim int, outcome scenarios.Outcome, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.claimLogs[claim-1]
	t.isAnswered, t.outcome, t.took = true, outcome, took
}

// unowned returns a copy of what came while no claim waited for it, before the first claim and after.
func (m *matcher) unowned() (idle set, later []proxy.Command) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.idle), slices.Clone(m.later)
}

// shapes is those of all the commands since the first claim.
func (m *matcher) shapes() set {
	claimLogs, _ := m.history()
	_, commands := m.unowned()
	shapes := set{}
	for _, t := range claimLogs {
		for _, command := range t.commands {
			shapes[command.Shape] = true
		}
	}
	for _, command := range commands {
		shapes[command.Shape] = true
	}
	return shapes
}

// history returns a copy of what the ordering has shown.
func (m *matcher) history() (claimLogs []*claimLog, background []exchange) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, t := range m.claimLogs {
		own := *t
		own.commands, own.indexes = slices.Clone(t.commands), maps.Clone(t.indexes)
		claimLogs = append(claimLogs, &own)
	}
	return claimLogs, slices.Clone(m.background)
}
