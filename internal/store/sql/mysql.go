package sql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"seckill/internal/store"
	"seckill/internal/store/throwaway"
	"seckill/scenarios"
	"seckill/scenarios/sqlsale"
)

// MySQL is MySQL or MariaDB.
var MySQL = kind{
	Driver: store.Driver{
		Name: scenarios.MySQL, Title: "MySQL", Help: "`URL` of a MySQL or MariaDB database",
		Program: "mysqld", Remedy: "put mysqld on PATH, or give --mysql=URL",
	},
	start: StartMySQL, parse: parseMySQL, join: sqlsale.OnMySQL, version: mysqlVersion, room: mysqlRoom,
}.driver()

func mysqlVersion(ctx context.Context, db *sql.DB) (version string, err error) {
	err = db.QueryRowContext(ctx, "SELECT VERSION()").Scan(&version)
	number, packager, _ := strings.Cut(version, "-")
	if strings.Contains(packager, "MariaDB") {
		return "mariadb " + number, err
	}
	return "mysql " + number, err
}

// mysqlRoom takes the lesser of the server's and the account's limits.
func mysqlRoom(ctx context.Context, db *sql.DB) (int, error) {
	var name string
	var most, mostOfUser, open, openOfUser int
	err := errors.Join(
		db.QueryRowContext(ctx, "SELECT @@max_connections, @@max_user_connections").Scan(&most, &mostOfUser),
		db.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Threads_connected'").Scan(&name, &open))
	if err != nil || mostOfUser <= 0 {
		return most - open, err
	}
	const ofUser = "SELECT COUNT(*) FROM information_schema.processlist WHERE user = SUBSTRING_INDEX(USER(), '@', 1)"
	err = db.QueryRowContext(ctx, ofUser).Scan(&openOfUser)
	return min(most-open, mostOfUser-openOfUser), err
}

// StartMySQL starts MySQL or MariaDB, from PATH or from Debian's folder. It has the default
// settings, but for a smaller log and no replication.
func StartMySQL(ctx context.Context) (*throwaway.Server, error) {
	path, err := firstInstalled("mysqld", "mariadbd", "/usr/sbin/mysqld", "/usr/sbin/mariadbd")
	if err != nil {
		return nil, err
	}
	version, err := exec.CommandContext(ctx, path, "--no-defaults", "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("%s did not tell its version: %w", path, err)
	}

	prepare := []string{path, "--no-defaults", "--initialize-insecure", "--innodb-flush-method=nosync"}
	own := []string{"--mysqlx=OFF", "--skip-log-bin", "--loose-innodb-redo-log-capacity=32M"}
	if strings.Contains(string(version), "MariaDB") {
		installer, err := firstInstalled(filepath.Join(filepath.Dir(path), "mariadb-install-db"), "mariadb-install-db")
		if err != nil {
			return nil, errors.New("a MariaDB server cannot be made without mariadb-install-db on PATH")
		}
		prepare = []string{installer, "--no-defaults", "--skip-test-db"}
		own = []string{"--innodb-log-file-size=32M"}
	}
	if os.Geteuid() == 0 {
		own = append(own, "--user=root")
	}
	folders := func(dir string) []string {
		return []string{"--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir}
	}

	password := rand.Text()
	server, err := throwaway.Program{
		Name: path, Ready: "ready for connections",
		Files: map[string]string{"start.sql": "CREATE DATABASE IF NOT EXISTS seckill;\n" +
			"CREATE USER IF NOT EXISTS seckill@'127.0.0.1' IDENTIFIED BY '" + password + "';\n" +
			"GRANT ALL ON *.* TO seckill@'127.0.0.1' WITH GRANT OPTION;\n"},
		Prepare: func(dir string) []string { return slices.Concat(prepare, own, folders(dir)) },
		Args: func(port, dir string) []string {
			// Without names, root@localhost, which has no password, cannot log in through the port.
			return slices.Concat([]string{
				"--no-defaults", "--bind-address=127.0.0.1", "--port=" + port, "--skip-name-resolve",
				"--socket=socket", "--init-file=" + filepath.Join(dir, "start.sql"),
			}, own, folders(dir))
		},
	}.Start(ctx)
	if err != nil {
		return nil, err
	}
	server.URL = fmt.Sprintf("mysql://seckill:%s@%s/seckill", password, server.Addr)
	return server, nil
}

func firstInstalled(programs ...string) (path string, err error) {
	for _, program := range programs {
		path, err = exec.LookPath(program)
		if err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}
