package main

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// database keeps the sale in PostgreSQL. Unless it is fixed, it trusts that a transaction makes it safe.
type database struct {
	pool  *pgxpool.Pool
	fixed bool
}

const schema = `
	CREATE TABLE IF NOT EXISTS shop_items (name TEXT PRIMARY KEY, remaining INT NOT NULL, most INT NOT NULL);
	CREATE TABLE IF NOT EXISTS shop_orders (id SERIAL PRIMARY KEY, customer TEXT NOT NULL, item TEXT NOT NULL, quantity INT NOT NULL)`

func openDatabase(ctx context.Context, url string, fixed bool) (*database, error) {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return nil, err
	}
	_, err = pool.Exec(ctx, schema)
	return &database{pool, fixed}, err
}

func (d *database) buy(ctx context.Context, o order) (order, error) {
	read := "SELECT remaining, most FROM shop_items WHERE name = $1"
	if d.fixed {
		read += " FOR UPDATE"
	}

	err := pgx.BeginFunc(ctx, d.pool, func(tx pgx.Tx) error {
		var remaining, most, held int
		if err := tx.QueryRow(ctx, read, o.Item).Scan(&remaining, &most); err != nil {
			return err
		}
		const holding = "SELECT COALESCE(SUM(quantity), 0) AS held FROM shop_orders WHERE customer = $1 AND item = $2"
		if err := tx.QueryRow(ctx, holding, o.User, o.Item).Scan(&held); err != nil {
			return err
		}
		switch {
		case most > 0 && held+o.Quantity > most:
			return errPastLimit
		case remaining < o.Quantity:
			return errSoldOut
		}

		if _, err := tx.Exec(ctx, "UPDATE shop_items SET remaining = remaining - $1 WHERE name = $2", o.Quantity, o.Item); err != nil {
			return err
		}
		const insert = "INSERT INTO shop_orders (customer, item, quantity) VALUES ($1, $2, $3) RETURNING id"
		return tx.QueryRow(ctx, insert, o.User, o.Item, o.Quantity).Scan(&o.number)
	})
	if errors.Is(err, pgx.ErrNoRows) { // there is no such item
		return o, errSoldOut
	}
	return o, err
}

func (d *database) reset(ctx context.Context, stock map[string]int, limit int) error {
	var batch pgx.Batch
	batch.Queue("DELETE FROM shop_orders")
	batch.Queue("DELETE FROM shop_items")
	for item, units := range stock {
		batch.Queue("INSERT INTO shop_items VALUES ($1, $2, $3)", item, units, limit)
	}
	return d.pool.SendBatch(ctx, &batch).Close()
}

func (d *database) listOrders(ctx context.Context) ([]order, error) {
	rows, _ := d.pool.Query(ctx, "SELECT customer, item, quantity FROM shop_orders") // the rows carry its error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[order])
}

func (*database) cancel(int) error { return errors.New("a shop with a database takes no cancels") }
