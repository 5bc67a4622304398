package throwaway

import (
	"os"
	"syscall"

	"seckill/internal/sys/process"
)

var unprivilegedUsers []identity // Windows has no root

func (guardConfig) attributes() *syscall.SysProcAttr { return process.OwnGroup() }

func kill(server *os.Process, _ bool) { _ = server.Kill() }

func raiseFileLimit() {} // Windows has none
