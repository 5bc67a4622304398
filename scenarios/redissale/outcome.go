package redissale

import (
	"errors"
	"net"
	"slices"

	"github.com/redis/go-redis/v9"

	"seckill/scenarios"
)

// rejections are the replies with which Redis turns a command down unrun.
var rejections = []string{
	"OOM", "READONLY", "LOADING", "BUSY", "MISCONF", "NOAUTH", "NOPERM", "NOREPLICAS", "EXECABORT",
	"MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "max number of clients",
}

// firstWriteFailed is the outcome of a claim whose first write ended in err:
// Failed if it surely did not run, else Unknown. After a failed read a claim is
// always Failed, and after a write that went through, always Unknown.
func firstWriteFailed(err error) (scenarios.Outcome, error) {
	op, ok := errors.AsType[*net.OpError](err)
	unsent := ok && op.Op == "dial"
	if unsent || slices.ContainsFunc(rejections, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) }) {
		return scenarios.Failed, err
	}
	return scenarios.Unknown, err
}

// ScriptOutcome reads a script's reply, which is the name of an outcome.
func ScriptOutcome(reply *redis.Cmd) (outcome scenarios.Outcome, err error) {
	name, err := reply.Text()
	if err != nil {
		return firstWriteFailed(err)
	}
	err = outcome.UnmarshalText([]byte(name))
	return outcome, err
}
