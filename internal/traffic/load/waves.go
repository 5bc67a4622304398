package load

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"seckill/internal/traffic/plan"
	"seckill/internal/traffic/pool"
	"seckill/scenarios"
)

// waves sends a plan's waves one after another, and records their claims.
type waves struct {
	*sender
	dog    watchdog
	resume Resume
	pacer  *pacer // nil until an open load begins

	stats       Stats
	begun       bool
	ended       int64 // claims
	lastEnd     time.Duration
	inFlightFor time.Duration // all of them together
}

// sendAll returns the error of a pause that failed.
func (w *waves) sendAll(sending context.Context) (err error) {
	pause := func() (plan.Standing, bool) {
		if sending.Err() == nil {
			w.resume, err = w.Pause(sending)
		}
		return w.resume.Standing, err == nil && sending.Err() == nil
	}
	for wave := range w.Plan.Waves(pause) {
		start := cmp.Or(w.resume.At, time.Now()).Add(wave.Delay)
		if wave.Manner == plan.OnSchedule {
			w.sendOnSchedule(sending, wave, start)
		} else {
			w.sendTogether(sending, wave, start)
		}
	}
	return err
}

// sendTogether keeps the clients busy, and lets their first claims go at one instant.
func (w *waves) sendTogether(sending context.Context, wave plan.Wave, start time.Time) {
	clients := w.Concurrency
	if wave.Manner == plan.OneAtATime {
		clients = 1
	}
	first, earlier, idleSince := wave.Count(clients), w.ended, w.lastEnd
	if first == 0 { // the other workers have them all
		return
	}
	w.gate, w.gateAfterSteps = newGate(first, start), newGate(first, time.Time{})
	w.rivals = nil
	if wave.Manner == plan.AsRivals && first > 1 && w.Spread == 0 {
		w.rivals = newRivals(first)
	}

	w.record(pool.Run(sending, clients, func(yield func(*arrival) bool) {
		turn := earlier
		for claim := range wave.Claims() {
			a := spareArrivals.Get().(*arrival)
			*a = arrival{Claim: claim, turn: turn, isFirst: turn-earlier < int64(first)}
			if !yield(a) {
				return
			}
			turn++
		}
	}, w.send))

	if w.ended > earlier {
		w.noteRelease(start, idleSince)
	}
}

func (w *waves) noteRelease(start time.Time, idleSince time.Duration) {
	if !w.begun {
		w.begun, w.stats.Late, w.stats.Origin = true, w.gate.opened.Sub(start), w.origin()
		idleSince = w.stats.Origin
	}
	w.stats.Paused += w.gate.opened.Sub(w.zero) - idleSince
}

// origin is when the load began, once a claim has ended.
func (w *waves) origin() time.Duration {
	if w.begun || !w.Start.IsZero() || w.Plan.Schedule != nil {
		return w.stats.Origin
	}
	return w.gate.opened.Sub(w.zero)
}

// sendOnSchedule is an open load. Its time and its rate leave out the waves before it.
func (w *waves) sendOnSchedule(sending context.Context, wave plan.Wave, start time.Time) {
	sending, stop := context.WithDeadline(sending, start.Add(w.Plan.Schedule.Length()+grace))
	defer stop()

	time.Sleep(time.Until(start))
	w.begun, w.stats.Late, w.stats.Origin, w.stats.Paused = true, time.Since(start), start.Sub(w.zero), 0
	w.pacer = &pacer{
		clients: int64(w.Concurrency), backlog: w.Backlog, zero: w.zero, origin: w.stats.Origin,
		arrived: w.ended, queue: pool.NewQueue[*arrival](),
	}
	w.pacer.feeding.Go(func() { w.pacer.feed(sending, wave) })
	w.record(pool.RunQueue(sending, w.Concurrency, w.pacer.queue, w.send))
}

func (w *waves) record(results iter.Seq[pool.Result[*arrival, *Ended]]) {
	for result := range results {
		claim, err := result.Value, result.Err
		if errors.Is(err, errNotSent) {
			continue
		}
		if errors.Is(err, pool.ErrAborted) { // its start is lost, so assume the earliest
			began := max(result.Task.queued, w.origin())
			claim = &Ended{Record: scenarios.Record{Claim: result.Task.Claim.Claim, Start: began, End: time.Since(w.zero)}}
		}
		claim.Origin = w.origin()
		if w.pacer != nil {
			claim.Wait = w.pacer.ended(result.Task, claim.Start)
		}
		w.ended++
		w.inFlightFor += claim.End - claim.Start - claim.Lead
		w.lastEnd = max(w.lastEnd, claim.End)
		w.dog.observe(claim.End, err)
		w.Record(claim, err)

		*claim = Ended{}
		spareEndeds.Put(claim)
		spareArrivals.Put(result.Task)
	}
}
