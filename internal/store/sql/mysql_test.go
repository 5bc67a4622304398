package sql

import (
	"net/url"
	"strings"
	"testing"
)

func TestALoginInTheQueryIsUsedAndIsNoOption(t *testing.T) {
	const text = "mysql://db/shop?charset=utf8mb4,utf8&user=ann&password=a/b%26c&tls=false"
	u, _ := url.Parse(text)
	options, err := takeLogin(u)
	if options != "charset=utf8mb4,utf8&tls=false" || u.User.Username() != "ann" || err != nil {
		t.Errorf("got %q for %v, %v", options, u.User, err)
	}
	if a, err := parseMySQL(text); err != nil || a.password != "a/b&c" {
		t.Errorf("got %+v, %v", a, err)
	}
}

func TestBadOptionsAreNamedWithoutThePassword(t *testing.T) {
	for query, want := range map[string]string{
		"password=hush&strict=true": "no option strict", "password=hush%zz": "password is malformed", "password=hush&timeout=x": "malformed",
	} {
		_, err := parseMySQL("mysql://db/shop?" + query)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}
