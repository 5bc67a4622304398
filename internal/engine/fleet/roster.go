package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"seckill/internal/engine/launch"
	"seckill/internal/traffic/load"
)

const (
	beat    = 500 * time.Millisecond // between a worker's posts
	quiet   = 4 * beat               // after this the launcher is asked about it
	silence = 10 * time.Second       // and after this it is lost
)

// roster is what a run knows of each worker.
type roster struct {
	members    []member
	launcher   launch.Launcher
	startLimit time.Duration

	states map[int]launch.State
	looked time.Time
}

type member struct {
	posts  int
	heard  time.Time // or asked
	answer *answer   // to the last order
	paused bool      // between two waves
	left   bool      // it said so
	lost   string    // how, if it is
}

func (r *roster) ask() {
	r.unpause()
	for i := range r.members {
		r.members[i].answer, r.members[i].heard = nil, time.Now()
	}
}

func (r *roster) allIn() bool {
	return !slices.ContainsFunc(r.members, func(m member) bool { return m.answer == nil && m.lost == "" })
}

func (r *roster) allPaused() bool {
	return !slices.ContainsFunc(r.members, func(m member) bool { return !m.paused || m.lost != "" })
}

func (r *roster) unpause() {
	for i := range r.members {
		r.members[i].paused = false
	}
}

// hear reports whether the post counts. Kubernetes may start two pods for one
// index, and their claims must not be taken for one worker's.
func (r *roster) hear(p post) bool {
	m := &r.members[p.Worker]
	if m.lost == "" && p.Number != m.posts {
		m.lost = "started twice, or a post went missing"
	}
	if m.lost != "" {
		return false
	}
	m.posts, m.heard, m.answer = m.posts+1, time.Now(), cmp.Or(p.Answer, m.answer)
	m.paused = m.paused || p.Paused
	if p.Leaving {
		m.lost, m.left = "got a signal to stop", true
	}
	return true
}

// giveUpOnSilent gives up on workers, given every post up to now.
func (r *roster) giveUpOnSilent(ctx context.Context, now time.Time) {
	known := r.states // from before those posts were read, so a worker's last words are among them
	for i := range r.members {
		m := &r.members[i]
		unheard := now.Sub(m.heard)
		if m.answer != nil || m.lost != "" || unheard < quiet {
			continue
		}
		if time.Since(r.looked) > quiet {
			r.states, r.looked = r.launcher.Look(ctx), time.Now()
		}
		switch started := m.posts > 0; {
		case known[i].Ended && started:
			m.lost = "died"
		case known[i].Ended:
			m.lost = "failed to start"
		case started && unheard > silence:
			m.lost = fmt.Sprint("fell silent for ", silence)
		case !started && unheard > r.startLimit:
			m.lost = fmt.Sprintf("did not start within --worker-timeout=%v", r.startLimit)
		}
		if detail := r.states[i].Detail; m.lost != "" && detail != "" {
			m.lost += " (" + detail + ")"
		}
	}
}

func (r *roster) status() string {
	started, detail := 0, ""
	for i, m := range r.members {
		if m.posts > 0 {
			started++
		} else if detail == "" && r.states[i].Detail != "" {
			detail = "; " + r.states[i].Detail
		}
	}
	return fmt.Sprintf("%d of %d workers have started%s", started, len(r.members), detail)
}

// bounds is the clock bounds of the last answers, largest first.
func (r *roster) bounds() (bounds []time.Duration) {
	for _, m := range r.members {
		bounds = append(bounds, cmp.Or(m.answer, &answer{}).ClockBound)
	}
	slices.SortFunc(bounds, func(a, b time.Duration) int { return cmp.Compare(b, a) })
	return bounds
}

// losses puts the workers that left last: when a pod fails, Kubernetes stops the others.
func (r *roster) losses() error {
	vanished := r.blame(func(m member) string {
		if m.left {
			return ""
		}
		return m.lost
	})
	return cmp.Or(vanished, r.blame(func(m member) string { return m.lost }))
}

// failure puts a loss first.
func (r *roster) failure() error {
	if err := r.losses(); err != nil {
		return err
	}
	err := r.blame(func(m member) string { return cmp.Or(m.answer, &answer{}).Failure })
	if slices.ContainsFunc(r.members, func(m member) bool { return m.answer != nil && m.answer.ServerGone }) {
		return gone{err}
	}
	return err
}

// gone is a worker's load.ErrNoAnswers.
type gone struct{ error }

func (gone) Is(target error) bool { return target == load.ErrNoAnswers }

// blame names every worker that something is said of, and then says it of the first.
func (r *roster) blame(said func(member) string) error {
	var names []string
	var what string
	for i, m := range r.members {
		if said(m) != "" {
			names, what = append(names, strconv.Itoa(i)), cmp.Or(what, said(m))
		}
	}
	if names == nil {
		return nil
	}
	who := english.PluralWord(len(names), "worker", "") + " " + english.WordSeries(names, "and")
	if len(names) > 1 && len(names) == len(r.members) {
		who = fmt.Sprintf("all %d workers", len(names))
	} else if len(names) > 12 {
		who = fmt.Sprintf("workers %s and %d more", strings.Join(names[:10], ", "), len(names)-10)
	}
	return errors.New(who + " " + what)
}
