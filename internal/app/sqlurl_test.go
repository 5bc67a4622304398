package app_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"seckill/internal/testenv"
	"seckill/scenarios"
)

const smallSQLSale = "--scenario=combined --strategy=atomic --stock=5 --c=8 --n=80"

func (s sqlServer) testFrameworkURLs(t *testing.T) {
	address, err := url.Parse(s.URL)
	check(t, err)
	password, _ := address.User.Password()
	fill := strings.NewReplacer("PASSWORD", password, "HOST", address.Host, "PORT", address.Port())

	forms := []string{
		"jdbc:mysql://HOST/seckill?user=seckill&password=PASSWORD&useSSL=false&allowPublicKeyRetrieval=true&serverTimezone=Asia/Shanghai",
		"mysql2://seckill:PASSWORD@HOST/seckill?pool=5&ssl-mode=PREFERRED",
		"seckill:PASSWORD@tcp(HOST)/seckill?charset=utf8mb4&parseTime=True&loc=Asia%2FShanghai",
	}
	if s.backend == scenarios.Postgres {
		_, err := s.admin.ExecContext(t.Context(), `CREATE SCHEMA "Shop"`)
		check(t, err)
		forms = []string{
			"jdbc:postgresql://HOST/postgres?user=seckill&password=PASSWORD&currentSchema=public&reWriteBatchedInserts=true",
			"postgresql+psycopg://seckill:PASSWORD@HOST/postgres?schema=Shop&connection_limit=5",
			"host=127.0.0.1 port=PORT user=seckill password = PASSWORD dbname=postgres TimeZone=Asia/Shanghai",
		}
	}
	flag := "--" + string(s.backend) + "="
	for _, form := range forms {
		r := seckill(t, smallSQLSale, flag+fill.Replace(form))
		if res := only(t, r); res.Status != scenarios.Held || strings.Contains(r.Command, password) {
			t.Errorf("%s: %s (%s), to be repeated by %s", form, res.Status, res.Reason, r.Command)
		}
	}

	r := seckill(t, smallSQLSale, flag+fill.Replace(forms[1])+"&nonsense=1")
	if !strings.Contains(fmt.Sprint(r.Skipped), "remove that option") {
		t.Errorf("an unknown option gave %v", r.Skipped)
	}
}

func (s sqlServer) testPgBouncer(t *testing.T) {
	if s.backend != scenarios.Postgres {
		t.Skip("it is PostgreSQL's")
	}
	flag := " --postgres=" + testenv.PgBouncer(t, s.Server).URL
	for strategy, want := range map[string]scenarios.Status{"for-update": scenarios.Held, "naive": scenarios.Broken} {
		res := only(t, seckill(t, "--scenario=stock --stock=20 --c=16 --n=200 --strategy="+strategy+flag))
		if res.Status != want || res.Outcomes[scenarios.Failed]+res.Outcomes[scenarios.Unknown] > 0 {
			t.Errorf("%s: %s (%s), with %v", strategy, res.Status, res.Reason, res.Errors)
		}
	}
}

func (s sqlServer) testLongSaleNames(t *testing.T) {
	address, _ := instance(t, "--scenario=combined --strategy=atomic --stock=1"+s.flag)
	for _, end := range []string{"1", "2"} {
		status, reply := ask(http.MethodPost, address+"/claim?user=ann&sale="+strings.Repeat("x", 63)+end, "")
		if status != http.StatusOK {
			t.Errorf("sale %s: %d %s", end, status, reply)
		}
	}
}
