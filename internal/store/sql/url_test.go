package sql

import (
	"fmt"
	"seckill/internal/store"
	"strings"
	"testing"
)

func TestMySQLAddressesAsFrameworksKeepThem(t *testing.T) {
	for text, want := range map[string]string{
		"mysql://db/shop?charset=utf8mb4,utf8&user=ann&password=a/b%26c&tls=false":   "ann a/b&c db:3306 shop tls=false",
		"mysql2://ann:hush@db:3307/shop?encoding=utf8mb4&pool=5&reconnect=true":      "ann hush db:3307 shop tls=",
		"mysql+pymysql://ann:hush@db/shop?unix_socket=/run/my.sock":                  "ann hush /run/my.sock shop tls=",
		"mysql://ann:hush@db/shop?ssl-mode=REQUIRED&connection_limit=5":              "ann hush db:3306 shop tls=skip-verify",
		"mysql://ann:hush@db/shop?sslaccept=strict":                                  "ann hush db:3306 shop tls=true",
		"mysql://db/shop?loc=No/SuchZone&time_zone='Asia/Shanghai'":                  "root  db:3306 shop tls= time_zone='Asia/Shanghai'",
		"jdbc:mysql://db/shop?user=ann&useSSL=false&serverTimezone=Asia/Shanghai":    "ann  db:3306 shop tls=false",
		"jdbc:mysql://db/shop?verifyServerCertificate=true&useSSL=true":              "root  db:3306 shop tls=true",
		"jdbc:mariadb://db/shop?sslMode=verify-full":                                 "root  db:3306 shop tls=true",
		"ann:h?u/s@h@tcp(db:3307)/shop?charset=utf8mb4&parseTime=True&loc=Asia%2FNo": "ann h?u/s@h db:3307 shop tls=",
	} {
		c, err := mysqlConfig(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		got := fmt.Sprint(c.User, " ", c.Passwd, " ", c.Addr, " ", c.DBName, " tls=", c.TLSConfig)
		for name, value := range c.Params {
			got += " " + name + "=" + value
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOtherFormsAreToldTheOneToUse(t *testing.T) {
	for _, text := range []string{"Host=db;Password=hush", "host=db;password=hush", "pgsql:host=db;password=hush", "redis://:hush@db", "db:5432"} {
		for _, driver := range []store.Driver{Postgres, MySQL} {
			err := driver.Check(text)
			if err == nil || !strings.Contains(err.Error(), "://user:password@host") || strings.Contains(err.Error(), "hush") {
				t.Errorf("%s for %s: got %v", text, driver.Name, err)
			}
		}
	}
}

func TestJDBCsTLSIsVerified(t *testing.T) {
	config, err := postgresConfig("jdbc:postgresql://db/shop?ssl=true")
	if err != nil || config.TLSConfig == nil || config.TLSConfig.InsecureSkipVerify || len(config.Fallbacks) > 0 {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestBadOptionsAreNamedWithoutThePassword(t *testing.T) {
	for query, want := range map[string]string{
		"password=hush&strict=true": "no option strict", "password=hush%zz": "password is malformed", "password=hush&timeout=x": "malformed",
		"password=hush&ssl-mode=maybe": "unknown value", "password=hush&ssl-ca=ca.pem": "SSL_CERT_FILE",
	} {
		_, err := parseMySQL("mysql://db/shop?" + query)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}
