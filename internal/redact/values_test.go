package redact_test

import (
	"testing"

	"seckill/internal/redact"
)

func TestValues(t *testing.T) {
	secrets := []string{"abcdefgh", "efghijkl", "ann", "401", "4012"}
	for text, want := range map[string]string{
		"xabcdefghijklx":    "x***x",
		"ann cannot":        "*** cannot",
		"code 401 for 4012": "code 401 for ***",
	} {
		if got := redact.Values(text, secrets); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
