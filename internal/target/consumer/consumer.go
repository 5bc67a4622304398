// Package consumer keeps a strategy's background work going, as a supervisor would.
package consumer

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/retry"
)

const (
	// pollInterval comes before each new start, and between two looks at the backlog.
	pollInterval = 5 * time.Millisecond

	// stallLimit is how long a backlog may go without shrinking.
	stallLimit = 30 * time.Second
)

// Consumer is work that is started again whenever it ends.
type Consumer struct {
	stop    context.CancelFunc
	running sync.WaitGroup
	failure atomic.Pointer[error] // why it last ended
}

// Start begins the work. It lasts until Stop.
func Start(work func(context.Context) error) *Consumer {
	ctx, stop := context.WithCancel(context.Background())
	c := &Consumer{stop: stop}
	c.running.Go(func() {
		for ctx.Err() == nil {
			c.failure.Store(new(work(ctx)))
			_ = retry.Sleep(ctx, pollInterval) // the loop ends with ctx
		}
	})
	return c
}

// Drain waits until the backlog is empty, and returns how long that took.
func (c *Consumer) Drain(ctx context.Context, backlog func(context.Context) (int64, error)) (time.Duration, error) {
	began := time.Now()
	for least, shrank := int64(-1), began; ; time.Sleep(pollInterval) {
		left, err := backlog(ctx)
		switch {
		case err != nil || left == 0:
			return time.Since(began), err
		case least < 0 || left < least:
			least, shrank = left, time.Now()
		case time.Since(shrank) > stallLimit:
			err = fmt.Errorf("the consumer's backlog stayed at %d for %v", left, stallLimit)
			if cause := c.failure.Load(); cause != nil {
				err = fmt.Errorf("%w: %w", err, *cause)
			}
			return 0, err
		}
	}
}

// Stop ends the work, and waits for it.
func (c *Consumer) Stop() {
	c.stop()
	c.running.Wait()
}
