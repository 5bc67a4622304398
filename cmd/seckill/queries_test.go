//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seckill/internal/testenv"
)

// Only the ports and the password differ from the page.
func TestTheQueriesPageAsWritten(t *testing.T) {
	t.Parallel()
	r := &reader{T: t, dir: t.TempDir(), shop: testenv.BuildExampleShop(t)}
	database, shopPort, proxyPort := testenv.Postgres(t), testenv.FreePort(t), testenv.FreePort(t)
	adapt := strings.NewReplacer(
		"go build -o bin/shop ./examples/shop", "",
		"bin/shop", r.shop.Binary+" -port="+shopPort,
		addressOnPage, "127.0.0.1:"+shopPort,
		"postgres://postgres@127.0.0.1:5432/postgres", database.URL,
		"postgres://postgres@127.0.0.1:15432/postgres", strings.Replace(database.URL, database.Addr, "127.0.0.1:"+proxyPort, 1),
		"15432", proxyPort,
	).Replace

	const config = "examples/shop/queries.yaml"
	text, err := os.ReadFile("../../" + config)
	r.must(err)
	r.must(os.MkdirAll(filepath.Join(r.dir, filepath.Dir(config)), 0o700))
	r.must(os.WriteFile(filepath.Join(r.dir, config), []byte(adapt(string(text))), 0o600))

	page, err := os.ReadFile("../../docs/queries.md")
	r.must(err)
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "sh" {
			r.run(adapt(block[2]))
		} else {
			r.expectAll(strings.ReplaceAll(block[2], "\n…\n", "\n"))
		}
	}
	if want := []int{1, 1, 0}; !slices.Equal(r.codes, want) {
		t.Errorf("the exit codes are %v, want %v", r.codes, want)
	}
}
