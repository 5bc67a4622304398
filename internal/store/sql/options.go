package sql

import (
	"regexp"
	"slices"
	"strings"
)

// withoutFramework reduces a scheme such as jdbc:mysql or postgresql+asyncpg to the database's name, in lower case.
func withoutFramework(scheme string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(scheme), "jdbc:"), "+")
	return name
}

// frameworkOptions are those of Prisma, Rails, Doctrine, Ecto and Django that set up their own pools and caches.
var frameworkOptions = []string{
	"connection_limit", "pool_timeout", "socket_timeout", "connect_timeout", "statement_cache_size", "pgbouncer",
	"pool", "checkout_timeout", "reaping_frequency", "prepared_statements", "advisory_locks", "reconnect", "encoding",
	"charset", "pool_size", "conn_max_age",
}

// camelCase is how JDBC spells its hundreds of options. No server has such a setting.
var camelCase = regexp.MustCompile(`^[a-z]+[A-Z][A-Za-z0-9]*$`)

// isForFramework is asked of an option that the driver does not know, and so would send to the server.
func isForFramework(name string) bool {
	return slices.Contains(frameworkOptions, name) || camelCase.MatchString(name)
}
