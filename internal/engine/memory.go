package engine

import (
	"os"
	"runtime/debug"

	"seckill/internal/spec"
)

// In a sale without a stock every user wins, and each grant is kept until the sale is judged.

// manyWinners is how many grants to make room for beforehand, or 0 if they are few or not known.
func (r *runner) manyWinners(job spec.Job) int {
	const (
		fewest = 500_000
		most   = 2_000_000 // a sale that is meant to be interrupted may plan far more
	)
	if r.Rules(job).HasStock() || r.Items != nil || r.Users() < fewest {
		return 0
	}
	return int(min(r.Users(), most))
}

// collectSooner keeps garbage from doubling such a sale's memory, as Go's default lets it.
func (r *runner) collectSooner(job spec.Job) (restore func()) {
	const slackPercent = 7
	if r.manyWinners(job) == 0 || os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(slackPercent)
	return func() { debug.SetGCPercent(before) }
}

// giveBack returns what such a sale has just let go of to the system, before its next stage asks for as much again.
func (r *runner) giveBack(job spec.Job) {
	if r.manyWinners(job) > 0 {
		debug.FreeOSMemory()
	}
}
