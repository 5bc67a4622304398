//go:build !windows

package process

import (
	"syscall"
	"time"
)

// CPUTime is how much this process has used, on all its threads.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for another argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
