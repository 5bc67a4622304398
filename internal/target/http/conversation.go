package http

import (
	"context"
	"fmt"
	nethttp "net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seckill/internal/redact"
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

	set []*nethttp.Cookie // by the last reply
	at  *url.URL          // where that came from
	met bool              // it met one of the user's conditions
}

func (s *session) conversationOf(planned scenarios.Claim) conversation {
	t := s.newConversation(planned.User)
	t.claimID, t.item, t.quantity = strconv.FormatInt(planned.ID, 10), planned.Item, planned.Units()
	return t
}

func (s *session) newConversation(user string) conversation {
	t := conversation{session: s, user: user}
	if s.HasJourney() {
		t.browser = s.browsers.of(user)
	}
	return t
}

func (t *conversation) value(name string) string {
	if value, ok := t.captured[name]; ok {
		return value
	}
	if t.browser != nil && t.browser.captured[name] != "" {
		return t.browser.captured[name]
	}
	switch {
	case name == "claim":
		return t.claimID
	case name == "sale":
		return t.about.ID
	case name == "user" || t.users.hasColumn(name):
	case name == "uuid":
		return request.UUID(t.about.ID, t.user, t.claimID)
	case name == "item":
		return t.item
	case name == "quantity":
		return strconv.FormatInt(t.quantity, 10)
	}
	return t.users.value(t.user, name)
}

// send sends one request. The reply is valid only during the call of read.
func (t *conversation) send(ctx context.Context, name string, template *request.Template, read func(reply.Reply)) error {
	var cookies []string
	if t.browser != nil {
		t.at = t.placeOf(template, t.value)
		cookies = t.browser.cookies(t.at)
	}

	var shown target.Exchange
	var sent []byte
	if t.show != nil {
		sent = template.Fill(nil, t.value, cookies...)
	}
	var held *lastBytes
	if name == "claim" {
		held = t.lastBytes
	}
	fill := func(buffer []byte) []byte { return template.Fill(buffer, t.value, cookies...) }
	err := t.pools[template.Origin].do(ctx, template, fill, held, func(r reply.Reply) {
		t.noteAnswer()
		if t.browser != nil {
			t.set = t.browser.accept(t.at, r)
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

// capture takes values from a reply. It returns the first capture that found nothing, or nil.
func (t *conversation) capture(captures []reply.Capture, r reply.Reply) *reply.Capture {
	for i, c := range captures {
		value, found := t.find(c, r)
		if !found {
			return &captures[i]
		}
		if t.captured == nil {
			t.captured = map[string]string{}
		}
		t.captured[c.Name] = value
		if t.browser != nil {
			t.browser.keepSecret(value)
		}
	}
	return nil
}

func (t *conversation) find(c reply.Capture, r reply.Reply) (string, bool) {
	if c.Cookie == "" {
		return c.In(r)
	}
	if t.browser == nil {
		return "", false
	}
	for _, cookie := range slices.Concat(t.set, t.browser.jar.Cookies(t.at)) {
		if cookie.Name == c.Cookie && cookie.Value != "" {
			return cookie.Value, true
		}
	}
	return "", false
}

func (t *conversation) mask(text string) string {
	var uncaptured []string
	if t.browser != nil { // a log-in's reply has tokens that no capture names
		uncaptured = redact.Parameters(text)
	}
	return redact.Values(text, t.secrets, t.users.secretsOf(t.user), t.browser.knownSecrets(), uncaptured)
}

// excerpt masks before it cuts, since half a token would no longer be found.
func (t *conversation) excerpt(r reply.Reply) *load.Reply {
	text := string(r.Text())
	for _, name := range slices.Backward(t.rules.Headers()) {
		if value := r.HeaderText(name); value != "" {
			text = name + ": " + value + " " + text
		}
	}
	return load.Excerpt(r.Status, t.mask(text))
}

func (t *conversation) describe(r reply.Reply) target.Exchange {
	shown := target.Exchange{Reply: fmt.Sprint(r.Status, " ", t.excerpt(r).Text), Met: t.met}
	for _, mark := range reply.Marks(r) {
		if t.mask(mark) == mark {
			shown.Marks = append(shown.Marks, mark)
		}
	}
	return shown
}

var (
	plainHeader = regexp.MustCompile(`(?i)^(host|accept[\w-]*|content-(type|length)|user-agent):`)
	basicLogin  = regexp.MustCompile(`(?i)^(authorization: basic) .*`)
)

// maskRequest leaves the headers alone that are never a secret, though the user gave them.
func (t *conversation) maskRequest(text string) string {
	head, body, _ := strings.Cut(text, "\r\n\r\n")
	lines := strings.Split(head, "\r\n")
	for i, line := range lines {
		if !plainHeader.MatchString(line) {
			lines[i] = basicLogin.ReplaceAllString(t.mask(line), "$1 ***")
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n") + "\n\n" + t.mask(body))
}
