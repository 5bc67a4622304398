// Package sqlsale holds the SQL strategies, each written once for PostgreSQL and MySQL.
//
// A sale has up to two tables of its own. The statements call them stock, with the one row
// (id, issued, version), and grants, with a row (user_id) for each coupon. On the server,
// their names begin with Prefix.
package sqlsale

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"seckill/scenarios"
)

// adminLimit bounds one step of a set-up, audit or clean-up.
const adminLimit = 30 * time.Second

// Base is one sale's tables on one pool. A strategy embeds it, which
// supplies the usual Setup and Audit.
type Base struct {
	pool    *sql.DB
	dialect *dialect

	prefix   string
	scenario scenarios.Scenario
	stock    int64

	expanded sync.Map // each statement, as the server gets it
}

// OnPostgres joins a sale in a PostgreSQL database that was opened with pgx.
func OnPostgres(pool *sql.DB, sale scenarios.Sale) *Base { return join(pool, &postgres, sale) }

// OnMySQL joins a sale in a MySQL or MariaDB database that was opened with go-sql-driver. Autocommit must be on.
func OnMySQL(pool *sql.DB, sale scenarios.Sale) *Base { return join(pool, &mySQL, sale) }

func join(pool *sql.DB, d *dialect, sale scenarios.Sale) *Base {
	return &Base{pool: pool, dialect: d, prefix: Prefix(sale), scenario: sale.Scenario, stock: sale.Stock}
}

// Prefix is what the names of a sale's tables begin with.
// PostgreSQL would cut a name at 63 bytes, and MySQL refuse it, so a long id ends in its hash.
func Prefix(sale scenarios.Sale) string {
	id := sale.ID
	if len("seckill_"+id+"_coupons") > 63 {
		id = fmt.Sprintf("%.16s~%.12x", id, sha256.Sum256([]byte(id)))
	}
	return "seckill_" + id + "_"
}

// Setup creates the counter, and grants with an ordinary index on the users.
// That index prevents nothing; it only keeps a look-up from reading every grant.
func (s *Base) Setup(ctx context.Context) error { return s.setup(ctx, "user_id, id") }

func (s *Base) setup(ctx context.Context, grantsKey string) error {
	if s.scenario.LimitsUsers() {
		columns := "id SERIAL, user_id " + s.dialect.userType + " NOT NULL, PRIMARY KEY (" + grantsKey + ")"
		if err := s.ensure(ctx, "grants", columns, ""); err != nil {
			return err
		}
	}
	if !s.scenario.LimitsStock() {
		return nil
	}
	return s.ensure(ctx, "stock", "id INT PRIMARY KEY, issued BIGINT NOT NULL, version BIGINT NOT NULL", "(1, 0, 0)")
}

// ensure makes a table and its first rows, if they are missing. Another process may be doing the same.
func (s *Base) ensure(ctx context.Context, table, columns, rows string) error {
	ctx, cancel := context.WithTimeout(ctx, adminLimit)
	defer cancel()
	err := s.pool.QueryRowContext(ctx, s.expand("SELECT 1 FROM "+table+" LIMIT 1")).Scan(new(int))
	if err == nil {
		return nil
	}
	if !errors.Is(err, sql.ErrNoRows) {
		_, err = s.pool.ExecContext(ctx, s.expand("CREATE TABLE IF NOT EXISTS "+table+" ("+columns+")"+s.dialect.tableOptions))
		if err != nil && !s.dialect.isDuplicate(err) {
			return err
		}
	}
	if rows == "" {
		return nil
	}
	_, err = s.pool.ExecContext(ctx, s.expand("INSERT INTO "+table)+" VALUES "+rows)
	if s.dialect.isDuplicate(err) {
		return nil
	}
	return err
}

// Remove drops the sale's tables.
func (s *Base) Remove(ctx context.Context) error {
	return s.administer(ctx, "DROP TABLE IF EXISTS stock, grants, coupons")
}

// Empty puts the sale back as it began, which is much quicker than making its tables again.
func (s *Base) Empty(ctx context.Context) error {
	for _, statement := range []string{"UPDATE stock SET issued = 0, version = 0", "DELETE FROM grants", "UPDATE coupons SET user_id = NULL"} {
		err := s.administer(ctx, statement)
		if err != nil && !s.dialect.isMissingTable(err) {
			return err
		}
	}
	return nil
}

func (s *Base) administer(ctx context.Context, statement string) error {
	ctx, cancel := context.WithTimeout(ctx, adminLimit)
	defer cancel()
	_, err := s.pool.ExecContext(ctx, s.expand(statement))
	return err
}
