package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/intercept/fault"
	"seckill/internal/sale"
	"seckill/internal/spec"
	"seckill/internal/store"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// Tasks is the work that orders call for.
type Tasks struct {
	Open func(context.Context, Opening) error
	// Prepare returns a tally of no claims, with the log-ins that it has sent. LoggedIn counts their users.
	Prepare  func(context.Context, Assignment) (sale.Tally, error)
	LoggedIn *atomic.Int64
	// Send sends the worker's share of the sale last prepared. The tally is nil without faults and retries.
	Send func(context.Context, Sending) (load.Stats, *fault.Tally)
}

// Sending is what ties a worker's burst to the run. Its fields are those of a load.Burst.
type Sending struct {
	Start  time.Time
	Record func(*load.Ended, error)
	Pause  func(context.Context) (load.Resume, error)
}

// worker is one worker's side of the meeting.
type worker struct {
	*meeting
	index    int
	do       Tasks
	run      *spec.Run
	assigned Assignment
	logIns   sale.Tally // go with the first claims
	clock    reading    // from before the sale

	busy    atomic.Bool
	posting sync.Mutex
	posted  int

	recording sync.Mutex
	part      *Part
}

// task is an order, with a context that a later Stop cancels.
type task struct {
	order
	ctx     context.Context
	stop    context.CancelFunc
	resumes chan resume
}

// Work follows a run's orders until the run is over. If ctx is cancelled first,
// it hands in the claims that it has sent, and says that it is leaving.
func Work(ctx context.Context, rendezvous store.Driver, ticket Ticket, index int, do Tasks) error {
	at, err := meet(ctx, rendezvous, ticket.Rendezvous, ticket)
	if err != nil {
		return fmt.Errorf("%w; see --worker-redis and --worker-rendezvous", err)
	}
	defer at.server.Close()

	w := &worker{meeting: at, index: index, do: do}
	if err := w.post(ctx, post{}); errors.Is(err, errOver) {
		return errors.New("the run is not at this rendezvous: it is over, or the workers' address is of another Redis or database")
	} else if err != nil {
		return atRendezvous(err)
	}

	// Posts go on while a cancelled worker's last claims end.
	meeting, leave := context.WithCancelCause(context.WithoutCancel(ctx))
	defer leave(nil)
	working, quit := context.WithCancel(meeting)
	defer quit()
	defer context.AfterFunc(ctx, quit)()
	tasks := make(chan task, 1)
	go func() { leave(w.beat(meeting)) }()
	go func() { leave(w.listen(meeting, working, tasks)) }()
	for {
		select {
		case t := <-tasks:
			a, err := w.obey(t)
			if err == nil && ctx.Err() == nil { // work that a signal cut short gets no answer
				err = w.post(meeting, post{Answer: a})
			}
			if err != nil {
				leave(err)
			}
		case <-working.Done():
			err := context.Cause(meeting)
			if err == nil { // the meeting goes on, so it was a signal
				err = w.post(meeting, post{Leaving: true})
			}
			if err != nil && !errors.Is(err, errOver) {
				return atRendezvous(err)
			}
			return nil
		}
	}
}

// beat posts seldom between orders, when nobody reads the posts.
func (w *worker) beat(ctx context.Context) (err error) {
	for last := time.Now(); err == nil; time.Sleep(beat) {
		if w.busy.Load() || time.Since(last) > silence/3 {
			err, last = w.post(ctx, post{}), time.Now()
		}
	}
	return err
}

func (w *worker) listen(meeting, working context.Context, tasks chan<- task) error {
	t := task{stop: func() {}}
	for {
		orders, err := w.orders.receive(meeting)
		if err != nil {
			return err
		}
		for _, o := range orders {
			if o.Resume != nil {
				t.resumes <- *o.Resume // the run sends one for each pause, so there is room
				continue
			}
			t.stop()
			if o.Stop {
				continue
			}
			t.order, t.resumes = o, make(chan resume, 1)
			t.ctx, t.stop = context.WithCancel(working)
			select {
			case tasks <- t:
			case <-meeting.Done():
				return meeting.Err()
			}
		}
	}
}

// obey fails only if the rendezvous does.
func (w *worker) obey(t task) (a *answer, err error) {
	w.busy.Store(true)
	defer w.busy.Store(false)
	a, patient := &answer{}, context.WithoutCancel(t.ctx)
	var failure error
	switch {
	case t.Opening != nil:
		w.run = &t.Opening.Run
		failure = w.do.Open(t.ctx, *t.Opening)
	case t.Assignment != nil:
		w.assigned = *t.Assignment
		w.logIns, failure = w.do.Prepare(t.ctx, w.assigned)
		w.clock, err = w.readClock(patient)
		a.ClockBound = w.clock.bound
	default:
		w.recording.Lock()
		w.part = &Part{Tally: w.logIns}
		w.recording.Unlock()
		a.Stats, a.Injected = w.do.Send(t.ctx, Sending{Start: w.clock.when(t.Start), Record: w.record, Pause: w.pauser(t)})
		failure, a.Stats.Stopped = a.Stats.Stopped, nil
		var after reading
		after, err = w.readClock(patient)
		a.ClockBound = w.clock.boundUntil(after)
	}
	if failure != nil && !errors.Is(failure, load.ErrInterrupted) {
		a.Failure, a.ServerGone = fmt.Sprint("failed: ", failure), errors.Is(failure, load.ErrNoAnswers)
	}
	return a, err
}

// pauser returns what hands in a wave, and waits until the run has them from every worker.
func (w *worker) pauser(t task) func(context.Context) (load.Resume, error) {
	return func(ctx context.Context) (load.Resume, error) {
		if err := w.post(context.WithoutCancel(ctx), post{Paused: true}); err != nil {
			return load.Resume{}, atRendezvous(err)
		}
		select {
		case given := <-t.resumes:
			return load.Resume{Standing: given.Standing, At: w.clock.when(given.At)}, nil
		case <-ctx.Done():
			return load.Resume{}, nil // the burst knows why it ends
		}
	}
}

func (w *worker) record(claim *load.Ended, err error) {
	w.recording.Lock()
	defer w.recording.Unlock()
	if w.part == nil {
		w.part = &Part{Tally: sale.NewTally(sale.FactsOf(w.run, w.assigned.Job).Terms())}
	}
	if claim.Outcome == scenarios.Granted && claim.GrantID != "" {
		w.part.Named = append(w.part.Named, *claim)
	} else {
		w.part.Tally.Add(claim, err)
	}
	if w.part.LastEnd = max(w.part.LastEnd, claim.End); w.assigned.Records {
		w.part.Records = append(w.part.Records, claim.Record)
		w.part.Cancels = append(w.part.Cancels, claim.Cancels...)
	}
}

// post sends p with the claims so far. One that fails leaves a gap in the numbers.
func (w *worker) post(ctx context.Context, p post) error {
	w.posting.Lock()
	defer w.posting.Unlock()
	w.recording.Lock()
	p.Worker, p.Number, p.Part = w.index, w.posted, w.part
	p.LoggedIn = w.do.LoggedIn.Swap(0)
	w.part, w.posted = nil, w.posted+1
	w.recording.Unlock()
	return w.posts.send(ctx, p)
}
