package sqlsale

import "context"

// Mark follows the set-up. It counts the rows that the set-up made, and gives grants a marker: a row whose user is empty.
// It returns a function, to be called once, that removes the marker and reports whether any of those rows
// has gone. That is false if the server will not say.
func (s *Base) Mark(ctx context.Context) (lost func(context.Context) bool) {
	ctx, cancel := context.WithTimeout(ctx, adminLimit)
	defer cancel()
	isMarked := s.scenario.LimitsUsers() && s.administer(ctx, "INSERT INTO grants (user_id) VALUES ('')") == nil
	table, before := s.stockRows(ctx)

	return func(ctx context.Context) bool {
		ctx, cancel := context.WithTimeout(ctx, adminLimit)
		defer cancel()
		if isMarked && s.removeMarker(ctx) {
			return true
		}
		return before > 0 && s.hasFewerRows(ctx, table, before)
	}
}

// stockRows returns the table that keeps the stock, and its rows: 0 if they cannot be counted.
func (s *Base) stockRows(ctx context.Context) (table string, rows int64) {
	if !s.scenario.LimitsStock() {
		return "", 0
	}
	for _, table := range []string{"stock", "coupons"} {
		if rows, err := s.countRows(ctx, table); err == nil {
			return table, rows
		}
	}
	return "", 0
}

func (s *Base) removeMarker(ctx context.Context) (wasGone bool) {
	result, err := s.pool.ExecContext(ctx, s.expand("DELETE FROM grants WHERE user_id = ''"))
	if err != nil {
		return s.dialect.isMissingTable(err)
	}
	removed, err := result.RowsAffected()
	return err == nil && removed == 0
}

func (s *Base) hasFewerRows(ctx context.Context, table string, than int64) bool {
	rows, err := s.countRows(ctx, table)
	return err == nil && rows < than || s.dialect.isMissingTable(err)
}

func (s *Base) countRows(ctx context.Context, table string) (rows int64, err error) {
	err = s.pool.QueryRowContext(ctx, s.expand("SELECT COUNT(*) FROM "+table)).Scan(&rows)
	return rows, err
}
