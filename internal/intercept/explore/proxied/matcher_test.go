package proxied

import (
	"slices"
	"strings"
	"testing"

	"seckill/internal/intercept/explore"
	"seckill/internal/intercept/proxy"
	"seckill/scenarios"
)

func read(table string) proxy.Command {
	return proxy.Command{Kind: proxy.Read, Shape: "read " + table, Text: "read " + table, Mentions: []string{table}}
}

func write(table string) proxy.Command {
	return proxy.Command{Kind: proxy.Write, Shape: "write " + table, Text: "write " + table, Mentions: []string{table}, Changes: []string{table}}
}

func naming(user string, command proxy.Command) proxy.Command {
	command.Text += " of " + user
	return command
}

func newTestMatcher(known profile) *matcher {
	return newMatcher(nil, known, false, []string{"1001", "1002"}, strings.Clone)
}

// shopProfile is of a shop that reads its stock, writes it and records an order, while a poller reads its jobs.
func shopProfile() profile {
	var serialRuns []*matcher
	for range 2 {
		m := newTestMatcher(profile{})
		m.claimLogs[0].commands = []proxy.Command{read("settings"), read("stock"), write("stock"), write("orders")}
		m.claimLogs[1].commands = []proxy.Command{read("settings"), read("stock")}
		m.answered(1, scenarios.Granted, 0)
		m.answered(2, scenarios.SoldOut, 0)
		m.background = []proxy.Command{read("jobs")}
		serialRuns = append(serialRuns, m)
	}
	serialRuns[0].claimLogs[0].commands = slices.Insert(serialRuns[0].claimLogs[0].commands, 0, read("types")) // as a new connection does
	return profileOf(serialRuns)
}

func TestOnlyTheTablesThatDecideAreOrdered(t *testing.T) {
	p := shopProfile()
	for _, tc := range []struct {
		command      proxy.Command
		known, minor bool
	}{
		{read("stock"), true, false},
		{write("stock"), true, false},
		{read("settings"), true, true},
		{write("orders"), true, true},
		{read("types"), false, true},
		{write("coupons"), false, false},
	} {
		if known, minor := p.knows(tc.command.Shape), p.isMinor(tc.command); known != tc.known || minor != tc.minor {
			t.Errorf("%s: known %t and minor %t", tc.command.Shape, known, minor)
		}
	}
}

func TestWhoseACommandIs(t *testing.T) {
	bothSilent := []explore.Sender{{Claim: 1, Silent: true}, {Claim: 2, Silent: true}}
	firstIsHeld := []explore.Sender{{Claim: 1}, {Claim: 2, Silent: true}}
	atStock := []proxy.Command{read("settings"), read("stock")}

	for name, tc := range map[string]struct {
		sent     [2][]proxy.Command
		answered int
		underWay []explore.Sender
		command  proxy.Command
		want     int
	}{
		"the one that has waited longest":   {underWay: bothSilent, command: read("settings"), want: 1},
		"unless it names the other's user":  {underWay: bothSilent, command: naming("1002", read("settings")), want: 2},
		"the one that has no command held":  {underWay: firstIsHeld, command: read("settings"), want: 2},
		"the one that has got so far":       {sent: [2][]proxy.Command{nil, atStock}, underWay: bothSilent, command: write("stock"), want: 2},
		"the one that starts over":          {sent: [2][]proxy.Command{atStock[:1], atStock}, underWay: bothSilent[1:], command: read("settings"), want: 2},
		"one that sends several at once":    {sent: [2][]proxy.Command{atStock, nil}, underWay: firstIsHeld, command: write("stock"), want: 1},
		"not one that has had its reply":    {answered: 1, underWay: bothSilent, command: read("settings"), want: 2},
		"nobody's, if it is the poller's":   {underWay: bothSilent, command: read("jobs")},
		"nobody's, if it is a strange read": {underWay: bothSilent, command: read("health")},
		"a claim's, if it is a new write":   {underWay: bothSilent, command: write("coupons"), want: 2},
		"nobody's, with no claim under way": {command: write("stock")},
	} {
		m := newTestMatcher(shopProfile())
		for claim, commands := range tc.sent {
			for _, command := range commands {
				m.describe(m.claimLogs[claim], command, false)
			}
		}
		if tc.answered > 0 {
			m.answered(tc.answered, scenarios.SoldOut, 0)
		}
		if got := m.senderOf(tc.command, tc.underWay); got != tc.want {
			t.Errorf("%s: claim %d, want %d", name, got, tc.want)
		}
	}
}

func TestACommandThatComesAgainBeginsANewAttempt(t *testing.T) {
	m := newTestMatcher(shopProfile())
	var again []bool
	for _, command := range []proxy.Command{read("stock"), write("stock"), read("stock"), write("stock")} {
		again = append(again, m.describe(m.claimLogs[0], command, false).Again)
	}
	if !slices.Equal(again, []bool{false, false, true, false}) {
		t.Errorf("got %v", again)
	}
}

func TestATransactionsOpeningIsPartOfItsFirstCommand(t *testing.T) {
	option := proxy.Command{Kind: proxy.Begin, Text: "SET names utf8", Shape: "SET names"}
	begin := proxy.Command{Kind: proxy.Begin, Transaction: 7, Text: "BEGIN", Shape: "BEGIN"}
	got := withPreamble(read("stock"), []proxy.Command{option, begin})
	if got.Text != "BEGIN; read stock" || got.Shape != "BEGIN; read stock" || !slices.Equal(got.Mentions, []string{"stock"}) {
		t.Errorf("got %+v", got)
	}
}
