package redact_test

import (
	"slices"
	"strings"
	"testing"

	"seckill/internal/redact"
)

func TestWhatIsKnownOfAHeader(t *testing.T) {
	for header, want := range map[string][]string{
		"Authorization: Bearer topsecret":                    {"topsecret"},
		`Cookie: lang=en; id="abcdefghijk"`:                  {"abcdefghijk"},
		"Referer: https://shop.test/sale2026?token=hushhush": {"hushhush"},
		"Content-Type: application/x-www-form-urlencoded":    nil,
		"X-Client: web": nil,
	} {
		name, value, _ := strings.Cut(header, ":")
		if got := redact.KnownInHeader(name, value); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", header, got, want)
		}
	}
}

func TestAKnownValueIsFoundHoweverItIsEscaped(t *testing.T) {
	known := []string{`ab/cd e<"f"`, "s%3Aabcdefgh"}
	expect(t, func(text string) string { return redact.Values(text, known) },
		`«ab%2Fcd+e%3C%22f%22»`, `«ab%2Fcd%20e%3C%22f%22»`, `«ab/cd e<\"f\"»`, `«ab\/cd e\u003c\"f\"»`, `«ab/cd e&lt;&#34;f&#34;»`, "«s:abcdefgh»")
}

func TestACutLeavesNoHalfOfASecret(t *testing.T) {
	const text = `abc hushhush {"token": "quietly"} end`
	whole := `abc *** {"token": "***"} end`
	for length := range len(text) + 2 {
		got := redact.Start(text, length, []string{"hushhush"})
		if !strings.HasPrefix(whole, got) || length >= len(text) && got != whole {
			t.Errorf("the first %d bytes are %q", length, got)
		}
	}
}

func BenchmarkStart(b *testing.B) {
	reply := `{"items": [` + strings.Repeat(`{"orderId": "`+orderID+`", "status": "granted", "at": "2026-01-01T10:00:00Z"},`, 7) + `], "token": "abc123xyz"}`
	for b.Loop() {
		redact.Start(reply, 8<<10, []string{key})
	}
}
