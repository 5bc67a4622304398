package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/internal/target"
	"seckill/scenarios"
)

const (
	largestAudit = 64 << 20
	enough       = 16 << 10 // of an output to mask, for any secret that begins in what a report shows
)

// output runs the command, and returns what it printed.
func (c Command) output(ctx context.Context, sale scenarios.Sale, advice string) ([]byte, error) {
	tooLong := fmt.Errorf("it printed more than %s; %s", humanize.IBytes(largestAudit), advice)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout := &head{room: largestAudit, onFull: func() { cancel(tooLong) }}
	err := c.run(ctx, sale, stdout)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return bytes.TrimSpace(stdout.text.Bytes()), err
}

// Inspect runs each of the invariants in place of the command's line. Any row that one prints is a violation.
func (c Command) Inspect(ctx context.Context, sale scenarios.Sale, invariants []string) (found target.Inspection, failure error) {
	for i, invariant := range invariants {
		c.Line = invariant
		printed, err := c.output(ctx, sale, "have it print fewer rows")
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("invariant %d: %w; it must exit 0, so follow a grep with || true", i+1, err))
			continue
		}

		for _, line := range findings(string(printed)) {
			if found.Lines == 0 {
				found.First = fmt.Sprintf("invariant %d printed '%.200s'", i+1, c.mask(line[:min(len(line), enough)]))
			}
			found.Lines++
		}
	}
	return found, failure
}

// findings is the lines of an invariant's output, without a client's header, row count or empty list.
func findings(printed string) []string {
	lines := linesOf(printed)
	if slices.Equal(lines, []string{"[]"}) {
		return nil
	}
	_, rows, err := undecorated(lines)
	if err != nil || len(rows) == 0 && slices.Contains(lines, "(1 row)") {
		return lines
	}
	return rows
}

// Audit runs the command, and reads what it printed. Besides the reader's doubts, it may return target.Unreadable.
func (c Command) Audit(ctx context.Context, sale scenarios.Sale, reader Reader) (scenarios.Audit, error) {
	printed, err := c.output(ctx, sale, "print only the number")
	if err != nil {
		return scenarios.Audit{}, err
	}
	audit, err := reader.Read(string(printed))
	if err == nil || errors.Is(err, target.ErrBlank) || errors.Is(err, target.ErrLoneNumber) {
		return audit, err
	}
	shown := strings.Join(strings.Fields(c.mask(string(printed[:min(len(printed), enough)]))), " ")
	return audit, target.CannotRead(fmt.Errorf("%w; it printed '%.200s'", err, shown))
}

// head keeps the start of a command's output.
type head struct {
	text   bytes.Buffer
	room   int
	onFull func()
}

func (h *head) Write(p []byte) (int, error) {
	if len(p) > h.room {
		h.onFull()
	}
	kept, _ := h.text.Write(p[:min(len(p), h.room)])
	h.room -= kept
	return len(p), nil
}
