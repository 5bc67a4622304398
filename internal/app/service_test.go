package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"seckill/report"
	"seckill/scenarios"
)

func noted(res report.Result, text string) bool {
	return slices.ContainsFunc(res.Notes, func(note string) bool { return strings.Contains(note, text) })
}

func TestCorrectService(t *testing.T) {
	t.Parallel()
	s := openShop(t, correct)
	r := seckill(t, s.flags(), s.audit())
	res := only(t, r)
	s.agrees(t, res)
	if r.Verdict != report.Pass || res.Backend != "http" || res.Expect != scenarios.Safe || count(res, scenarios.LostGrants) != 0 || len(res.Notes) > 0 {
		t.Errorf("%s: %s; notes %q", r.Headline, res.Reason, res.Notes)
	}
	want := report.Reply{Outcome: scenarios.Granted, Status: 201, Text: `{"outcome":"granted","order":*}`, Count: shopStock}
	if res.Replies[0] != want {
		t.Errorf("replies: %v", res.Replies)
	}

	for _, audit := range [][]string{nil, {s.audit()}} {
		again := seckill(t, s.flags()+" --seed="+strconv.FormatInt(r.Seed, 10), audit...)
		res = only(t, again)
		if again.Verdict != report.Inconclusive || !strings.Contains(res.Reason, "sold out beforehand") || res.Outcomes[scenarios.SoldOut] != res.Claims {
			t.Errorf("a rerun with the same seed is %s (%s), with %v", res.Status, res.Reason, res.Outcomes)
		}
	}
}

func TestRacyService(t *testing.T) {
	t.Parallel()
	s := openShop(t, func(s *shop, w http.ResponseWriter, r *http.Request) {
		var outcome scenarios.Outcome
		s.locked(func() { outcome = s.look(r.FormValue("user")) })
		time.Sleep(20 * time.Millisecond) // stands for the trip to a database
		s.locked(func() { s.record(r.FormValue("user"), outcome) })
		w.WriteHeader(shopStatus[outcome])
	})
	r := seckill(t, s.flags())
	res := only(t, r)
	s.agrees(t, res)
	s.locked(func() {
		doubles := len(s.holders) - len(slices.Compact(slices.Sorted(slices.Values(s.holders))))
		if r.Verdict != report.Fail || count(res, scenarios.Oversells) != int64(len(s.holders)-shopStock) || count(res, scenarios.DoubleGrants) != int64(doubles) {
			t.Errorf("%s with %v; the service granted %d, %d of them double", r.Verdict, res.Witnesses, len(s.holders), doubles)
		}
	})
	if res.Violations[scenarios.LostGrants] != nil || !noted(res, "went unchecked") {
		t.Errorf("with no audit, the notes are %q", res.Notes)
	}
}

func TestServiceThatAnswers200ToEverything(t *testing.T) {
	t.Parallel()
	always200 := func(s *shop, w http.ResponseWriter, r *http.Request) {
		if r.FormValue("claim") == "300" {
			s.locked(func() { s.record("", scenarios.Failed) })
			_, _ = fmt.Fprint(w, `{"code":401,"msg":"login expired"}`)
			return
		}
		outcome, order := s.decide(r.FormValue("user"))
		_, _ = fmt.Fprintf(w, `{"code":%d,"data":{"order":%d},"at":%d}`, outcome-scenarios.Granted, order, time.Now().UnixMilli())
	}
	const refusals = " --already-claimed=json.code=1 --sold-out=json.code=2"
	s := openShop(t, always200)
	res := only(t, seckill(t, s.flags()+refusals+" --granted=json.code=0&&json.data.order>0 --failed=json.code!=0"))
	s.agrees(t, res)
	if res.Status != scenarios.Held || noted(res, "Warning") {
		t.Errorf("%s (%s); notes %q; replies %v", res.Status, res.Reason, res.Notes, res.Replies)
	}

	// Left to the default, the one expired login is no proof of an oversell.
	res = only(t, seckill(t, openShop(t, always200).flags()+refusals))
	expired := report.Reply{Outcome: scenarios.Granted, Status: 200, Text: `{"code":401,"msg":"login expired"}`, Count: 1}
	if res.Status != scenarios.Inconclusive || !strings.Contains(res.Reason, "--granted json.code=0") || !slices.Contains(res.Replies, expired) {
		t.Errorf("%s (%s); replies %v", res.Status, res.Reason, res.Replies)
	}
}

