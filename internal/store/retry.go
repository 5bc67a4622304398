package store

import (
	"context"
	"time"
)

// Retry repeats a step for as long as its error is one that will pass, up to AdminLimit.
// It is for steps that do no harm twice, and so never for a claim.
func Retry(ctx context.Context, isTransient func(error) bool, step func(context.Context) error) error {
	deadline := time.Now().Add(AdminLimit)
	for {
		err := step(ctx)
		if err == nil || !isTransient(err) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return err
		}
	}
}
