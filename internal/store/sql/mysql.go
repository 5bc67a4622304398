package sql

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"seckill/internal/store"
	"seckill/internal/store/throwaway"
	"seckill/internal/sys/sockets"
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

func parseMySQL(text string) (*address, error) {
	const form = "mysql://user:password@host:port/database"
	if scheme, _, _ := strings.Cut(strings.ToLower(text), "://"); scheme != "mysql" && scheme != "mariadb" {
		return nil, errors.New("give a URL, as in " + form)
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, store.Malformed(text, errors.Unwrap(err), form)
	}
	options, err := takeLogin(u)
	if err != nil {
		return nil, err
	}
	config, err := mysql.ParseDSN("/?" + options)
	if err != nil {
		return nil, store.Malformed(text, err, form)
	}
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), cmp.Or(u.Port(), "3306"))
	config.User, config.DBName = cmp.Or(u.User.Username(), "root"), strings.Trim(u.Path, "/")
	config.Passwd, _ = u.User.Password()
	if config.DBName == "" {
		return nil, errors.New("the URL names no database; use " + form)
	}

	config.InterpolateParams = true // or each statement would take three round trips
	config.Logger = &mysql.NopLogger{}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	config.Params["autocommit"] = "1" // a statement outside a transaction must be final

	connector := func(dial sockets.DialFunc) (driver.Connector, error) {
		own := config.Clone()
		own.DialFunc = dial
		if own.TLS != nil && !own.TLS.InsecureSkipVerify {
			own.TLS.ServerName, _, _ = net.SplitHostPort(own.Addr)
		}
		return mysql.NewConnector(own)
	}
	return &address{host: config.Addr, database: config.DBName, password: config.Passwd, connector: connector}, nil
}

// takeLogin moves a user and a password from the query, where JDBC has them, to the URL's log-in.
// It returns the other options as they were written. The driver would send those that it does not know in a SET.
func takeLogin(u *url.URL) (string, error) {
	user := u.User.Username()
	password, _ := u.User.Password()
	var options []string
	for option := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(option, "=")
		var err error
		switch strings.ToLower(name) {
		case "user", "username":
			user, err = url.QueryUnescape(value)
		case "password":
			password, err = url.QueryUnescape(value)
		case "strict": // the driver panics on it
			return "", errors.New("the driver has no option strict; remove it, or give sql_mode=TRADITIONAL")
		default:
			options = append(options, option)
		}
		if err != nil {
			return "", fmt.Errorf("the URL's %s is malformed; write a %% in it as %%25", name)
		}
	}
	u.User = url.UserPassword(user, password)
	return strings.Join(options, "&"), nil
}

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
