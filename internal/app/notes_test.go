package app_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"seckill/report"
)

// This service draws every remark that a passing default run can: it has no audit,
// one reply for both refusals, and sales of its own that confirming ones can follow.
func TestAPassHasAtMostThreeNotes(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	holders := map[string]map[string]bool{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		sale, user := r.URL.Path, r.FormValue("user")
		if holders[sale] == nil {
			holders[sale] = map[string]bool{}
		}
		if holders[sale][user] || len(holders[sale]) == 20 {
			w.WriteHeader(http.StatusConflict)
			return
		}
		holders[sale][user] = true
	}))
	t.Cleanup(server.Close)

	r := seckill(t, "--scenario=combined --stock=20 --c=50 --url="+server.URL+"/{{sale}}?user={{user}}")
	res := only(t, r)
	if r.Verdict != report.Pass || !res.EitherRefusal || res.Evidence.ConfirmingSales == 0 {
		t.Fatalf("%s; either refusal: %v; %+v", r.Headline, res.EitherRefusal, res.Evidence)
	}
	// The other two may be the advice to hunt, and the note on seckill's CPU.
	if len(res.Notes) != 1 || !strings.Contains(res.Notes[0], "give --audit") {
		t.Errorf("the result's notes are %q", res.Notes)
	}
	if len(r.Notes) > 1 || len(r.Notes) == 1 && !strings.Contains(r.Notes[0], "give it more cores") {
		t.Errorf("the report's notes are %q", r.Notes)
	}
}
