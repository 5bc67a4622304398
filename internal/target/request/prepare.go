package request

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The placeholders that a request fills for itself.
const (
	Now       = "now"
	NowMS     = "now_ms"
	Signature = "signature"
)

// Prepare settles what differs from one sending to the next, other than the values: where a link
// leads, the time and the signature. A template that has none of those returns itself.
func (t *Template) Prepare(values Values) (*Template, error) {
	if !t.needsPreparing {
		return t, nil
	}
	if err := t.checkRaw(values); err != nil {
		return nil, err
	}

	ready := *t
	if t.link != nil {
		var err error
		if ready, err = t.link.follow(values); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	ready.settle(Now, cmp.Or(values(Now), strconv.FormatInt(now.Unix(), 10)))
	ready.settle(NowMS, cmp.Or(values(NowMS), strconv.FormatInt(now.UnixMilli(), 10)))
	if ready.signer.hash != nil {
		ready.settle(Signature, ready.signer.sign(values, ready.body.fill(nil, values)))
	}
	return &ready, nil
}

func (t *Template) hasWhatToPrepare() bool {
	isSettledLate := func(h hole) bool { return h.raw || h.name == Now || h.name == NowMS }
	return t.signer.hash != nil || slices.ContainsFunc(slices.Concat(t.headHoles(), t.body.holes), isSettledLate)
}

// headHoles is those before the body.
func (t *Template) headHoles() []hole {
	holes := slices.Concat(t.line.holes, t.headers.holes, t.cookie.holes, t.user.holes)
	if t.link != nil {
		holes = slices.Insert(holes, 0, t.link.hole)
	}
	return holes
}

func (t *Template) checkRaw(values Values) error {
	for _, h := range t.headHoles() {
		if h.raw && strings.ContainsAny(values(h.key), "\r\n") {
			return fmt.Errorf("{{%s|raw}} has a line break, which only a body may hold", h.name)
		}
	}
	return nil
}

// settle fills one placeholder for good.
func (t *Template) settle(name, value string) {
	for _, part := range []*template{&t.line, &t.headers, &t.cookie, &t.user, &t.body, &t.signer.key, &t.signer.text} {
		*part = part.with(name, value)
	}
}
