package store

import (
	"errors"
	"fmt"
	"strings"

	"seckill/internal/redact"
)

// MaskPassword returns err with the password masked; a server may echo one.
func MaskPassword(password string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(redact.Secrets(err.Error(), []string{password}))
}

// Malformed leaves out the parser's words if they could quote part of a password.
func Malformed(text string, cause error, form string) error {
	if strings.Contains(text, "@") || redact.HasSecret(text) {
		return fmt.Errorf("the URL is malformed; percent-encode any of @ / ? # %% and colons in a password, and use %s", form)
	}
	return fmt.Errorf("the URL is malformed (%w); use %s", cause, form)
}
