//go:build unix

package throwaway

import (
	"os"
	"syscall"
)

// kill ends the whole group, since the program on PATH may be a wrapper script.
func kill(server *os.Process, needsSIGQUIT bool) {
	_ = syscall.Kill(-server.Pid, stopSignal(needsSIGQUIT))
}

func stopSignal(needsSIGQUIT bool) syscall.Signal {
	if needsSIGQUIT {
		return syscall.SIGQUIT
	}
	return syscall.SIGKILL
}

// raiseFileLimit passes on the limit that Go raised for itself at start-up,
// which it would otherwise lower again for a child.
func raiseFileLimit() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) // too low a limit is reported before the burst
	}
}
