package hook

import (
	"context"
	"os/exec"
	"strconv"
	"time"
)

// group has no guard on Windows, where a command outlives a killed seckill.
type group struct{ id int }

func startGuarded(cmd *exec.Cmd) (*group, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{cmd.Process.Pid}, nil
}

func (*group) release() {}

func (g *group) stop(time.Duration) { g.kill() }

func (g *group) kill() {
	_ = exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(g.id)).Run() // it may have ended
}
