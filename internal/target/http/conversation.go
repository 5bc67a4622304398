package http

import (
	"context"
	"fmt"
	"strconv"

	"seckill/internal/spec"
	"seckill/internal/target"
	"seckill/internal/target/reply"
	"seckill/internal/target/request"
	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// conversation is the requests of one claim, or of one log-in, and what they have learnt so far.
type conversation struct {
	*session
	user     string
	claimID  string // empty in a log-in
	item     string
	quantity int64
	browser  *browser // nil without a journey
	captured map[string]string

	at   place  // where the last request went
	page string // its URL, if a reply may hold a link
	met  bool   // its reply met one of the user's conditions
}

func (s *session) conversationOf(planned scenarios.Claim) conversation {
	t := s.newConversation(planned.User)
	if s.CookieJar == spec.JarOfClaim || s.CookieJar == spec.NoJar {
		t.browser = t.browser.private()
	}
	t.claimID, t.item, t.quantity = strconv.FormatInt(planned.ID, 10), planned.Item, planned.Units()
	return t
}

func (s *session) newConversation(user string) conversation {
	t := conversation{session: s, user: user}
	if s.HasSessions() {
		t.browser = s.browsers.of(user)
	}
	return t
}

func (t *conversation) value(key string) string {
	if value, ok := t.capturedValue(key); ok {
		return value
	}
	name := request.NameIn(key)
	switch {
	case name == "claim":
		return t.claimID
	case name == "sale":
		return t.about.ID
	case name == "user" || t.users.hasColumn(name):
	case name == "uuid":
		return request.UUID(t.about.ID, t.user, t.claimID)
	case name == request.Now || name == request.NowMS:
		return "" // the request reads the clock
	case name == "item":
		return t.item
	case name == "quantity":
		return strconv.FormatInt(t.quantity, 10)
	}
	return t.users.value(t.user, name)
}

// send sends one request. The reply is valid only during the call of read.
func (t *conversation) send(ctx context.Context, name string, template *request.Template, read func(reply.Reply)) error {
	template, err := t.prepare(template)
	if err != nil {
		return err
	}

	var cookies []string
	if t.browser != nil {
		cookies = t.cookiesFor(template)
	}

	var shown target.Exchange
	var sent []byte
	if t.show != nil {
		sent = template.Fill(nil, t.value, cookies...)
	}
	var rival *load.Rival
	if name == "claim" {
		rival = load.RivalOf(ctx)
	}
	fill := func(buffer []byte) []byte { return template.Fill(buffer, t.value, cookies...) }
	err = t.pools[template.Origin].do(ctx, template, fill, rival, func(r reply.Reply) {
		t.noteAnswer(r.Arrived)
		if t.browser != nil {
			t.browser.accept(t.at, r)
		}
		t.met = false
		read(r)
		if t.show != nil {
			shown = t.describe(r)
		}
	})

	if t.show != nil {
		shown.Name, shown.Request = name, t.maskRequest(string(sent))
		t.show(shown)
	}
	return err
}

// excerpt masks before it cuts, since half a token would no longer be found.
func (t *conversation) excerpt(text string) string { return fmt.Sprintf("%.1000s", t.mask(text)) }

func (t *conversation) unwanted(problem string, r reply.Reply) error {
	return load.UnwantedReply{Problem: problem, Status: r.Status, Text: t.excerpt(r.Shown(t.rules.Headers()))}
}

func (t *conversation) describe(r reply.Reply) target.Exchange {
	return target.Exchange{Reply: fmt.Sprint(r.Status, " ", t.excerpt(r.Shown(t.rules.Headers()))), Met: t.met}
}
