package lesson

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"seckill/internal/intercept/explore"
)

// Stepper lets a user choose who moves next. After each choice it plays the
// sale again from the start, so nothing is held on the server while they think.
type Stepper struct {
	Subject  Subject
	Explorer *explore.Explorer
	Keys     io.Reader
	Screen   io.Writer
}

// Walk goes on from a play whose first steps are chosen already. When the keys
// end, the claims that are left run on by themselves.
func (s Stepper) Walk(ctx context.Context, play *explore.Ordering, chosen int) (_ *explore.Ordering, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	typed, lanes := lines(ctx, s.Keys), Lanes{s.Explorer.Users}
	s.say("Type a claim's number and Enter. Enter alone takes the one marked *, u undoes a\nstep, and q lets the rest run.\n")
	for _, fault := range s.Explorer.Faults {
		s.say(fmt.Sprintf("%v moves claim 1, and then strikes it with that fault.\n", explore.Move{Claim: 1, Fault: fault}))
	}
	for chosen < min(len(play.Steps), explore.MostSteps) {
		steps := s.Subject.orderingOf(play).Steps
		s.say("\n" + lanes.Header())
		for i, step := range steps[:chosen] {
			step.Wrong = "" // it may depend on steps that are not chosen yet
			s.say(lanes.Step(i, step))
		}
		next := play.Steps[chosen]
		s.say("\n" + menu(steps[chosen:], next) + "Who moves? ")

		var key string
		select {
		case line, open := <-typed:
			if key = strings.ToLower(strings.TrimSpace(line)); !open {
				key = "q"
			}
		case <-ctx.Done():
			s.say("\n")
			return nil, ctx.Err()
		}
		switch move, ok := explore.ParseMove(key); {
		case key == "q":
			chosen = len(play.Steps)
		case key == "u":
			chosen = max(chosen-1, 0)
		case key == "":
			chosen++
		case !ok || !slices.Contains(next.Running, move.Claim) || move.Fault != "" && !slices.Contains(s.Explorer.Faults, move.Fault):
			s.say(fmt.Sprintf("%.20q is not a claim that can move.\n", key))
		default:
			play, err = s.Explorer.Try(ctx, append(play.Order()[:chosen], move))
			if play == nil {
				return nil, err
			}
			if err != nil {
				s.say("The claims went another way this time.\n")
			}
			chosen++
		}
	}
	s.say("\n")
	return play, nil
}

// menu shows each claim's next command, which depends only on the replies that it has had.
func menu(coming []Step, next *explore.Step) (text string) {
	for _, claim := range next.Running {
		i := slices.IndexFunc(coming, func(s Step) bool { return s.Claim == claim })
		if i < 0 { // it was answered without that command
			continue
		}
		mark, command := " ", coming[i].Brief().Command
		if claim == next.Claim {
			mark = "*"
		}
		if coming[i].Woke {
			command = "wakes from " + command
		}
		text += fmt.Sprintf(" %s%d  %s\n", mark, claim, command)
	}
	return text
}

func (s Stepper) say(text string) { _, _ = io.WriteString(s.Screen, text) }

// lines reads apart from its caller, since a read from a terminal cannot be cancelled.
func lines(ctx context.Context, keys io.Reader) <-chan string {
	typed := make(chan string)
	go func() {
		defer close(typed)
		for scanner := bufio.NewScanner(keys); scanner.Scan(); {
			select {
			case typed <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	return typed
}
