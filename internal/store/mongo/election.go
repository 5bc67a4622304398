package mongo

import (
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/description"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"
)

// lostPrimary is the error codes of a MongoDB member that has stopped being the primary.
var lostPrimary = []int{
	91,    // ShutdownInProgress
	189,   // PrimarySteppedDown
	10107, // NotWritablePrimary
	11600, // InterruptedAtShutdown
	11602, // InterruptedDueToReplStateChange
	13435, // NotPrimaryNoSecondaryOk
	13436, // NotPrimaryOrSecondary
}

// awaitsPrimary reports whether err came from a replica set that is between two primaries.
func (s *mongoStore) awaitsPrimary(err error) bool {
	if s.admin.direct { // the driver will look for no other member
		return false
	}
	if selection, ok := errors.AsType[topology.ServerSelectionError](err); ok {
		isSecondary := func(member description.Server) bool { return member.Kind == description.ServerKindRSSecondary }
		return slices.ContainsFunc(selection.Desc.Servers, isSecondary)
	}
	reply, ok := errors.AsType[mongo.ServerError](err)
	return ok && slices.ContainsFunc(lostPrimary, reply.HasErrorCode)
}