// queueing answers "queued", decides a moment later, and is polled by the key
// that it gave out. It turns every fifth poll away.
func queueing(key func(*http.Request) string) func(*shop, http.ResponseWriter, *http.Request) {
	waiting, results, polls := map[string]int{}, map[string]string{}, 0
	return func(s *shop, w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/claim" {
			user, ticket := r.FormValue("user"), key(r)
			s.locked(func() { waiting[ticket]++ })
			time.AfterFunc(15*time.Millisecond, func() {
				s.locked(func() {
					outcome := s.look(user)
					s.record(user, outcome)
					if waiting[ticket]--; results[ticket] == "" || outcome == scenarios.Granted {
						results[ticket] = fmt.Sprintf(`{"state":%q,"order":%d}`, outcome, slices.Index(s.holders, user)+1)
					}
				})
			})
			_, _ = fmt.Fprintf(w, `{"state":"queued","ticket":%q}`, ticket)
			return
		}
		s.locked(func() {
			switch polls++; {
			case polls%5 == 0:
				w.WriteHeader([]int{429, 500}[polls%2])
			case waiting[r.FormValue("key")] > 0:
				_, _ = fmt.Fprint(w, `{"state":"queued"}`)
			default:
				_, _ = fmt.Fprint(w, results[r.FormValue("key")])
			}
		})
	}
}

const queueConditions = " --queued=json.state=queued --sold-out=json.state=sold_out --already-claimed=json.state=already_claimed --failed=status=500 --poll-url="

func byUser(r *http.Request) string { return r.FormValue("user") }

func TestServiceThatQueues(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		key  func(*http.Request) string
		poll string
	}{
		"polled by user":   {byUser, "/poll?key={{user}} --grant-id=json.order"},
		"polled by ticket": {func(r *http.Request) string { return "t&" + r.FormValue("claim") }, "/poll?key={{json.ticket}}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := openShop(t, queueing(tc.key))
			res := only(t, seckill(t, s.flags()+queueConditions+s.url+tc.poll, s.audit()))
			s.agrees(t, res)
			if res.Status != scenarios.Held || len(res.Notes) > 0 {
				t.Errorf("%s (%s): %v; notes %q", res.Status, res.Reason, res.Witnesses, res.Notes)
			}
		})
	}
}

func TestPollThatFailsLeavesItsClaimUnknown(t *testing.T) {
	t.Parallel()
	s := openShop(t, queueing(byUser))
	missing := openShop(t, func(_ *shop, w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) })
	res := only(t, seckill(t, s.flags()+" --queued=body~queued --poll-url="+missing.url))
	if res.Outcomes[scenarios.Unknown] != res.Claims || res.Status != scenarios.Inconclusive {
		t.Errorf("%s with %v", res.Status, res.Outcomes)
	}
}

func TestServiceThatDropsConnectionsAfterGranting(t *testing.T) {
	t.Parallel()
	dropping := func(s *shop, w http.ResponseWriter, r *http.Request) {
		outcome, order := s.decide(r.FormValue("user"))
		if outcome == scenarios.Granted && order%7 == 0 {
			s.locked(func() { s.tally[scenarios.Granted]--; s.tally[scenarios.Unknown]++ })
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(shopStatus[outcome])
	}
	// GET is the method that HTTP libraries feel free to resend.
	for _, method := range []string{"POST", "GET"} {
		s := openShop(t, dropping)
		res := only(t, seckill(t, s.flags()+" -X "+method, s.audit()))
		s.agrees(t, res)
		if res.Status != scenarios.Held || res.Outcomes[scenarios.Unknown] != 2 {
			t.Errorf("%s with an audit: %s (%s), %v", method, res.Status, res.Reason, res.Outcomes)
		}
	}
	if res := only(t, seckill(t, openShop(t, dropping).flags())); res.Status != scenarios.Inconclusive || !strings.Contains(res.Reason, "could hide") {
		t.Errorf("without an audit: %s (%s)", res.Status, res.Reason)
	}
}
