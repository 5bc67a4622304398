//go:build unix && !linux

package throwaway

import "syscall"

var unprivilegedUsers = []identity{nobody}

func (c guardConfig) attributes() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setpgid: true}
	if c.As == nobody {
		attr.Credential = &syscall.Credential{Uid: nobodysID, Gid: nobodysID}
	}
	return attr
}
