package sql

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"seckill/internal/store"
	"seckill/internal/sys/sockets"
)

var (
	postgresSchemes = []string{"postgres", "postgresql", "postgis", "pgsql", "ecto"}

	keywords   = regexp.MustCompile(`^[a-z_]+ *=`) // libpq's, as in host=db dbname=shop
	semicolons = regexp.MustCompile(`;[\w ]+=`)    // .NET's and PDO's
	jdbcTLS    = regexp.MustCompile(`([?&])ssl=true(&|$)`)
)

func postgresConfig(text string) (*pgx.ConnConfig, error) {
	const form = "postgres://user:password@host:port/database"
	scheme, rest, isURL := strings.Cut(text, "://")
	switch {
	case isURL && slices.Contains(postgresSchemes, withoutFramework(scheme)):
		if !strings.Contains(rest, "sslmode=") && strings.HasPrefix(scheme, "jdbc:") { // where it verifies, unlike libpq's
			rest = jdbcTLS.ReplaceAllString(rest, "${1}sslmode=verify-full$2")
		}
		text = "postgres://" + rest
	case !keywords.MatchString(text) || semicolons.MatchString(text):
		return nil, errors.New("give a URL, as in " + form)
	}
	config, err := pgx.ParseConfig(text)
	if err != nil {
		return nil, store.Malformed(text, err, form)
	}
	keepServerSettings(config.RuntimeParams)
	return config, nil
}

func parsePostgres(text string) (*address, error) {
	config, err := postgresConfig(text)
	if err != nil {
		return nil, err
	}

	connector := func(dial sockets.DialFunc) (driver.Connector, error) {
		own := config.Copy()
		own.DialFunc = pgconn.DialFunc(dial)
		return stdlib.GetConnector(*own), nil
	}
	suitPooler := func(ctx context.Context, db *sql.DB) (bool, error) {
		pooled, err := isPooled(ctx, db)
		if pooled && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
			config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // a named statement would stay behind in another client's session
		}
		return pooled, err
	}
	return &address{
		host: net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), database: cmp.Or(config.Database, config.User),
		password: config.Password, connector: connector, suitPooler: suitPooler,
	}, nil
}

// keepServerSettings leaves, of the options that pgx does not know, what the server may.
func keepServerSettings(options map[string]string) {
	path := options["currentSchema"]
	if name := options["schema"]; name != "" { // Prisma's is one name, in its own letter case
		path = pgx.Identifier{name}.Sanitize()
	}
	if path != "" && strings.Trim(path, `"`) != "public" { // that is the default, and PgBouncer refuses a search_path
		options["search_path"] = path
	}
	options["application_name"] = cmp.Or(options["application_name"], options["ApplicationName"], "seckill")
	maps.DeleteFunc(options, func(name, value string) bool {
		return name == "schema" || name == "ApplicationName" || name == "ssl" && value == "false" || isForFramework(name)
	})
}

// isPooled reports whether a pooler such as PgBouncer stands between. One makes up the process id that it tells a client.
func isPooled(ctx context.Context, db *sql.DB) (pooled bool, _ error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }()
	err = conn.Raw(func(raw any) error {
		client := raw.(*stdlib.Conn).Conn()
		var process uint32
		err := client.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&process)
		pooled = process != client.PgConn().PID()
		return err
	})
	return pooled, err
}
