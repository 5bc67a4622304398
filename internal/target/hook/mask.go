package hook

import "seckill/internal/redact"

// mask is for what a command prints as its result, whose ids are evidence.
func (c Command) mask(text string) string {
	if c.Mask != nil {
		text = c.Mask(text)
	}
	return redact.Secrets(text, redact.Known(c.Line), redact.KnownInEnvironment(c.Env))
}

// maskLog is for what it says when it fails, which may quote any key that it has.
func (c Command) maskLog(text string) string { return redact.Own(c.mask(text)) }
