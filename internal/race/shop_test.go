package race_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/report"
	"seckill/scenarios"
)

func TestTheExampleShopInEachFormat(t *testing.T) {
	t.Parallel()
	shop := testenv.BuildExampleShop(t).Open(t, "-flaw=pay-cancel")
	config, err := os.ReadFile("../../examples/shop/race.yaml")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "race.yaml")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(config), "127.0.0.1:8080", shop.Address)), 0o600); err != nil {
		t.Fatal(err)
	}

	r := race(t, path, "--for=3s", "--pairs=pay,cancel", "--pairs=pay,pay")
	if r.Verdict != report.Fail || r.Pairs[0].Status != scenarios.Broken || r.Pairs[1].Status != scenarios.Held {
		t.Fatalf("want only pay and cancel broken; got\n%s", text(t, r))
	}
	var saved strings.Builder
	if err := report.JSON(&saved, r); err != nil {
		t.Fatal(err)
	}
	if r, err = report.Parse([]byte(saved.String())); err != nil {
		t.Fatal(err)
	}

	plain := func(w io.Writer, r *report.Report) error { return report.Text(w, r, false) }
	for name, format := range map[string]struct {
		render func(io.Writer, *report.Report) error
		want   []string
	}{
		"text":     {plain, []string{"pay, then cancel 200 409 1 paid 4", "cancel, then pay 409 200 0 cancelled 5", "together 200 200 1", "noise: json.created and json.id"}},
		"Markdown": {report.Markdown, []string{"| pay, then cancel | 200 | 409 | 1 | paid | 4 |", "| pay twice | held |"}},
		"HTML":     {report.HTML, []string{`<td>pay, then cancel</td><td data-label="pay">200</td>`, "pay twice"}},
		"JUnit":    {report.JUnit, []string{`tests="2" failures="1" errors="0"`, `name="pay twice"`, `type="unserializable"`}},
	} {
		var out strings.Builder
		if err := format.render(&out, r); err != nil {
			t.Fatal(err)
		}
		for _, want := range append(format.want, path+" --pairs=pay,cancel") {
			if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
				t.Errorf("the %s lacks %q:\n%s", name, want, &out)
			}
		}
	}
}
