package request

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"seckill/internal/spec"
)

// signed returns the target of a signed request, without its first slash.
func signed(t *testing.T, url, data string, sign spec.Sign, values Values) string {
	t.Helper()
	template, err := New(Spec{Method: "POST", URL: "localhost/" + url, Data: &data, Sign: &sign})
	if err == nil {
		template, err = template.Prepare(values)
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(strings.Fields(string(template.Fill(nil, values)))[1], "/")
}

// The keyed ones are the second test case of RFC 2202 and RFC 4231.
func TestSignaturesMatchKnownValues(t *testing.T) {
	values := func(key string) string { return map[string]string{"what": "nothing", "key": "Jefe"}[key] }
	for _, tc := range []struct{ with, as, text, want string }{
		{"hmac-md5", "hex", "{{body}}", "750c783e6ab0b503eaa86e310a5db738"},
		{"hmac-sha1", "hex", "{{body}}", "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79"},
		{"hmac-sha256", "hex", "{{body}}", "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"},
		{"hmac-sha512", "hex", "{{body}}", "164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea250554"},
		{"hmac-sha1", "base64", "{{body}}", "7%2FzfauXrL6LSdBbV8YTfnCWafHk%3D"},
		{"md5", "hex", "abc", "900150983cd24fb0d6963f7d28e17f72"},
		{"sha1", "hex", "abc", "a9993e364706816aba3e25717850c26c9cd0d89d"},
		{"sha256", "hex", "abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
		{"sha512", "hex", "abc", "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"},
	} {
		sign := spec.Sign{Key: "{{key}}", Text: tc.text, With: tc.with, As: tc.as}
		if got := signed(t, "{{signature}}", "what do ya want for {{what}}?", sign, values); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s as %s gives %s, want %s", tc.with, tc.as, got, tc.want)
		}
	}
}

func TestTheTimeIsOneThroughoutARequest(t *testing.T) {
	sign := spec.Sign{Text: "{{now_ms}}.{{body}}", With: "md5", As: "hex"}
	before := time.Now().UnixMilli()
	parts := strings.Split(signed(t, "{{now}}/{{now_ms}}/{{signature}}", "at={{now_ms}}", sign, func(string) string { return "" }), "/")
	ms, _ := strconv.ParseInt(parts[1], 10, 64)
	if ms < before || ms > time.Now().UnixMilli() || parts[0] != strconv.FormatInt(ms/1000, 10) {
		t.Errorf("the time is %s and %s, after %d", parts[0], parts[1], before)
	}

	sign.Text = parts[1] + ".at=" + parts[1]
	if want := signed(t, "{{signature}}", "", sign, func(string) string { return "" }); parts[2] != want {
		t.Errorf("the signature is %s, and that of %s is %s", parts[2], sign.Text, want)
	}
}
