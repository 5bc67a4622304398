// Package throwaway starts throwaway servers on loopback. Each real one
// runs under a guard process, so none outlives seckill, however seckill ends.
package throwaway

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// StartLimit is how long a server may take to be ready.
const StartLimit = 30 * time.Second

var errPortTaken = errors.New("its port was taken")

// Server is a server that this process started.
type Server struct {
	Addr string
	URL  string

	// Stop kills the server and removes its data. It may be called again.
	Stop func()

	// Restart kills the server outright, starts it again on the same port and
	// files, and returns when it takes writes. It is nil for an embedded one.
	Restart func(context.Context) error
}

// Program is how to start one kind of server.
type Program struct {
	Name  string // on PATH, or a whole path
	Args  func(port, dir string) []string
	Ready string // logged once it listens

	// The rest may be left out.

	Files   map[string]string         // to write into its folder first, by name
	Prepare func(dir string) []string // a command that must succeed before the first start
	// Unprivileged is true if it refuses to run as root.
	Unprivileged bool
	// NeedsSIGQUIT is true if it must be ended with SIGQUIT, since it would otherwise leave processes or shared memory behind.
	NeedsSIGQUIT bool
}

// Start returns when the server listens.
func (p Program) Start(ctx context.Context) (server *Server, err error) {
	path, err := exec.LookPath(p.Name)
	if err != nil {
		return nil, err
	}
	identities := []identity{sameUser}
	if p.Unprivileged && os.Geteuid() == 0 {
		identities = unprivilegedUsers
	}
	var firstErr error
	for _, as := range identities {
		server, err = p.startAs(ctx, path, as)
		if err == nil {
			return server, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, fmt.Errorf("%s did not start: %w", filepath.Base(p.Name), firstErr)
}

// startAs tries a few ports, since another process can take one between our
// finding it free and the server's binding it.
func (p Program) startAs(ctx context.Context, path string, as identity) (server *Server, err error) {
	for range 5 {
		server, err = p.startOnce(ctx, path, as)
		if !errors.Is(err, errPortTaken) {
			break
		}
	}
	return server, err
}

func (p Program) startOnce(ctx context.Context, path string, as identity) (*Server, error) {
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "seckill-"+filepath.Base(p.Name)+"-")
	if err != nil {
		return nil, err
	}
	config := guardConfig{Dir: dir, Files: p.Files, As: as, NeedsSIGQUIT: p.NeedsSIGQUIT}
	if p.Prepare != nil {
		config.Prepare = p.Prepare(dir)
	}
	log, guard, stop, err := startGuard(config, path, p.Args(port, dir))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}

	// Only the server's own log proves that the port is its own.
	starts := make(chan error, 1)
	go func() {
		lines := bufio.NewScanner(log)
		for err := error(nil); err == nil; {
			err = awaitLine(lines, p.Ready)
			select {
			case starts <- err:
			default: // nobody asked for this start
			}
		}
		_, _ = io.Copy(io.Discard, log) // or a full pipe would stall the server
	}()
	listening := func(ctx context.Context) error {
		select {
		case err := <-starts:
			return err
		case <-time.After(StartLimit):
			return fmt.Errorf("it was not listening after %v", StartLimit)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := listening(ctx); err != nil {
		stop()
		return nil, err
	}
	return &Server{Addr: net.JoinHostPort("127.0.0.1", port), Stop: sync.OnceFunc(stop), Restart: func(ctx context.Context) error {
		if _, err := guard.Write([]byte{0}); err != nil {
			return err
		}
		return listening(ctx)
	}}, nil
}

// errorMark finds the cause in the log of a server that goes on to log its shutdown.
var errorMark = regexp.MustCompile(`"s":"[EF]"|\[ERROR\]|FATAL:|: error:`)

// awaitLine reads a log up to the ready line. If the log ends first, the error
// is the likeliest line to say why.
func awaitLine(lines *bufio.Scanner, ready string) error {
	cause, fatal := "it ended without a word", false
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		switch {
		case strings.Contains(line, ready):
			return nil
		case strings.Contains(line, "Address already in use"):
			return errPortTaken
		case line != "" && !fatal:
			cause = line
			fatal = errorMark.MatchString(line)
		}
	}
	return errors.New(cause)
}

// FreePort returns a loopback port that nothing was listening on.
func FreePort() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}
