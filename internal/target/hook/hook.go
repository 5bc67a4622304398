// Package hook runs the user's --start, --setup, --audit and --invariant commands.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// Command is a line for the shell.
type Command struct {
	Line  string
	Limit time.Duration
	Env   []string // as NAME=value, besides the sale's own

	// Mask hides the sale's secrets in what the command printed. It may be nil.
	Mask func(string) string
}

// Run runs the command for one sale, and drops its output.
func (c Command) Run(ctx context.Context, sale scenarios.Sale) error { return c.run(ctx, sale, nil) }

func (c Command) run(ctx context.Context, sale scenarios.Sale, stdout io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	cmd := shell(ctx, c.Line)
	cmd.Env = append(os.Environ(), "SECKILL_SALE="+sale.ID, "SECKILL_STOCK="+strconv.FormatInt(sale.Stock, 10))
	cmd.Env = append(cmd.Env, c.Env...)
	stderr, err := newLog()
	if err != nil {
		return err
	}
	defer stderr.discard()
	cmd.Stdout, cmd.Stderr = stdout, stderr.File
	cmd.WaitDelay = time.Second // for what it started in the background, and left on stdout

	group, err := startGuarded(cmd)
	if err == nil {
		err = cmd.Wait()
		group.release()
	}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it was still running after %v; a longer --timeout extends that", c.Limit)
	}
	return stderr.explain(err, c.maskLog)
}

// Variables tells a command of a rich sale's rules. Items too many for one variable are left out.
func Variables(rules spec.Rich) []string {
	const largest = 100 << 10 // Linux takes 128 KiB
	all := []string{"SECKILL_LIMIT=" + strconv.FormatInt(rules.Allowance(), 10)}
	if items := rules.SpellItems(); len(items) <= largest {
		all = append(all, "SECKILL_ITEMS="+items)
	}
	return all
}
