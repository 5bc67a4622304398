package hook

import (
	"context"
	"time"
)

// stopLimit is how long a process has to end by itself, once it is asked to.
const stopLimit = 2 * time.Second

// Process is a command that runs until it is stopped.
type Process struct {
	group *group
	log   log

	exited  chan struct{}
	failure error
}

// Start runs the command in the background. It ends with its children even if seckill is killed.
func (c Command) Start() (*Process, error) {
	printed, err := newLog()
	if err != nil {
		return nil, err
	}
	cmd := shell(context.Background(), c.Line)
	cmd.Stdout, cmd.Stderr = printed.File, printed.File
	p := &Process{log: printed, exited: make(chan struct{})}
	if p.group, err = startGuarded(cmd); err != nil {
		printed.discard()
		return nil, err
	}

	go func() {
		defer close(p.exited)
		if err := cmd.Wait(); err != nil {
			p.failure = printed.explain(err, c.maskLog)
		}
	}()
	return p, nil
}

// Failure is nil while the command runs, and after it has exited with 0: what it started may live on.
func (p *Process) Failure() error {
	select {
	case <-p.exited:
		return p.failure
	default:
		return nil
	}
}

// Stop ends the command and its children.
func (p *Process) Stop() {
	p.group.stop(stopLimit)
	p.release()
}

// Kill is Stop with no warning, as in a crash.
func (p *Process) Kill() {
	p.group.kill()
	p.release()
}

func (p *Process) release() {
	<-p.exited
	p.group.release()
	p.log.discard()
}
