//go:build !linux

package servers

import "syscall"

func tiedToParent() *syscall.SysProcAttr { return ownGroup() }
