//go:build unix

package hook

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"seckill/internal/sys/process"
)

// A killed process cannot end its commands, but the system closes its pipes. So a
// second shell reads the id of the command's group, and kills that group when its
// input closes.
const guardScript = `read -r group || exit; read -r nothing; kill -s KILL -- "-$group"`

// group is a command from shell and its children, which end if seckill is killed before their release.
type group struct {
	id    int
	guard *exec.Cmd
}

func startGuarded(cmd *exec.Cmd) (*group, error) {
	g := &group{guard: process.Command(context.Background(), "/bin/sh", "-c", guardScript)}
	input, err := g.guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := g.guard.Start(); err != nil {
		return nil, err
	}

	if err := cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	g.id = cmd.Process.Pid
	_, _ = fmt.Fprintln(input, g.id) // if the guard has gone, the command is still ended in the usual way
	return g, nil
}

// release lets what is left of the group live on.
func (g *group) release() {
	_ = g.guard.Process.Kill() // before Wait closes its input
	_ = g.guard.Wait()
}

// stop asks the group to end, and kills what has not within the limit.
func (g *group) stop(limit time.Duration) {
	gone := syscall.Kill(-g.id, syscall.SIGTERM)
	for deadline := time.Now().Add(limit); gone == nil && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
		gone = syscall.Kill(-g.id, 0)
	}
	if gone == nil {
		g.kill()
	}
}

func (g *group) kill() { _ = syscall.Kill(-g.id, syscall.SIGKILL) } // it may have ended
