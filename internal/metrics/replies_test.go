package metrics

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

func TestRepliesAreGroupedByWhatTheySay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{20, 10 * mostReplies} {
		groups := replyGroups{}
		for i := range n {
			text := fmt.Sprintf(`{"code":0,"order":"%x","at":"10:04:%02d.%d"}`, random.Uint64(), i%60, i)
			if i == 3 {
				text = `{"code":40100001,"order":"none","at":"10:04:03.3"}`
			}
			groups.add(replyKey{scenarios.Granted, load.Reply{Status: 200, Text: text}}, 1)
		}
		var got []string
		for _, r := range groups.list() {
			got = append(got, fmt.Sprint(r.Count, r.Text))
		}
		want := []string{fmt.Sprint(n-1, `{"code":0,"order":"*","at":"*"}`), `1{"code":40100001,"order":"*","at":"*"}`}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRepliesWithNothingInCommonStayBoundedAndCounted(t *testing.T) {
	const n = 5 * mostReplies
	groups := replyGroups{}
	for status := range n {
		if groups.add(replyKey{scenarios.Unknown, load.Reply{Status: status + 1}}, 1); len(groups) > mostReplies {
			t.Fatalf("%d groups", len(groups))
		}
	}
	var total int64
	for _, r := range groups.list() {
		total += r.Count
	}
	if total != n {
		t.Errorf("%d replies are listed, want %d", total, n)
	}
}
