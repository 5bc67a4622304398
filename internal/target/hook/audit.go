package hook

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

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

// Inspect runs each of the invariants in place of the command's line. Any line that one prints is a violation.
func (c Command) Inspect(ctx context.Context, sale scenarios.Sale, invariants []string) (found target.Inspection, failure error) {
	for i, invariant := range invariants {
		c.Line = invariant
		printed, err := c.output(ctx, sale, "have it print fewer rows")
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("invariant %d: %w; it must exit 0, so follow a grep with || true", i+1, err))
			continue
		}

		for line := range bytes.Lines(printed) {
			line = bytes.TrimSpace(line)
			if len(line) == 0 {
				continue
			}
			if found.Lines == 0 {
				found.First = fmt.Sprintf("invariant %d printed '%.200s'", i+1, c.mask(string(line[:min(len(line), enough)])))
			}
			found.Lines++
		}
	}
	return found, failure
}

// Audit runs the command, and reads what it printed.
func (c Command) Audit(ctx context.Context, sale scenarios.Sale) (scenarios.Audit, error) {
	printed, err := c.output(ctx, sale, "print only the number")
	if err != nil {
		return scenarios.Audit{}, err
	}
	audit, err := ParseAudit(printed)
	if err != nil {
		err = fmt.Errorf(`%w; it must print a number or {"issued": N, "holders": [...]}, and printed '%s'`,
			err, c.mask(string(printed[:min(len(printed), enough)])))
	}
	return audit, err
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
