package app_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"seckill/internal/app"
	"seckill/internal/history"
	"seckill/internal/spec"
	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func offline(t *testing.T, paths ...string) (*report.Report, error) {
	t.Helper()
	return app.Check(paths, spec.Demands{}, false)
}

// asJSON leaves out what a history does not hold.
func asJSON(t *testing.T, r *report.Report) string {
	t.Helper()
	r.Command = ""
	for i := range r.Results {
		r.Results[i].Replies = nil
		r.Results[i].Evidence.Advice, r.Results[i].Evidence.Hunt = "", ""
		if r.Results[i].Backend == "http" {
			joinRepeats(r.Results[i].Rounds[0].Timeline)
		}
	}
	var text strings.Builder
	check(t, report.JSON(&text, r))
	return text.String()
}

// joinRepeats hides which reply with an order's id is the grant, since that is the one that was read first.
func joinRepeats(timeline []report.Slot) {
	for _, slot := range timeline {
		slot.Outcomes[scenarios.Granted] += slot.Outcomes[scenarios.AlreadyClaimed]
		delete(slot.Outcomes, scenarios.AlreadyClaimed)
	}
}

func TestHistoriesGiveTheSameReportOffline(t *testing.T) {
	t.Parallel()
	queue := openShop(t, queueing(byUser))
	for _, args := range [][]string{
		{"--strategy=naive,atomic,compensate --rounds=2 --n=600 --redis=" + testenv.Redis(t).URL},
		{"--scenario=combined --rate=20000 --duration=50ms --c=8 --backlog=8 --redis=" + testenv.Redis(t).URL},
		{queue.flags() + queueConditions + queue.url + "/poll?key={{user}} --grant-id=json.order", queue.audit()},
	} {
		dir := t.TempDir()
		live := seckill(t, args[0]+" --history="+dir, args[1:]...)
		files, _ := history.Find([]string{dir})
		for _, path := range files {
			text, err := os.ReadFile(path)
			check(t, err)
			lines := slices.Collect(bytes.Lines(text))
			claims := lines[1:]
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(claims), func(i, j int) { claims[i], claims[j] = claims[j], claims[i] })
			check(t, os.WriteFile(path, slices.Concat(lines...), 0o600))
		}
		checked, err := offline(t, dir)
		check(t, err)
		checkSlotsAddUp(t, checked)
		want, got := strings.Split(asJSON(t, live), "\n"), strings.Split(asJSON(t, checked), "\n")
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("line %d is %s offline, and was %s", i+1, got[i], want[i])
			}
		}
	}
}

func TestCutHistoryNeverPassesAndAccusesNobody(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	seckill(t, "--scenario=combined --strategy=atomic --stock=3 --clicks=2 --n=12 --history="+dir+" --redis="+testenv.Redis(t).URL)
	files, _ := history.Find([]string{dir})
	text, err := os.ReadFile(files[0])
	check(t, err)
	lines := slices.Collect(bytes.Lines(text))
	slices.Reverse(lines[1:]) // so that refusals come before the grants that justify them
	text = slices.Concat(lines...)
	for size := len(lines[0]) - 1; size < len(text)-1; size++ {
		check(t, os.WriteFile(files[0], text[:size], 0o600))
		r, err := offline(t, dir)
		if err != nil || r.Verdict != report.Inconclusive || !r.Partial || len(r.Results[0].Witnesses) > 0 {
			t.Fatalf("cut at byte %d: %+v, %v", size, r, err)
		}
	}
}

// The reading of a user's own history is tested in the package history. This is what check adds to it.
func TestCheckNamesABadFile(t *testing.T) {
	const header = `{"scenario": "per-user"}` + "\n"
	_, err := offline(t, write(t, "sale.jsonl", header+header))
	if !strings.Contains(fmt.Sprint(err), "sale.jsonl: line 2: it is a second header") {
		t.Error(err)
	}
}

func TestFolderOfAnUnfinishedRunIsNoPass(t *testing.T) {
	t.Parallel()
	s, dir := openShop(t, correct), t.TempDir()
	seckill(t, s.flags()+" --rounds=3 --history="+dir, "--setup=mkdir "+dir+"/once")
	files, _ := history.Find([]string{dir})
	for _, want := range []string{"the set-up failed", "only 1 of its 3 sales"} {
		r, err := offline(t, dir)
		if check(t, err); r.Verdict != report.Inconclusive || !r.Partial || !strings.Contains(only(t, r).Reason, want) {
			t.Errorf("%s (%s), want %s", r.Verdict, only(t, r).Reason, want)
		}
		_ = os.Remove(files[1])
	}
	if r, err := offline(t, files[0]); err != nil || r.Verdict != report.Pass {
		t.Errorf("the sale that was held: %+v, %v", r, err)
	}
}
