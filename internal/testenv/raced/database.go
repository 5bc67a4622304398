package raced

import (
	"context"
	"crypto/rand"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// database keeps the sales in a schema of its own.
type database struct {
	pool      *pgxpool.Pool
	isolation pgx.TxIsoLevel
}

func openDatabase(tb testing.TB, url string, racy bool) *database {
	tb.Helper()
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		tb.Fatal(err)
	}
	schema := pgx.Identifier{rand.Text()}.Sanitize()
	config.ConnConfig.RuntimeParams["search_path"] = schema
	pool, err := pgxpool.NewWithConfig(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(pool.Close)

	_, err = pool.Exec(tb.Context(), "CREATE SCHEMA "+schema+`;
		CREATE TABLE sales (name text PRIMARY KEY, figures jsonb);
		CREATE TABLE ledger (id bigserial, sale text, code text DEFAULT gen_random_uuid(), at timestamptz DEFAULT now(), what text)`)
	if err != nil {
		tb.Fatal(err)
	}
	if racy {
		return &database{pool, pgx.ReadCommitted}
	}
	return &database{pool, pgx.Serializable}
}

func (d *database) open(ctx context.Context, s *sale) error {
	_, err := d.pool.Exec(ctx, "INSERT INTO sales VALUES ($1, $2)", s.name, s.figures)
	return err
}

func (d *database) apply(ctx context.Context, s *sale, name string) (done bool, err error) {
	const serializationFailure = "40001"
	for {
		err = pgx.BeginTxFunc(ctx, d.pool, pgx.TxOptions{IsoLevel: d.isolation}, func(tx pgx.Tx) error {
			var read figures
			if err := tx.QueryRow(ctx, "SELECT figures FROM sales WHERE name = $1", s.name).Scan(&read); err != nil {
				return err
			}
			time.Sleep(roundTrip)
			written := operations[name](read)
			if done = written != nil; !done {
				return nil
			}
			_, err := tx.Exec(ctx, `WITH noted AS (INSERT INTO ledger (sale, what) VALUES ($1, $2))
				UPDATE sales SET figures = figures || $3 WHERE name = $1`, s.name, name, written)
			return err
		})
		if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != serializationFailure {
			return done, err
		}
	}
}

func (d *database) state(ctx context.Context, s *sale) (f figures, ledger []entry, err error) {
	err = d.pool.QueryRow(ctx, `SELECT figures, (SELECT coalesce(json_agg(ledger), '[]') FROM ledger WHERE sale = $1)
		FROM sales WHERE name = $1`, s.name).Scan(&f, &ledger)
	return f, ledger, err
}
