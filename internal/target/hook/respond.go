package hook

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/dustin/go-humanize"

	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/scenarios"
)

// Respond runs a command of a race. An exit code is part of its response, and no error.
func (c Command) Respond(ctx context.Context, sale scenarios.Sale) (target.Response, error) {
	tooLong := fmt.Errorf("it printed more than %s; have it print fewer rows", humanize.IBytes(spec.LargestObservation))
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout := &head{room: spec.LargestObservation, onFull: func() { cancel(tooLong) }}
	err := c.run(ctx, sale, stdout)
	if ctx.Err() != nil {
		return target.Response{}, context.Cause(ctx)
	}

	response := target.Response{Body: stdout.text.String()}
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		response.Status, response.Complaint = exit.ExitCode(), err.Error()
		return response, nil
	}
	return response, err
}

// MaskResponse hides the secrets in a part of what the command printed.
func (c Command) MaskResponse(text string) string { return c.mask(text) }
