package app_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

// testBothWays sells at a real framework's correct shop and at its racy one. In the config, SHOP is
// the shop's URL, $PORT its port, WAY which of the two it is, and DIR a folder from newFolder.
func testBothWays(t *testing.T, config string, newFolder func(*testing.T) string) {
	t.Helper()
	testenv.Need(t, "curl")
	config += `
scenario: combined
setup: curl -fsS SHOP/reset?stock=$SECKILL_STOCK
audit: curl -fsS SHOP/audit
`
	for way, want := range map[string]scenarios.Status{"correct": scenarios.Held, "racy": scenarios.Broken} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			port := testenv.FreePort(t)
			filled := strings.NewReplacer("SHOP", "http://127.0.0.1:"+port, "$PORT", port, "WAY", way, "DIR", newFolder(t)).Replace(config)
			r := seckill(t, "--stock=6 --c=8 --n=64 --config="+write(t, "sale.yaml", filled))
			res := only(t, r)
			isCaught := count(res, scenarios.Oversells)+count(res, scenarios.DoubleGrants) > 0
			if res.Status != want || isCaught != (way == "racy") || res.Outcomes[scenarios.Failed] > 0 {
				t.Error(asText(t, r))
			}
		})
	}
}

func TestDjangoWithItsOwnLogInAndCSRF(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "django-admin")
	source, err := filepath.Abs("testdata/django")
	check(t, err)
	users := "user,password\n"
	for n := range 16 {
		users += fmt.Sprintf("buyer%d,p&ss w+rd %[1]d\n", n)
	}

	testBothWays(t, `
start: >
  cd 'DIR' && PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='`+source+`'
  exec django-admin shell --settings=settings -c 'import shop; shop.serve($PORT)'
users-file: `+write(t, "users.csv", users)+`
login:
  - url: SHOP/accounts/login/
    method: GET
    capture: {token: 'regex:name="csrfmiddlewaretoken" value="([^"]+)"'}
  - url: SHOP/accounts/login/
    data: username={{user}}&password={{password}}&csrfmiddlewaretoken={{token}}
    done: status=302
    capture: {csrf: cookie.csrftoken}
url: SHOP/WAY
form: csrfmiddlewaretoken={{csrf}}
`, (*testing.T).TempDir)
}

func TestExpressWithItsSessions(t *testing.T) {
	t.Parallel()
	const start = "start: cd 'DIR' && PORT=$PORT exec node server.js"
	newFolder := func(t *testing.T) string {
		t.Helper()
		return testenv.ExpressService(t)
	}
	t.Run("a browser", func(t *testing.T) {
		t.Parallel()
		testBothWays(t, start+`
login:
  - url: SHOP/login
    data: name={{user}}
    done: json.code=0
    capture: {xsrf: cookie.XSRF-TOKEN}
before:
  - url: SHOP/cart/WAY
    capture: {next: header.Location}
url: '{{next|raw}}'
header: {X-XSRF-TOKEN: '{{xsrf}}'}
`, newFolder)
	})
	t.Run("a bearer token", func(t *testing.T) {
		t.Parallel()
		testBothWays(t, start+`
cookie-jar: claim
before: {url: SHOP/api/cart}
url: SHOP/api/checkout/WAY
header: {Authorization: 'Bearer {{user}}'}
`, newFolder)
	})
}
