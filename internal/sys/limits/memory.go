package limits

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

const (
	// clientBytes is a client's stack and claim, and the garbage collector's slack.
	clientBytes = 10_000

	// arrivalsInAClient is how many arrivals in a backlog take as much.
	arrivalsInAClient = 100

	// sessionsInAClient is how many users with a cookie and a token each take as much.
	sessionsInAClient = 10

	// reservedBytes fits in the heap that Go reserves at start-up, so it is never refused.
	reservedBytes = 32_000_000
)

// memoryLimit is one bound on the memory that clients can have.
type memoryLimit struct {
	bytes      int64
	source     string // completes "... allows 6 GB"
	perProcess bool
}

// CheckMemory says so if that many clients and waiting arrivals, divided among that many processes of
// this machine, would not fit in memory. Where no limit is known, any number fits.
// Fill names a setting that is in braces as the reader knows it.
func CheckMemory(clients, backlog int64, processes int, fill func(string) string) error {
	limits := memoryLimits()
	if err := checkMemory(clients, processes, limits); err != nil {
		return fmt.Errorf("%w; %s", err, fill("lower {c}"))
	}
	if both := clients + backlog/arrivalsInAClient; checkMemory(both, processes, limits) != nil {
		return fmt.Errorf("%s clients and a full backlog of %s need about %s of memory, which is more than is allowed; "+
			"lower --backlog", humanize.Comma(clients), humanize.Comma(backlog), humanize.Bytes(uint64(both*clientBytes)))
	}
	return nil
}

// CheckSessions says so if the sessions of that many users of a journey would not fit in memory beside the clients.
func CheckSessions(users, clients int64, processes int) error {
	both := clients + users/sessionsInAClient
	if checkMemory(both, processes, memoryLimits()) == nil {
		return nil
	}
	return fmt.Errorf("the sessions of %s users need about %s of memory, which is more than is allowed; "+
		"lower --claims, or raise --clicks", humanize.Comma(users), humanize.Bytes(uint64(both*clientBytes)))
}

func checkMemory(clients int64, processes int, limits []memoryLimit) error {
	most := clients
	var tightest memoryLimit
	for _, limit := range limits {
		fit := max(limit.bytes, reservedBytes) / clientBytes
		if limit.perProcess {
			fit *= int64(processes)
		}
		if fit < most {
			most, tightest = fit, limit
		}
	}
	if most == clients {
		return nil
	}
	return fmt.Errorf("%s clients need about %s of memory, and %s allows %s, enough for about %s",
		humanize.Comma(clients), humanize.Bytes(uint64(clients*clientBytes)),
		tightest.source, humanize.Bytes(uint64(most*clientBytes)), humanize.Comma(most))
}
