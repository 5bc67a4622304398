#!/usr/bin/env bash
# Prints clients.txtar: what the real clients print for everyday audits. Each file is named "WANTED <- COMMAND".
# It needs an empty server of each kind. psql and mysql find theirs by their own variables; set REDIS_PORT and MONGO_PORT.
set -euo pipefail

mysql() { command mysql --user=root --database=shop "$@"; }
redis-cli() { command redis-cli -p "$REDIS_PORT" "$@"; }
mongosh() { command mongosh --port "$MONGO_PORT" shop "$@"; }

record() {
	echo "-- $1 <- $2 --"
	eval "$2" || true
}

orders="CREATE TABLE orders (user_id BIGINT, sku TEXT, quantity INT);
	INSERT INTO orders VALUES (1000000001, 'A', 2), (1000000002, 'B', 1), (1000000002, 'B', 4)"
{
	psql -c "$orders"
	command mysql --user=root -e "CREATE DATABASE shop; USE shop; $orders"
	redis-cli RPUSH winners 1000000001 1000000002 1000000002
	redis-cli HSET held 1000000001 1 1000000002 2
	redis-cli SET sold 3
	mongosh --eval 'db.orders.insertMany([[1, "A", 2], [2, "B", 1], [2, "B", 4]].map(([n, sku, quantity]) => ({userId: `100000000${n}`, sku, quantity})));
		db.many.insertMany(Array.from({length: 105}, () => ({user: Long("1000000001")})))'
} >&2

echo "Made by record.sh, with $(psql --version), mysql $(mysql -Ne 'SELECT VERSION()'), $(redis-cli --version) and mongosh $(command mongosh --version)."

three='3 1000000001:1 1000000002:2'
items='7 1000000001:2 1000000002:5 A=2 B=5'
for client in 'psql -c' 'psql -Ac' 'psql --csv -c' 'psql -P border=2 -c' 'mysql -e' 'mysql -te'; do
	record 3 "$client 'SELECT count(*) FROM orders'"
	record "$three" "$client 'SELECT user_id FROM orders'"
	record "$items" "$client 'SELECT user_id, sku, quantity FROM orders'"
	record blank "$client 'SELECT sum(quantity) FROM orders WHERE false'"
	record 'error: 2 columns' "$client 'SELECT count(*), sum(quantity) FROM orders'"
done
for client in 'psql -tc' 'psql -Atc' 'mysql -Ne' 'mysql -Nte'; do
	record 7 "$client 'SELECT sum(quantity) FROM orders'"
	record "$three" "$client 'SELECT user_id FROM orders'"
	record '1 1000000001:1' "$client 'SELECT min(user_id) FROM orders'"
	record blank "$client 'SELECT user_id FROM orders WHERE false'"
	record 'error: 2 columns' "$client 'SELECT count(*), sum(quantity) FROM orders'"
	record 'error: no user' "$client 'SELECT count(*) FROM orders GROUP BY sku'"
done
for client in 'psql -c' 'mysql -e'; do
	record '7 A=2 B=5' "$client 'SELECT sku, sum(quantity) FROM orders GROUP BY sku'"
	record 7 "$client 'SELECT 100 - 93'"
	record 'error: what is left' "$client 'SELECT 93 AS remaining'"
	record 'error: 2 rows' "$client 'SELECT count(*) FROM orders GROUP BY sku'"
	record 'error: ' "$client 'SELECT count(*) FROM orders; SELECT 7'"
done
record '0 nobody' "psql -c 'SELECT user_id FROM orders WHERE false'"
record 7 "psql -c 'SELECT sum(quantity * 1.00) FROM orders'"
record 3 "psql -c '\timing' -c 'SET search_path = public' -c 'SELECT count(*) FROM orders'"
record "$three" "psql -c \"SELECT json_build_object('issued', count(*), 'holders', json_agg(user_id)) FROM orders\""
record "$three" "psql -Atc 'SELECT json_agg(user_id) FROM orders'"
record 'error: ' "psql -xc 'SELECT count(*) FROM orders'"
record "$three" "mysql -e \"SELECT JSON_OBJECT('holders', JSON_ARRAYAGG(user_id)) FROM orders\""
record 3 "mysql --password= -e 'SELECT count(*) FROM orders' 2>&1"

for client in redis-cli 'redis-cli --no-raw'; do
	record 3 "$client GET sold"
	record 3 "$client LLEN winners"
	record "$three" "$client LRANGE winners 0 -1"
	record '1 1000000001:1' "$client LRANGE winners 0 0"
	record blank "$client GET nothing"
	record 'error: ' "$client GET winners"
	record 'error: no user' "$client HGETALL held"
	record 'error: no user' "$client MGET sold sold"
done
record '0 nobody' 'redis-cli --no-raw SMEMBERS nothing'

record 3 "mongosh --eval 'db.orders.countDocuments()'"
record 3 "mongosh --json --eval 'db.orders.countDocuments()'"
record 3 "mongosh --eval 'Long(\"3\")'"
record '2 1000000001:1 1000000002:1' "mongosh --eval 'db.orders.distinct(\"userId\")'"
record "$three" "mongosh --eval 'db.orders.find({}, {userId: 1})'"
record "$items" "mongosh --eval 'db.orders.find()'"
record "$three" "mongosh --eval '({issued: 3, holders: db.orders.find().toArray().map(order => order.userId)})'"
record 7 "mongosh --eval 'db.orders.aggregate({\$group: {_id: null, total: {\$sum: \"\$quantity\"}}})'"
record blank "mongosh --eval 'db.nothing.findOne()'"
record blank "mongosh --eval 'db.nothing.find()'"
record 'error: only the first' "mongosh --eval 'db.many.find().toArray().map(order => order.user)'"
record 'error: only the first' "mongosh --eval 'db.many.find({}, {_id: 0})'"
