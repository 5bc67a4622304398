package http

import (
	"slices"

	"seckill/internal/target/reply"
	"seckill/internal/target/request"
)

// capture takes values from a reply. It returns the first capture that found nothing, or nil.
func (t *conversation) capture(captures []reply.Capture, r reply.Reply) *reply.Capture {
	for i, c := range captures {
		found, ok := t.find(c, r)
		if !ok {
			return &captures[i]
		}
		t.keep(c, found)
	}
	return nil
}

func (t *conversation) find(c reply.Capture, r reply.Reply) (reply.Captured, bool) {
	if c.Cookie == "" {
		return c.In(r)
	}
	if t.browser == nil {
		return reply.Captured{}, false
	}
	value, found := t.browser.cookie(c.Cookie, t.at)
	return reply.InCookie(value), found
}

// keep stores a value, and those of its other forms that differ from it.
func (t *conversation) keep(c reply.Capture, found reply.Captured) {
	if t.captured == nil {
		t.captured = map[string]string{}
	}
	if _, again := t.captured[c.Name]; again {
		delete(t.captured, c.Name+request.Arrived)
		delete(t.captured, c.Name+request.Encoded)
	}

	t.captured[c.Name] = found.Decoded
	if found.Arrived != found.Decoded {
		t.captured[c.Name+request.Arrived] = found.Arrived
	}
	if found.Arrived != found.Decoded && c.Cookie != "" {
		t.captured[c.Name+request.Encoded] = found.Arrived
	}
	if slices.Contains(t.links, c.Name) {
		t.captured[c.Name+request.Source] = t.page
	}
	if t.browser != nil && t.claimID != "" {
		t.browser.remember(namedValue{c.Name, found.Decoded})
	}
}

// capturedValue returns the latest capture of a name, in the form that the key asks for.
func (t *conversation) capturedValue(key string) (string, bool) {
	name := request.NameIn(key)
	if plain, ok := t.captured[name]; ok {
		if other, ok := t.captured[key]; ok {
			return other, true
		}
		return plain, true
	}
	if value := t.browser.captured(key); value != "" {
		return value, true
	}
	value := t.browser.captured(name)
	return value, value != ""
}
