package proxy

import (
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"

	"seckill/internal/intercept"
)

// mongoTransactions has the writes of the open transactions, each of which may use several connections.
type mongoTransactions struct {
	mu          sync.Mutex
	uncommitted map[int64]intercept.Commit
}

// follow takes the reply to a command, and returns the writes that it made final.
func (t *mongoTransactions) follow(name string, command *Command, reply bson.Raw) intercept.Commit {
	name = strings.ToLower(name)
	written := mongoWritten(name, command, reply)
	if command.Transaction == 0 {
		return written
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.uncommitted == nil {
		t.uncommitted = map[int64]intercept.Commit{}
	}
	written = t.uncommitted[command.Transaction].Plus(written)
	if command.Kind != End {
		t.uncommitted[command.Transaction] = written
		return intercept.Commit{}
	}
	delete(t.uncommitted, command.Transaction)
	if name != "committransaction" || !mongoSucceeded(reply) {
		return intercept.Commit{}
	}
	return written
}

func mongoWritten(name string, command *Command, reply bson.Raw) intercept.Commit {
	switch {
	case command.Kind != Write || !mongoSucceeded(reply):
		return intercept.Commit{}
	case !mongoWrites[name]:
		return intercept.Commit{Shape: command.Shape}
	case mongoChanged(name, reply) == 0:
		return intercept.Commit{}
	}
	return intercept.Commit{Shape: command.Shape, Certain: true}
}

// mongoChanged is how many documents a write changed.
func mongoChanged(name string, reply bson.Raw) int64 {
	number := func(document bson.Raw, key string) int64 {
		n, _ := field(document, key).AsInt64OK()
		return n
	}
	switch name {
	case "update":
		return number(reply, "nModified") + int64(len(arrayItems(field(reply, "upserted"))))
	case "findandmodify":
		return number(field(reply, "lastErrorObject").Value, "n")
	}
	return number(reply, "n")
}

func mongoSucceeded(reply bson.Raw) bool {
	ok, _ := field(reply, "ok").AsInt64OK()
	return ok == 1
}
