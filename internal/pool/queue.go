package pool

import (
	"context"
	"iter"
	"sync"
)

// Queue is a first-in, first-out source of tasks that can be added to while a
// pool runs it, also by a task or by the loop over the results.
type Queue[T any] struct {
	mu      sync.Mutex
	changed sync.Cond
	tasks   []T
	closed  bool
}

// NewQueue returns an open, empty queue.
func NewQueue[T any]() *Queue[T] {
	q := &Queue[T]{}
	q.changed.L = &q.mu
	return q
}

// Push adds a task without waiting. It reports false if the queue is closed.
func (q *Queue[T]) Push(task T) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false
	}
	q.tasks = append(q.tasks, task)
	q.changed.Signal()
	return true
}

// Close refuses further tasks. Those already queued still run.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Broadcast()
}

// RunQueue is Run over a queue. It ends once the queue is closed and drained.
func RunQueue[T, R any](ctx context.Context, limit int, q *Queue[T], do Func[T, R]) iter.Seq[Result[T, R]] {
	return run(ctx, limit, q.open, do)
}

func (q *Queue[T]) open(ctx context.Context) (next func() (T, bool), stop func()) {
	forget := context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.changed.Broadcast()
	})
	return func() (T, bool) { return q.pop(ctx) }, func() { forget() }
}

func (q *Queue[T]) pop(ctx context.Context) (task T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.tasks) == 0 && !q.closed && ctx.Err() == nil {
		q.changed.Wait()
	}
	if len(q.tasks) == 0 || ctx.Err() != nil {
		return task, false
	}
	task = q.tasks[0]
	clear(q.tasks[:1])
	q.tasks = q.tasks[1:]
	return task, true
}
