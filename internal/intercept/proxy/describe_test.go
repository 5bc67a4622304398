package proxy

import (
	"fmt"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
)

func sqlCommand(d dialect, sql string) *Command {
	session := sqlSession{link: &link{proxy: &Proxy{}}}
	command, _ := session.begin(d.parse(sql, nil))
	return command
}

func postgresCommand(sql string) *Command { return sqlCommand(postgresSQL, sql) }
func mysqlCommand(sql string) *Command    { return sqlCommand(mySQL, sql) }

func redisLine(line string) *Command {
	words := strings.Fields(line)
	return redisCommand(words[0], words[1:])
}

func mongoJSON(text string) *Command {
	return mongoCommand(mongoMessage{opCode: opMsg, body: document(text)})
}

// document makes BSON of extended JSON.
func document(text string) (body bson.Raw) {
	if err := bson.UnmarshalExtJSON([]byte(text), false, &body); err != nil {
		panic(err)
	}
	return body
}

func TestWhatACommandDoes(t *testing.T) {
	for _, c := range []struct {
		read func(string) *Command
		text string
		want string // its kind, its changes, and "?" if it may mention anything
	}{
		{postgresCommand, "select count(*), 'for update' from a -- for update", "read []"},
		{postgresCommand, "(SELECT $x$ ; delete $x$::varchar(9) FROM a) UNION (SELECT E'\\' update')", "read []"},
		{postgresCommand, `SELECT * FROM shop."Stock" AS s, b FOR UPDATE OF s`, "write [b stock]"},
		{postgresCommand, "SELECT * FROM a JOIN b ON x = y FOR KEY SHARE", "write [a b]"},
		{postgresCommand, "SELECT pg_advisory_xact_lock(1)", "write [] ?"},
		{postgresCommand, "SELECT * FROM shop.claim(1)", "write [] ?"},
		{postgresCommand, "WITH x AS (UPDATE a SET n = 1 RETURNING n) INSERT INTO b (n) VALUES (1)", "write [a b]"},
		{postgresCommand, "INSERT INTO shop.a (n) VALUES (1) ON CONFLICT (n) DO UPDATE SET n = 2", "write [a]"},
		{postgresCommand, "UPDATE ONLY a SET n = next_number()", "write [] ?"},
		{postgresCommand, "CALL claim(1)", "write [] ?"},
		{postgresCommand, "LOCK TABLE a", "write [] ?"},
		{postgresCommand, "BEGIN; DELETE FROM a; COMMIT", "write [a]"},
		{postgresCommand, "SET LOCAL lock_timeout = 5", "begin []"},
		{postgresCommand, "ROLLBACK TO SAVEPOINT x", "write [] ?"},
		{postgresCommand, "SELECT 1 FROM a WHERE b IN (" + strings.Repeat("1000000000, ", sqlLimit/10) + "1) FOR UPDATE", "write [] ?"},
		{mysqlCommand, "SELECT \"it\\\"s; update\" FROM `update` # for update", "read []"},
		{mysqlCommand, "SELECT n FROM a LOCK IN SHARE MODE", "write [a]"},
		{mysqlCommand, "SELECT GET_LOCK('a', 1)", "write [] ?"},
		{mysqlCommand, "UPDATE IGNORE a x, `b` y SET x.n = 1", "write [a b]"},
		{mysqlCommand, "INSERT INTO a (n) VALUES (1) ON DUPLICATE KEY UPDATE n = 2", "write [a]"},
		{mysqlCommand, "SET @n = (SELECT n FROM a)", "write [] ?"},
		{redisLine, "WATCH stock", "read []"},
		{redisLine, "SADD holders:7 ann", "write [holders:?]"},
		{redisLine, "DEL a b", "write [a b]"},
		{redisLine, "EVALSHA abc 1 stock", "write [] ?"},
		{redisLine, "JSON.SET a $ 1", "write [] ?"},
		{mongoJSON, `{"aggregate": "a", "pipeline": [{"$lookup": {"from": "b"}}]}`, "read [] ?"},
		{mongoJSON, `{"aggregate": "a", "pipeline": [{"$merge": "b"}]}`, "write [] ?"},
		{mongoJSON, `{"findAndModify": "a"}`, "write [a]"},
		{mongoJSON, `{"bulkWrite": 1}`, "write [] ?"},
	} {
		command := c.read(c.text)
		got := fmt.Sprint(kindNames[command.Kind], " ", command.Changes)
		if command.Mentions == nil {
			got += " ?"
		}
		if got != c.want {
			t.Errorf("%.100s is %q; want %q", c.text, got, c.want)
		}
	}
}

