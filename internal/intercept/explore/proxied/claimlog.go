package proxied

import (
	"time"

	"seckill/internal/intercept/proxy"
	"seckill/scenarios"
)

// claimLog is one claim's commands.
type claimLog struct {
	user     string // as the service knows it, or empty
	turn     int    // how many claims were sent before it
	commands []exchange
	indexes  map[place]int  // of the commands
	last     string         // the shape of the latest that is known
	times    map[string]int // how often it has sent each in this attempt

	isAnswered bool
	outcome    scenarios.Outcome
	took       time.Duration
}

// exchange is a command, and its reply once that has come.
type exchange struct {
	proxy.Command
	place   place
	reply   proxy.Reply
	isMinor bool
}

func newClaimLog(user string) *claimLog {
	return &claimLog{user: user, indexes: map[place]int{}, times: map[string]int{}}
}

// add returns the command's index.
func (t *claimLog) add(command proxy.Command) int {
	at := place{shape: command.Shape}
	for _, isTaken := t.indexes[at]; isTaken; _, isTaken = t.indexes[at] {
		at.nth++
	}
	t.indexes[at] = len(t.commands)
	t.commands = append(t.commands, exchange{Command: command, place: at})
	return len(t.commands) - 1
}

func (t *claimLog) at(p place) (_ exchange, wasSent bool) {
	i, wasSent := t.indexes[p]
	if !wasSent {
		return exchange{}, false
	}
	return t.commands[i], true
}
