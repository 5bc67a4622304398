package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// untilSignal returns a context that SIGINT, SIGTERM or SIGHUP cancels, with the
// exit code as its cause. A second signal quits at once.
func untilSignal(parent context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		code := exitCode(128 + (<-signals).(syscall.Signal))
		cancel(code)

		// Wrappers such as timeout(1) deliver one signal twice.
		first := time.Now()
		for range signals {
			if time.Since(first) > time.Second {
				os.Exit(int(code))
			}
		}
	}()
	return ctx
}
