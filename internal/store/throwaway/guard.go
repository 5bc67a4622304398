package throwaway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"seckill/internal/sys/process"
)

// A killed process cannot clean up, but the system closes its pipes. So the
// server is the child of a guard: a second copy of this program that waits for
// its input to close, then kills the server and removes its directory. A byte on
// that input has it kill the server and start it again.

const guardVariable = "SECKILL_GUARD"

// guardConfig is what a guard is told, besides the server's command line.
type guardConfig struct {
	Dir          string
	Files        map[string]string
	Prepare      []string
	As           identity
	NeedsSIGQUIT bool
}

// identity is whom a server runs as.
type identity int

const (
	sameUser identity = iota
	nobody
	// nobodyInNamespace is root under nobody's id, for a program in a folder that only root may enter.
	nobodyInNamespace
)

const nobodysID = 65534

// The guard takes over here so that it works in any binary, a test's included.
func init() {
	encoded := os.Getenv(guardVariable)
	if encoded == "" || len(os.Args) < 2 {
		return
	}
	var config guardConfig
	err := errors.Join(json.Unmarshal([]byte(encoded), &config), os.Unsetenv(guardVariable))
	if err == nil {
		err = errors.Join(config.guard(os.Args[1:]), os.RemoveAll(config.Dir))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(0)
}

// startGuard returns the server's log, the guard's input, and a function that ends both.
func startGuard(config guardConfig, path string, args []string) (log io.Reader, input io.Writer, stop func(), err error) {
	encoded, err := json.Marshal(config)
	if err != nil {
		return nil, nil, nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, nil, nil, err
	}
	cmd := process.Command(context.Background(), self, append([]string{path}, args...)...)
	cmd.Env = append(os.Environ(), guardVariable+"="+string(encoded))
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, nil, nil, err
	}
	if log, err = cmd.StdoutPipe(); err != nil {
		return nil, nil, nil, err
	}
	cmd.Stderr = cmd.Stdout
	return log, stdin, func() {
		_ = stdin.Close()
		_ = cmd.Wait() // however the guard ended, nothing is left to do
	}, cmd.Start()
}

func (c guardConfig) guard(server []string) error {
	// A signal meant for every seckill process must not end the guard first.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Nor must a line of the log, once seckill has gone.
	signal.Ignore(syscall.SIGPIPE)
	raiseFileLimit()

	restarts := make(chan struct{}) // closed when the input is
	go func() {
		defer close(restarts)
		for {
			if n, _ := os.Stdin.Read(make([]byte, 1)); n == 0 {
				return
			}
			restarts <- struct{}{}
		}
	}()

	if err := c.writeFiles(); err != nil {
		return err
	}
	if c.Prepare != nil {
		if _, err := c.run(c.Prepare, restarts); err != nil {
			return err
		}
	}
	for {
		again, err := c.run(server, restarts)
		if _, ran := errors.AsType[*exec.ExitError](err); ran {
			err = nil // it has logged its own reasons
		}
		if !again {
			return err
		}
	}
}

// writeFiles writes the server's files, and gives it the folder.
func (c guardConfig) writeFiles() error {
	paths := []string{c.Dir}
	for name, text := range c.Files {
		path := filepath.Join(c.Dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
		paths = append(paths, path)
	}
	if c.As != nobody {
		return nil
	}
	for _, path := range paths {
		if err := os.Chown(path, nobodysID, nobodysID); err != nil {
			return err
		}
	}
	return nil
}

// run returns when the command has ended, by itself or because the guard was told to end it.
func (c guardConfig) run(command []string, restarts <-chan struct{}) (again bool, _ error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, os.Stdout, os.Stdout
	cmd.SysProcAttr = c.attributes()
	if err := cmd.Start(); err != nil {
		return false, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		return false, err
	case _, again = <-restarts:
	}
	kill(cmd.Process, c.NeedsSIGQUIT)
	return again, <-ended
}
