package mongosale

import (
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"

	"seckill/scenarios"
)

const (
	codeUnauthorized       = 13
	codeNamespaceExists    = 48
	codeWriteConflict      = 112
	codeNotWritablePrimary = 10107
	codeDuplicateKey       = 11000
)

func hasCode(err error, codes ...int) bool {
	server, ok := errors.AsType[mongo.ServerError](err)
	return ok && slices.ContainsFunc(codes, server.HasErrorCode)
}

// firstWriteFailed is the outcome of a claim whose first write ended in err:
// Failed if it surely did not run, else Unknown. After a failed read a claim is
// always Failed, and after a write that went through, always Unknown.
func firstWriteFailed(err error) (scenarios.Outcome, error) {
	_, noServer := errors.AsType[topology.ServerSelectionError](err)
	_, noConnection := errors.AsType[topology.WaitQueueTimeoutError](err)
	// A command error, unlike a write concern error, comes in place of the write.
	_, command := errors.AsType[mongo.CommandError](err)
	if noServer || noConnection || command && hasCode(err, codeUnauthorized, codeNotWritablePrimary, codeDuplicateKey) {
		return scenarios.Failed, err
	}
	return scenarios.Unknown, err
}
