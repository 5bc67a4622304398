package proxy

import (
	"slices"
	"strings"

	"seckill/internal/intercept"
)

var (
	// redisCounters answer 0 if they changed nothing.
	redisCounters = wordSet(`DEL UNLINK RENAMENX SMOVE HSETNX HDEL SETNX EXPIRE PEXPIRE EXPIREAT PEXPIREAT PERSIST
		LREM SADD SREM PFADD XACK XDEL XTRIM ZREM ZREMRANGEBYSCORE ZREMRANGEBYRANK`)
	redisMessages = wordSet("PUBLISH SPUBLISH WAIT WAITAOF")
)

// redisWrite is a command that may change data. The zero value is one that cannot.
type redisWrite struct {
	shape        string
	isUnderstood bool
	counts       bool // a reply of 0 says that it changed nothing
	isLock       bool // it sets a key only if there is none
}

func redisWriteOf(name string, arguments []string, command *Command) redisWrite {
	if command.Kind != Write || redisMessages[name] {
		return redisWrite{}
	}
	isNX := func(argument string) bool { return strings.EqualFold(argument, "NX") }
	return redisWrite{
		shape: command.Shape, isUnderstood: command.Changes != nil, counts: redisCounters[name],
		isLock: name == "SETNX" || name == "SET" && slices.ContainsFunc(arguments, isNX),
	}
}

func (w redisWrite) stores() bool { return w.shape != "" && !w.isLock }

// commit is what the command wrote, by its reply.
func (w redisWrite) commit(reply resp) intercept.Commit {
	switch {
	case w.shape == "", reply.isError():
		return intercept.Commit{}
	case !w.isUnderstood:
		return intercept.Commit{Shape: w.shape}
	case reply.null, w.counts && reply.text == "0":
		return intercept.Commit{}
	}
	return intercept.Commit{Shape: w.shape, Certain: true}
}

// redisWrites is the commands of a MULTI.
type redisWrites []redisWrite

// commit is what they wrote, by the reply to EXEC. That has no items if the transaction did not run.
func (queued redisWrites) commit(reply resp) (all intercept.Commit) {
	for i, item := range reply.items[:min(len(reply.items), len(queued))] {
		all = all.Plus(queued[i].commit(item))
	}
	return all
}
