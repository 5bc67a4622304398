// Package sql has the store.Drivers of PostgreSQL and MySQL.
//
// Of a framework's address, the options for the schema and for TLS are followed. Those for its own pool, time zone or caches are left
// out, and so are all other JDBC options. The rest go to the server as settings.
package sql
