package proxied

import (
	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
	"seckill/internal/redact"
)

// held is the proxy.Ticket of a command at the scheduler.
type held struct {
	*explore.Ticket
	noted watched
}

func (h held) Send() { h.Await() }

func (h held) Answer(reply proxy.Reply) (deliver bool) {
	answered := h.noted.note(reply)
	if reply.Deadlock {
		h.LoseDeadlock()
	}
	var text string
	if !answered.isMinor {
		text = h.noted.matcher.mask(redact.Stored(answered.Text, reply.Text))
	}
	h.Ticket.Answer("", text)
	return true
}

// watched is that of a command which passes at once, and whose reply is noted.
type watched struct {
	matcher  *matcher
	claimLog *claimLog
	index    int
}

func (watched) Send()    {}
func (watched) Abandon() {}

func (w watched) Answer(reply proxy.Reply) (deliver bool) {
	w.note(reply)
	return true
}

func (w watched) note(reply proxy.Reply) exchange {
	w.matcher.mu.Lock()
	defer w.matcher.mu.Unlock()
	answered := &w.claimLog.commands[w.index]
	answered.reply = reply
	if w.claimLog.isAnswered && answered.Transaction == 0 { // the claim did not wait for it
		w.matcher.noteBackground(answered.Command)
		w.matcher.noteUnowned(answered.Command)
	}
	return *answered
}
