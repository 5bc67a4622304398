package sqlsale

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"seckill/internal/intercept"
)

// conn is one claim's connection. Unlike a pool, it never sends a statement a second time.
type conn struct {
	*sql.Conn
	base *Base
	ctx  context.Context // the claim's

	inTransaction  bool
	mayHaveWritten bool // for good, whatever happens next

	id int64 // on the server; only explain asks for it
}

// exec runs a write, and returns how many rows it changed.
func (c *conn) exec(statement string, args ...any) (rows int64, _ error) {
	send := func(ctx context.Context) error {
		result, err := c.ExecContext(ctx, c.base.expand(statement), args...)
		if err == nil {
			rows, err = result.RowsAffected()
		}
		return err
	}
	reply := func() string { return english.Plural(int(rows), "row", "") + " changed" }
	err := c.step(statement, args, !c.inTransaction, send, reply)
	return rows, err
}

// query runs a read of at most one row of numbers. It returns nil if there is none.
func (c *conn) query(statement string, args ...any) (row []int64, _ error) {
	var columns []string
	send := func(ctx context.Context) (err error) {
		columns, row, err = firstRow(c.QueryContext(ctx, c.base.expand(statement), args...))
		return err
	}
	reply := func() string {
		var values []string
		for i, value := range row {
			values = append(values, fmt.Sprint(columns[i], "=", value))
		}
		return cmp.Or(strings.Join(values, ", "), "no rows")
	}
	if err := c.step(statement, args, false, send, reply); err != nil {
		return nil, err
	}
	return row, nil
}

func firstRow(rows *sql.Rows, err error) (columns []string, row []int64, _ error) {
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = rows.Close() }() // it is closed below, unless there is an error already
	if !rows.Next() {
		return nil, nil, rows.Err()
	}
	if columns, err = rows.Columns(); err != nil {
		return nil, nil, err
	}
	row = make([]int64, len(columns))
	into := make([]any, len(row))
	for i := range row {
		into[i] = &row[i]
	}
	if err := rows.Scan(into...); err != nil {
		return nil, nil, err
	}
	return columns, row, rows.Close()
}

// control begins or ends a transaction, as one step.
func (c *conn) control(commits bool, statements ...string) error {
	send := func(ctx context.Context) error {
		for _, statement := range statements {
			if _, err := c.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}
	return c.step(strings.Join(statements, "; "), nil, commits, send, func() string { return "OK" })
}

// step takes a statement through the gate of --fault or explain, if there is one.
func (c *conn) step(statement string, args []any, commits bool, send func(context.Context) error, reply func() string) error {
	d := c.base.dialect
	if watcher := intercept.WatcherOf(c.ctx); watcher != nil {
		watcher.Coming(intercept.Statement{Text: withValues(statement, args), Shape: statement, IsBlocked: c.blockedProbe()})
	}
	err := intercept.Step(c.ctx, commits, send, func(err error) (string, string) {
		if err != nil {
			return withValues(statement, args), err.Error()
		}
		return withValues(statement, args), reply()
	})
	turnedDown := d.isConflict(err) || d.isDuplicate(err) || d.isOneOf(d.rejections, err)
	c.mayHaveWritten = c.mayHaveWritten || commits && !turnedDown
	return err
}

func withValues(statement string, args []any) string {
	var text strings.Builder
	for i, part := range strings.Split(statement, "?") {
		text.WriteString(part)
		if i >= len(args) {
			continue
		}
		if user, isText := args[i].(string); isText {
			text.WriteString("'" + user + "'")
		} else {
			fmt.Fprint(&text, args[i])
		}
	}
	return text.String()
}

// blockedProbe returns what asks, on another connection, whether this one waits for a lock.
func (c *conn) blockedProbe() func(context.Context) (bool, error) {
	var err error
	if c.id == 0 {
		err = c.QueryRowContext(c.ctx, c.base.dialect.connectionID).Scan(&c.id)
	}
	id := c.id
	return func(ctx context.Context) (blocked bool, _ error) {
		if err != nil {
			return false, err
		}
		failed := c.base.pool.QueryRowContext(ctx, c.base.expand(c.base.dialect.isBlocked), id).Scan(&blocked)
		return blocked, failed
	}
}

// release undoes an open transaction, whose locks would block the others, even after the claim's deadline.
func (c *conn) release() {
	if c.inTransaction {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), 2*time.Second)
		defer cancel()
		if _, err := c.ExecContext(ctx, "ROLLBACK"); err != nil {
			_ = c.Raw(func(any) error { return driver.ErrBadConn }) // that closes it, so the server rolls back
		}
	}
	_ = c.Close() // it may be closed already
}