func TestShapesDifferOnlyWithMoreThanValues(t *testing.T) {
	for _, c := range []struct {
		read              func(string) *Command
		text, same, other string
	}{
		{postgresCommand, "SELECT a FROM t1 WHERE b = 1.5", "select a\nfrom t1 /* id 7 */ where b=-2", "SELECT a FROM t2 WHERE b = 1.5"},
		{postgresCommand, "UPDATE a SET n = n - 1", "UPDATE a SET n = n - $1", "UPDATE a SET n = n + 1"},
		{postgresCommand, `SAVEPOINT "f3a1"`, `SAVEPOINT "9bc2"`, `RELEASE SAVEPOINT "f3a1"`},
		{mysqlCommand, "INSERT INTO a VALUES (1, 'x')", `INSERT INTO a VALUES (?, NULL), (-2, "y")`, "INSERT INTO b VALUES (1, 'x')"},
		{redisLine, "GET user:1:cart", "GET user:abcdefab-abcd-4bcd-abcd-abcdefabcde1:cart", "GET user:1:name"},
		{redisLine, "SADD holders ann", "SADD holders bob", "SADD banned ann"},
		{redisLine, "HINCRBY sale stock 1", "HINCRBY sale stock -1", "HINCRBY sale sold 1"},
		{redisLine, "EVAL return 0 u1", "EVALSHA 63143b6f8007b98c53ca2149822777b3566f9241 0 u2", "EVAL return; 0 u1"},
		{mongoJSON, `{"find": "a", "filter": {"n": {"$in": [1]}}}`, `{"find": "a", "filter": {"n": {"$in": ["x", 2]}}, "txnNumber": 1}`,
			`{"find": "a", "filter": {"m": {"$in": [1]}}}`},
	} {
		shape, same, other := c.read(c.text).Shape, c.read(c.same).Shape, c.read(c.other).Shape
		if shape != same || shape == other {
			t.Errorf("%q should equal %q, and not %q", shape, same, other)
		}
	}
}

func TestWhichRowsAStatementPicks(t *testing.T) {
	for sql, want := range map[string]string{
		"INSERT INTO a VALUES (1)":                                      "[]",
		"INSERT INTO a VALUES (1) ON CONFLICT (n) DO UPDATE SET n = 2":  `[""]`,
		"UPDATE a SET owner = 'ann' WHERE id = 1 AND n >= 2 AND m <> 3": `["1 "]`,
		"SELECT * FROM a WHERE owner = 'ann' OR owner IS NULL":          `["'ann' " ""]`,
		"SELECT * FROM a WHERE id NOT IN (1) FOR UPDATE":                `[""]`,
		"SELECT * FROM (SELECT * FROM a JOIN b ON b.id IN (7)) c":       `["7 "]`,
		"SELECT (SELECT count(*) FROM a), n FROM a WHERE owner = 'ann'": `["" "'ann' "]`,
	} {
		if got := fmt.Sprintf("%q", postgresCommand(sql).Picks); got != want {
			t.Errorf("%s picks %s; want %s", sql, got, want)
		}
	}
}

func TestAShortenedStatementShowsItsTableAndItsWhere(t *testing.T) {
	columns := strings.Repeat(`"s"."a" AS "s_a", `, 40) + "b"
	for text, want := range map[string]string{
		"SELECT n FROM stock WHERE id = 1":                                              "SELECT n FROM stock WHERE id = 1",
		"BEGIN; SELECT " + columns + ` FROM "stock" "s" WHERE "s"."id" = 1`:             `BEGIN; SELECT … FROM "stock" "s" WHERE "s"."id" = 1`,
		"INSERT INTO stock (" + columns + ") VALUES (1, ***)":                           "INSERT INTO stock (…) VALUES (1, ***)",
		"UPDATE stock SET n = 0" + strings.Repeat(", m = 'x'", 9) + " WHERE id = 1":     "UPDATE stock SET n = 0, … WHERE id = 1",
		"SELECT n FROM a" + strings.Repeat(" JOIN b ON a.x = b.x", 9) + " WHERE id = 1": "SELECT n FROM a JOIN … WHERE id = 1",
		"UPDATE a SET n = '" + strings.Repeat("é", 99) + "' WHERE id = 1":               "UPDATE a SET n = '" + strings.Repeat("é", 28) + "… WHERE id = 1",
		"SET " + strings.Repeat("k", 99) + " 1":                                         "SET " + strings.Repeat("k", 56) + "…",
	} {
		if got := Shorten(text, 60); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestNoPartOfACommandHasAPassword(t *testing.T) {
	for _, command := range []*Command{
		postgresCommand("DO $$ BEGIN CREATE ROLE ann PASSWORD 'hunter2'; END $$"),
		postgresCommand("SELECT dblink_connect('postgres://ann:hunter2@db')"),
		postgresCommand("SELECT 1 /* hunter2 */"),
		mysqlCommand("SET PASSWORD = 'hunter2'"),
		mysqlCommand("SELECT id FROM users WHERE pwd = 'hunter2"),
		redisLine(`SET user:1 {"password":"hunter2"}`),
		redisLine("HSET user:1 password hunter2"),
		redisLine("HSET links db redis://:hunter2@db"),
		mongoJSON(`{"insert": "users", "documents": [{"login": {"Password": ["hunter2"]}}]}`),
	} {
		if written := fmt.Sprintf("%+v", *command); strings.Contains(written, "hunter") {
			t.Error(written)
		}
	}
}
