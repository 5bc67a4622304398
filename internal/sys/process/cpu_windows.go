package process

import (
	"syscall"
	"time"
)

// CPUTime is how much this process has used, on all its threads.
func CPUTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // it is a constant
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return lengthOf(kernel) + lengthOf(user)
}

func lengthOf(t syscall.Filetime) time.Duration {
	return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100
}
