package proxied

import (
	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
	"seckill/internal/redact"
)

// held is the proxy.Ticket of a command at the scheduler.
type held struct {
	*explore.Ticket
	command string
	mask    func(string) string
}

func (h held) Send() { h.Await() }

func (h held) Answer(reply proxy.Reply) (deliver bool) {
	if reply.Deadlock {
		h.LoseDeadlock()
	}
	h.Ticket.Answer("", h.mask(redact.Stored(h.command, reply.Text)))
	return true
}

// watched is that of a command which passes at once, and whose reply is noted.
type watched struct {
	matcher  *matcher
	claimLog *claimLog
	command  proxy.Command
}

func (watched) Send()    {}
func (watched) Abandon() {}

func (w watched) Answer(reply proxy.Reply) (deliver bool) {
	w.matcher.mu.Lock()
	defer w.matcher.mu.Unlock()
	w.claimLog.replies[w.command.Shape] = reply.Text
	if w.claimLog.isAnswered && w.command.Transaction == 0 { // the claim did not wait for it
		w.matcher.noteBackground(w.command)
		w.matcher.noteUnowned(w.command)
	}
	return true
}
