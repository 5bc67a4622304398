package sqlsale

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

// dialect is what differs between the servers.
type dialect struct {
	userType     string // compares byte by byte
	tableOptions string
	quoteMark    string // around a name
	numbered     bool   // its placeholders are $1, $2 and so on
	begin        func(level string) []string

	// code is the server's own name for an error that it answered with, or empty for any other error.
	code func(error) string
	// conflicts undo a statement or its transaction because of another claim.
	conflicts, duplicates, missingTables []string
	// rejections come in place of a write: it is not allowed, or has no table.
	rejections []string

	// connectionID names the connection, and isBlocked asks whether the one of that name waits for a lock.
	connectionID, isBlocked string
}

var postgres = dialect{
	userType: "TEXT", quoteMark: `"`, numbered: true,
	begin: func(level string) []string { return []string{"BEGIN ISOLATION LEVEL " + level} },
	code: func(err error) string {
		if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
			return answer.Code
		}
		return ""
	},
	conflicts:     []string{"40001", "40P01", "55P03"}, // cannot be serialized, a deadlock, lock_timeout
	duplicates:    []string{"23505", "42P07", "42710"}, // a key, a table, a table's type
	missingTables: []string{"42P01"},
	rejections:    []string{"42501", "25006", "42P01", "22021"}, // no privilege, read-only, no table, not text
	connectionID:  "SELECT pg_backend_pid()",
	isBlocked:     "SELECT cardinality(pg_blocking_pids(?)) > 0",
}

var mySQL = dialect{
	userType: "VARBINARY(512)", tableOptions: " ENGINE=InnoDB", quoteMark: "`",
	begin: func(level string) []string { return []string{"SET TRANSACTION ISOLATION LEVEL " + level, "BEGIN"} },
	code: func(err error) string {
		if answer, ok := errors.AsType[*mysql.MySQLError](err); ok {
			return strconv.Itoa(int(answer.Number))
		}
		return ""
	},
	conflicts:     []string{"1213", "1205", "1020"}, // a deadlock, a lock wait that timed out, MariaDB's changed row
	duplicates:    []string{"1062"},
	missingTables: []string{"1146"},
	rejections:    []string{"1142", "1143", "1290", "1146"}, // no privilege on a table or a column, read-only, no table
	connectionID:  "SELECT CONNECTION_ID()",
	isBlocked: `SELECT IF(@@performance_schema, COUNT(*) > 0, NULL) FROM performance_schema.data_lock_waits
		JOIN performance_schema.threads ON thread_id = requesting_thread_id WHERE processlist_id = ?`,
}

func (d *dialect) isOneOf(codes []string, err error) bool {
	return err != nil && slices.Contains(codes, d.code(err))
}

func (d *dialect) isConflict(err error) bool     { return d.isOneOf(d.conflicts, err) }
func (d *dialect) isDuplicate(err error) bool    { return d.isOneOf(d.duplicates, err) }
func (d *dialect) isMissingTable(err error) bool { return d.isOneOf(d.missingTables, err) }

var tableName = regexp.MustCompile(`\b(stock|grants|coupons)\b`)

// expand gives a statement the sale's own tables, and the server's kind of placeholder.
func (s *Base) expand(statement string) string {
	if known, ok := s.expanded.Load(statement); ok {
		return known.(string)
	}
	text := statement
	for n := 1; s.dialect.numbered && strings.Contains(text, "?"); n++ {
		text = strings.Replace(text, "?", "$"+strconv.Itoa(n), 1)
	}
	text = tableName.ReplaceAllStringFunc(text, func(table string) string { return s.dialect.quote(s.prefix + table) })
	s.expanded.Store(statement, text)
	return text
}

// quote keeps a sale's id, which may be a user's text, from being read as SQL.
func (d *dialect) quote(name string) string {
	return d.quoteMark + strings.ReplaceAll(name, d.quoteMark, d.quoteMark+d.quoteMark) + d.quoteMark
}
