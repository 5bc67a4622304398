package throwaway

import "syscall"

// unprivilegedUsers is whom root tries to run a server as that refuses root, the least privileged first.
var unprivilegedUsers = []identity{nobody, nobodyInNamespace}

// attributes has the kernel end the server if the guard itself is killed.
func (c guardConfig) attributes() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: stopSignal(c.NeedsSIGQUIT)}
	switch c.As {
	case nobody:
		attr.Credential = &syscall.Credential{Uid: nobodysID, Gid: nobodysID}
	case nobodyInNamespace:
		attr.Cloneflags = syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobodysID, HostID: 0, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobodysID, HostID: syscall.Getegid(), Size: 1}}
	case sameUser:
	}
	return attr
}
