package sqlsale

import (
	"cmp"
	"errors"

	"seckill/scenarios"
)

// readThenWrite reads the user's grant and the counter, decides, and writes both.
// Lock ends each read, and is empty for a plain one.
func (s *Base) readThenWrite(db *conn, c scenarios.Claim, lock string) (scenarios.Outcome, error) {
	var issued int64
	if s.scenario.LimitsStock() {
		row, err := db.query("SELECT issued FROM stock WHERE id = 1" + lock)
		if row == nil {
			return scenarios.Failed, cmp.Or(err, errNoCounter)
		}
		issued = row[0]
	}
	if s.scenario.LimitsUsers() {
		grant, err := db.query("SELECT id FROM grants WHERE user_id = ?"+lock, c.User)
		if grant != nil || err != nil {
			return scenarios.AlreadyClaimed, err
		}
	}

	if s.scenario.LimitsStock() {
		if issued >= s.stock {
			return scenarios.SoldOut, nil
		}
		if _, err := db.exec("UPDATE stock SET issued = ? WHERE id = 1", issued+1); err != nil {
			return scenarios.Failed, err
		}
	}
	if s.scenario.LimitsUsers() {
		_, err := db.exec("INSERT INTO grants (user_id) VALUES (?)", c.User)
		return scenarios.Granted, err
	}
	return scenarios.Granted, nil
}

var errNoCounter = errors.New("the sale's counter is gone")

// takeOne adds to the counter unless it has reached the stock.
func (s *Base) takeOne(db *conn) (scenarios.Outcome, error) {
	changed, err := db.exec("UPDATE stock SET issued = issued + 1 WHERE id = 1 AND issued < ?", s.stock)
	if changed == 0 {
		return scenarios.SoldOut, err
	}
	return scenarios.Granted, err
}

// insertOnce inserts the user's grant, which the unique key refuses if there is one.
func (s *Base) insertOnce(db *conn, c scenarios.Claim) (scenarios.Outcome, error) {
	_, err := db.exec("INSERT INTO grants (user_id) VALUES (?)", c.User)
	if s.dialect.isDuplicate(err) {
		return scenarios.AlreadyClaimed, nil
	}
	return scenarios.Granted, err
}
