//go:build !linux

package servers

import (
	"syscall"

	"seckill/internal/process"
)

func tiedToParent() *syscall.SysProcAttr { return process.OwnGroup() }
