package proxied

import (
	"fmt"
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
	return newMatcher(nil, known, false, []string{"1001", "1002"}, strings.Clone, strings.Clone)
}

func send(t *claimLog, commands ...proxy.Command) {
	for _, command := range commands {
		t.add(command)
	}
}

// shopProfile is of a shop that reads its stock, writes it and records an order, while a poller reads its jobs.
func shopProfile() profile {
	var serialRuns []*matcher
	for run := range 2 {
		m := newTestMatcher(profile{})
		if run == 0 { // as a new connection does
			send(m.claimLogs[0], read("types"))
		}
		send(m.claimLogs[0], read("settings"), read("stock"), write("stock"), write("orders"))
		send(m.claimLogs[1], read("settings"), read("stock"))
		m.answered(1, scenarios.Granted, 0)
		m.answered(2, scenarios.SoldOut, 0)
		m.background = []exchange{{Command: read("jobs")}}
		serialRuns = append(serialRuns, m)
	}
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

func TestRowsOfAClaimsOwnAreNotOrdered(t *testing.T) {
	picking := func(command proxy.Command, picks ...string) proxy.Command {
		command.Picks, command.Text = picks, fmt.Sprint(command.Text, picks)
		return command
	}
	for name, tc := range map[string]struct {
		picks   func(cart string) []string
		replies [2]uint64 // to the first claim and the second
		minor   bool
	}{
		"its own cart":             {picks: func(cart string) []string { return []string{cart} }, minor: true},
		"every cart":               {picks: func(string) []string { return []string{""} }},
		"the same cart":            {picks: func(string) []string { return []string{"7"} }},
		"its own cart, or another": {picks: func(cart string) []string { return []string{cart, ""} }},
		"a join to others' carts":  {picks: func(cart string) []string { return []string{cart} }, replies: [2]uint64{1, 2}},
	} {
		var serialRuns []*matcher
		for run := range 2 {
			m := newTestMatcher(profile{})
			for claim, log := range m.claimLogs {
				insert := write("carts")
				insert.Adds = true
				send(log, insert, picking(read("carts"), tc.picks(fmt.Sprint(run, claim))...))
				log.commands[1].reply.Fields = []proxy.Field{{Digest: tc.replies[claim]}}
				m.begin(claim + 1)
			}
			serialRuns = append(serialRuns, m)
		}
		if p := profileOf(serialRuns); p.isMinor(read("carts")) != tc.minor {
			t.Errorf("%s: want minor to be %t", name, tc.minor)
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
