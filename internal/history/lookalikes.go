package history

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"seckill/internal/sale"
	"seckill/scenarios"
)

// lookalikes finds users whose ids may be one person's, spelled two ways. Ids
// are compared exactly, since many differ only in letter case.
type lookalikes struct {
	users, winners map[string]string // the first spelling of each
	found          sale.Lookalikes
}

// add takes one claim.
func (l *lookalikes) add(r scenarios.Record) {
	if l.found.BothWon {
		return
	}
	if l.users == nil {
		l.users, l.winners = map[string]string{}, map[string]string{}
	}
	look := strings.TrimFunc(strings.ToLower(norm.NFKC.String(r.User)), unicode.IsPunct)
	if first := firstSpelling(l.users, look, r.User); first != r.User && l.found.First == "" {
		l.found = sale.Lookalikes{First: first, Second: r.User}
	}
	if r.Outcome != scenarios.Granted {
		return
	}
	if first := firstSpelling(l.winners, look, r.User); first != r.User {
		l.found = sale.Lookalikes{First: first, Second: r.User, BothWon: true}
	}
}

func firstSpelling(spellings map[string]string, look, user string) string {
	if _, seen := spellings[look]; !seen {
		spellings[look] = user
	}
	return spellings[look]
}
