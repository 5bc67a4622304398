package sql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"seckill/internal/store"
	"seckill/internal/store/throwaway"
	"seckill/scenarios"
	"seckill/scenarios/sqlsale"
)

// Postgres is PostgreSQL.
var Postgres = kind{
	Driver: store.Driver{
		Name: scenarios.Postgres, Title: "PostgreSQL", Help: "`URL` of a PostgreSQL database",
		Program: "postgres", Remedy: "put postgres on PATH, or give --postgres=URL",
	},
	start: StartPostgres, parse: parsePostgres, join: sqlsale.OnPostgres, version: postgresVersion, room: postgresRoom,
}.driver()

func postgresVersion(ctx context.Context, db *sql.DB) (version string, err error) {
	err = db.QueryRowContext(ctx, "SHOW server_version").Scan(&version)
	version, _, _ = strings.Cut(version, " ") // the rest names its packager
	return "postgresql " + version, err
}

// postgresRoom takes the least of the server's, the role's and the database's limits.
func postgresRoom(ctx context.Context, db *sql.DB) (room int, err error) {
	err = db.QueryRowContext(ctx, `
		WITH open AS (SELECT usename, datname FROM pg_stat_activity WHERE datname IS NOT NULL)
		SELECT LEAST(
			current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
				- COALESCE(current_setting('reserved_connections', true)::int, 0) - (SELECT count(*) FROM open),
			(SELECT rolconnlimit - (SELECT count(*) FROM open WHERE usename = rolname)
				FROM pg_roles WHERE rolname = session_user AND rolconnlimit >= 0),
			(SELECT datconnlimit - (SELECT count(*) FROM open WHERE datname = current_database())
				FROM pg_database WHERE datname = current_database() AND datconnlimit >= 0))`).Scan(&room)
	return room, err
}

// StartPostgres starts a server with PostgreSQL's default settings.
func StartPostgres(ctx context.Context) (*throwaway.Server, error) {
	bin, err := postgresFolder()
	if err != nil {
		return nil, err
	}
	password := rand.Text() // a superuser can run programs, and others on this machine can reach the port
	server, err := throwaway.Program{
		Name: filepath.Join(bin, "postgres"), Ready: "ready to accept connections", Unprivileged: true, NeedsSIGQUIT: true,
		Files: map[string]string{"password": password},
		Prepare: func(dir string) []string {
			return []string{
				filepath.Join(bin, "initdb"), "--pgdata", filepath.Join(dir, "data"), "--no-sync", "--no-locale", "--encoding=UTF8",
				"--username=seckill", "--auth=password", "--pwfile", filepath.Join(dir, "password"),
			}
		},
		Args: func(port, dir string) []string {
			return []string{
				"-D", filepath.Join(dir, "data"), "-h", "127.0.0.1", "-p", port, "--unix_socket_directories=",
				"--log_min_messages=log", // leaves out the errors that claims are told of
			}
		},
	}.Start(ctx)
	if err != nil {
		return nil, err
	}
	server.URL = fmt.Sprintf("postgres://seckill:%s@%s/postgres?sslmode=disable", password, server.Addr)
	return server, nil
}

// postgresFolder is where postgres and initdb are: on PATH, or else in the newest of Debian's folders.
func postgresFolder() (string, error) {
	path, err := exec.LookPath("postgres")
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	installed, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/postgres") // the pattern is sound
	if installed == nil {
		return "", err
	}
	return filepath.Dir(slices.Max(installed)), nil
}
