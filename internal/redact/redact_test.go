package redact_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"seckill/internal/redact"
)

// expect takes texts in which each secret stands between « and ». A text without them must stay as it is.
func expect(t *testing.T, mask func(string) string, texts ...string) {
	t.Helper()
	for _, marked := range texts {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(marked, "***")
		if got := mask(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
		if again := mask(want); again != want {
			t.Errorf("masked again, %q became %q", want, again)
		}
	}
}

const (
	key     = "9f86d081884c7d659a2feaa0c55ad015"
	orderID = "550e8400-e29b-41d4-a716-446655440000"
)

// inAnyText is masked alike in a reply and in the user's own text.
var inAnyText = []string{
	"> Authorization: Bearer «hunter»\ncurl: (22) error 401",
	"authorization: Basic «YW5uOnB3» was refused",
	"sent Bearer «abc123xyz» twice",
	"X-Api-Key: «supersecret»",
	"Cookie: theme=«dark»; id=«hush» and so on",
	`{"access_token": "«a \" b»", "token_type": "Bearer", "expires_in": 3600}`,
	`{"a": "{\"token\":\"«hush»\"}"}`,
	`{ headers: { 'x-auth': '«hush»' } }`,
	`{"cvc": «123», "pin": "«12»", "card_number": "«4242 4242»", "shipping": "post", "bypass": "yes"}`,
	`{"refreshToken":"«cutsho»`,
	`<input name="csrf" type="hidden" value="«hush»"><Password>«hush»</Password>sold out</p>`,
	"GET /a?sid=«hush»&keyword=red&user%5Bpassword%5D=«1» failed",
	"PGPASSWORD=«hush» psql",
	"postgres://ann:«p/w@1»@db:5432/shop and redis://:«a b»@cache",
	"root:«hush»@tcp(db)/shop",
	"https://«hush»@git.test/a",
	"got «eyJhbGciOiJIUzI1NiJ9.e30.c2ln» back",
	"-----BEGIN PRIVATE KEY-----\n«MIIE\nvQ==\n»-----END PRIVATE KEY-----",

	`{"code": "SOLD_OUT", "errorKey": "soldout", "session": "expired", "auth": false, "tokens": 17, "password": null}`,
	`{"url": "https://shop.test:8443/a", "code": 4001, "email": "ann@shop.test"}`,
	"http://shop.test:80/a@b?to=ann@shop.test postgres://ann@db/shop http://[::1]:80/@ann",
	"invalid token: signature mismatch; TokenExpiredError: malformed; Bearer token missing; Basic authentication required",
	"Access denied for user 'ann'@'localhost' (using password: YES)",
	"UPDATE bucket SET tokens=tokens-1",
	"/api/v2/flash-sale-2026-q3/createOrderFromCart/SKU-1234567890/%E4%B8%AD%E6%96%87%E4%B8%AD%E6%96%87?code=SUMMER10&at=1767225600000",
}

func TestRepliesKeepTheirEvidence(t *testing.T) {
	mask := func(text string) string { return redact.Secrets(text) }
	expect(t, mask, inAnyText...)
	expect(t, mask, `{"order": "`+orderID+`", "code": "`+key+`", "no": 4242424242424242, "key": "sold_out"}`, "?key=«AIza5x»")
}

func TestInOwnTextWhatLooksRandomIsAKey(t *testing.T) {
	mask := func(text string) string { return redact.Own(text) }
	expect(t, mask, inAnyText...)
	expect(t, mask,
		"https://shop.test/hooks/«"+key+"»/buy?code=«Zx8Kq2%2FmN4pL7vB1cD9%3D%3D»&n=1",
		"/hooks/«"+orderID+"»",
		`{"card": {"number": "«4242 4242 4242 4242»"}, "amex": «378282246310005», "ean": 4242424242424241}`,
		`{"productId": "`+orderID+`", "sku_id": 4242424242424242, "sha256Hash": "`+key+`"}`,
		"------WebKitFormBoundary7MA4YWxkTrZu0gW--",
		"+ curl -u ann:«hush» h; mysql -u root -p«hush» shop; redis-cli -u redis://h -a «hush»; x --password «hush»",
	)
}

func TestKeysOfEachAlphabetAreFound(t *testing.T) {
	for name, encode := range map[string]func([]byte) string{
		"hex": hex.EncodeToString, "base32": base32.StdEncoding.EncodeToString, "base64": base64.RawURLEncoding.EncodeToString,
	} {
		random := rand.NewChaCha8([32]byte{})
		for range 3000 {
			bytes := make([]byte, 20)
			_, _ = random.Read(bytes)
			if url := "http://shop.test/" + encode(bytes) + "/buy"; !redact.HasSecret(url) {
				t.Errorf("%s: no secret in %s", name, url)
			}
		}
	}
}

func TestAValueInAFormRunsToTheNextField(t *testing.T) {
	if got := redact.Known(`user=ann&password=a b,"c";&n=1`); len(got) != 1 || got[0] != `a b,"c";` {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWhatCouldBeASecretIsKnown(t *testing.T) {
	for pair, want := range map[string]bool{
		"X-Api-Key=topsecret": true, "pin=4821": true, "X-Shop=abc123xyz": true, "X-Shop=correct-horse-battery": true, "cart=" + orderID: true,
		"X-Token=test": false, "X-Auth=true": false, "X-Client=web": false, "X-Env=production": false, "X-Region=eu-west-1": false,
		"X-Version=2026-01-01": false, "order=10423": false, "order=ORD-2026-000123": false, "status=sold out for the day": false,
	} {
		name, value, _ := strings.Cut(pair, "=")
		if redact.IsSecret(name, value) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestKnownValues(t *testing.T) {
	known := []string{"abcdefgh", "efghijkl", "ann", "401", "4012", ""}
	expect(t, func(text string) string { return redact.Secrets(text, known) }, "x«abcdefghijkl»x", "«ann» cannot", "code 401 for «4012»")
}

func TestPieces(t *testing.T) {
	known := []string{"s:b4x7k2m9q1w8z5n3.signature"}
	expect(t, func(text string) string { return redact.Pieces(text, known) },
		"GET sess:«b4x7k2m9q1w8z5n3»", "GET sess:«b4x7k2…»", "SELECT signature FROM coupons", "GET a_key_that_is_long")
}

func TestStoredValues(t *testing.T) {
	for command, replies := range map[string][]string{
		"GET user:7":       {"«" + key + "»", orderID, "507f1f77bcf86cd799439011", "[name, ann1990x]", "[token, «ab12cd34»]"},
		"GET session:7":    {"«" + orderID + "»", "«ab12cd34»", "«letters-and-dashes»", "1000000123", "2026-01-01T10:00:00Z"},
		"LPOP tokens":      {"coupon-17"},
		"SELECT * FROM ss": {"remaining_in_the_session=3"},
	} {
		expect(t, func(text string) string { return redact.Stored(command, text) }, replies...)
	}
	expect(t, func(text string) string { return redact.Stored(text, text) },
		"INSERT INTO customer_sessions_archive (token) VALUES ('«"+orderID+"»')",
		"INSERT INTO orders VALUES ('"+orderID+"', '«4242424242424242»') ON DUPLICATE KEY UPDATE n = 1")
}

func TestEscaping(t *testing.T) {
	var out strings.Builder
	_, _ = redact.Escaping(&out).Write([]byte("é😀\t\x1b\u009b\u202e\U000e0041\n"))
	if want := "é😀\t" + `\u001b\u009b\u202e\udb40\udc41` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func FuzzFind(f *testing.F) {
	for _, text := range inAnyText {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		done := 0
		for _, secret := range redact.Find(text) {
			if secret.Start < done || secret.End < secret.Start || secret.End > len(text) {
				t.Fatalf("%+v after %d in %q", secret, done, text)
			}
			done = secret.End
		}
		redact.Stored(text, redact.Own(redact.Secrets(text)))
	})
}
