package servers

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func kill(server *os.Process) { _ = server.Kill() }

func raiseFileLimit() {} // Windows has none
