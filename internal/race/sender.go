package race

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"seckill/internal/race/state"
	"seckill/internal/redact"
	"seckill/internal/retry"
	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/scenarios"
)

// trial is what happened in one sale.
type trial struct {
	// looks has one from before the participants, and one after each turn, or after both together.
	looks []*state.Look
	turns []turn
	// changes is what went on changing after a turn, while the sale was watched.
	changes changes
	// overran is true if a timer that is not of the pair may have fired before the last look.
	overran bool
	mask    func(string) string
}

// turn is one participant's part in a sale.
type turn struct {
	side       int // its place in the pair
	start, end time.Time
	target.Response
	reply *state.Look
	err   error // why it gave no response
}

func (t *trial) sample(i int) state.Sample {
	return state.Sample{First: t.looks[0], Previous: t.looks[max(i-1, 0)], After: t.looks[i]}
}

func (t *trial) last() state.Sample { return t.sample(len(t.looks) - 1) }

// script is what to do in a sale, after its first look.
type script func(context.Context, *sender) error

// sender is the sale.Sender of one trial.
type sender struct {
	*pair
	*trial
	script script

	actors   map[string]*target.Actor
	renamer  *strings.Replacer
	ready    time.Time // when the before steps ended
	hasTimer bool      // the pair's own timer has fired
}

// users names those that the pair and the observers need, the first user first.
func (p *pair) users() []string {
	users := []string{""}
	for _, a := range slices.Concat(p.participants[:], p.Observers) {
		if !slices.Contains(users, a.As) {
			users = append(users, a.As)
		}
	}
	return users
}

func (s *sender) Users() iter.Seq[string] {
	var names []string
	for i := range s.users() {
		names = append(names, s.owner.Session.Users.Name(int64(i)))
	}
	return slices.Values(names)
}

// Prepare takes each user through the before steps. The first user goes last, since a wait runs from the end of theirs.
func (s *sender) Prepare(ctx context.Context) error {
	session := s.owner.Session
	defer context.AfterFunc(ctx, session.Cut)()
	s.actors = map[string]*target.Actor{}
	for i, as := range slices.Backward(s.users()) {
		limited, cancel := context.WithTimeout(ctx, s.owner.Run.Timeout)
		actor, err := session.Enter(limited, scenarios.Claim{ID: int64(i), User: session.Users.Name(int64(i))})
		cancel()
		if err != nil {
			return err
		}
		s.actors[as] = actor
	}
	s.ready, s.mask, s.renamer = time.Now(), s.actors[""].Mask, s.newRenamer()
	return nil
}

// newRenamer puts placeholders back in place of their values, so that whose order it is can be compared
// from sale to sale. A short value is left, since it is part of many a number by chance.
func (s *sender) newRenamer() *strings.Replacer {
	const shortest = 10
	names := map[string]string{s.owner.Log.Sale: "{{sale}}"}
	for _, as := range slices.Backward(s.users()) {
		values := s.actors[as].Values
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if len(values[name]) >= shortest {
				names[values[name]] = "{{" + strings.TrimPrefix(as+"."+name, ".") + "}}"
			}
		}
	}
	var oldNew []string
	for _, value := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return len(b) - len(a) }) {
		oldNew = append(oldNew, value, names[value])
	}
	return strings.NewReplacer(oldNew...)
}

func (s *sender) Send(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.owner.Session.Cut)()
	if err := s.lookAfter(ctx, s.idle.lead); err != nil {
		return err
	}
	return s.script(ctx, s)
}

