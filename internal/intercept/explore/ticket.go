package explore

import (
	"cmp"
	"slices"

	"seckill/scenarios"
)

// stage is how far a command has got.
type stage int

const (
	held    stage = iota
	sent          // to the server
	blocked       // there
	woken         // its reply has come after all, and is held
	done
)

// Ticket is one command's place at the scheduler.
type Ticket struct {
	Command
	scheduler *Scheduler
	owner     *claimant

	stage stage
	fault scenarios.Fault
	reply string

	sendable, deliverable chan struct{}
}

// Await returns when the command may go to the server, with the fault that is to strike it.
func (t *Ticket) Await() scenarios.Fault {
	<-t.sendable
	return t.fault
}

// Answer takes the reply, and returns when the claim may have it. Text is the command's, if that was not known before.
func (t *Ticket) Answer(text, reply string) {
	t.scheduler.mu.Lock()
	t.Text, t.reply = cmp.Or(t.Text, text), reply
	if t.fault == scenarios.LostReply {
		t.reply = "(lost)"
	}
	if t.stage == blocked && t.Role != Minor {
		t.stage = woken
	} else {
		t.finish()
	}
	t.scheduler.announce()
	t.scheduler.mu.Unlock()

	<-t.deliverable
}

// Abandon is for a command whose connection has ended.
func (t *Ticket) Abandon() {
	t.scheduler.mu.Lock()
	defer t.scheduler.mu.Unlock()
	t.reply = cmp.Or(t.reply, "(the connection was closed)")
	t.finish()
	t.scheduler.announce()
}

// finish takes the command from the scheduler, and lets it run its course.
func (t *Ticket) finish() {
	if t.stage == done {
		return
	}
	if t.stage == held {
		close(t.sendable)
	}
	close(t.deliverable)
	t.stage = done
	t.scheduler.tickets = slices.DeleteFunc(t.scheduler.tickets, func(other *Ticket) bool { return other == t })
}