// lookAfter waits, and then adds a look to the trial.
func (s *sender) lookAfter(ctx context.Context, wait time.Duration) error {
	if wait > 0 {
		if err := retry.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	look, err := s.look(ctx)
	s.looks = append(s.looks, look)
	s.overran = s.overran || s.isPastHorizon()
	return err
}

func (s *sender) look(ctx context.Context) (*state.Look, error) {
	var texts []state.Text
	for i, observer := range s.Observers {
		response, err := s.actors[observer.As].Do(ctx, observer)
		switch {
		case err != nil:
		case response.Complaint != "":
			err = errors.New(response.Complaint)
		case response.Status >= 500 || response.Status == http.StatusTooManyRequests:
			err = fmt.Errorf("the reply is %s", s.quote(response))
		case response.Status < 300:
			s.observerWorks[i] = true
		case !s.observerWorks[i]:
			s.observerSaid[i] = s.quote(response)
		}
		if err != nil {
			return nil, fmt.Errorf("%s failed: %w", observer.Name, err)
		}
		texts = append(texts, state.Text{Status: response.Status, Body: response.Body})
	}
	return state.Read(s.renamer.Replace, texts...), nil
}

func (t *trial) quote(r target.Response) string {
	const enough = 8 << 10 // for any secret that begins in what is shown
	body := t.mask(r.Body[:min(len(r.Body), enough)])
	return strings.TrimSpace(fmt.Sprintf("%d %.120s", r.Status, redact.Excerpt(strings.Join(strings.Fields(body), " "))))
}

// take has a participant take its turn at a given time, or at once if that has passed.
func (s *sender) take(ctx context.Context, side int, at time.Time) turn {
	a := s.participants[side]
	t := turn{side: side, start: s.ready}
	if a.Wait > 0 {
		t.err = retry.Sleep(ctx, time.Until(s.ready.Add(a.Wait)))
	} else {
		sleepUntil(ctx, at)
		t.start = time.Now()
		t.Response, t.err = s.actors[a.As].Do(ctx, a)
	}
	t.end = time.Now()
	return t
}

// add takes a turn that has ended.
func (s *sender) add(t turn) {
	t.reply = state.Read(s.renamer.Replace, state.Text{Status: t.Status, Body: t.Body})
	s.turns = append(s.turns, t)
	s.hasTimer = s.hasTimer || s.participants[t.side].Wait > 0
}

// sleepUntil spins at the end, since a timer can be a millisecond late, and a race narrower than that.
func sleepUntil(ctx context.Context, at time.Time) {
	if rough := time.Until(at) - 1500*time.Microsecond; rough > 0 && retry.Sleep(ctx, rough) != nil {
		return
	}
	for time.Now().Before(at) {
		runtime.Gosched()
	}
}

// inOrder returns the script of a serial run. Unless quiet is 0, the sale is then watched until it has been quiet for so long.
func inOrder(first int, quiet time.Duration) script {
	return func(ctx context.Context, s *sender) error {
		for i, side := range []int{first, 1 - first} {
			t := s.take(ctx, side, time.Now())
			if t.err != nil {
				return fmt.Errorf("%s gave no response: %w", s.participants[side].Name, t.err)
			}
			s.add(t)
			if err := s.lookAfter(ctx, s.settle()); err != nil {
				return err
			}
			if i == 1 || s.participants.HasWait() { // a late write would otherwise hide in the wait
				if err := s.watch(ctx, t.end, quiet); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// together has the second participant begin so long after the first. The offset may be negative.
func (s *sender) together(ctx context.Context, offset time.Duration) error {
	begin := time.Now().Add(100 * time.Microsecond) // for the other goroutine to start
	if s.participants.HasWait() {
		begin = s.ready
	}
	second := make(chan turn)
	go func() { second <- s.take(ctx, 1, begin.Add(max(offset, 0))) }()
	for _, t := range []turn{s.take(ctx, 0, begin.Add(max(-offset, 0))), <-second} {
		s.add(t)
	}
	return cmp.Or(ctx.Err(), s.lookAfter(ctx, s.settle()))
}

// ended is when the last turn did.
func (t *trial) ended() time.Time {
	return slices.MaxFunc(t.turns, func(a, b turn) int { return a.end.Compare(b.end) }).end
}

func (t *trial) offset() time.Duration { return t.turns[1].start.Sub(t.turns[0].start) }

func (t *trial) overlapped() bool {
	return t.turns[0].start.Before(t.turns[1].end) && t.turns[1].start.Before(t.turns[0].end)
}

func (t turn) isTurnedAway(a spec.Action) bool {
	return a.IsRequest() && (t.Status == http.StatusTooManyRequests || t.Status >= 500)
}
