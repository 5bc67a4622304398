package check

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"seckill/scenarios"
)

// witness makes a violation about the user of the first claim.
func witness(count int64, detail string, claims ...scenarios.Record) Violation {
	return Violation{Count: count, User: claims[0].User, Claims: claims, Detail: detail}
}

func name(r scenarios.Record) string {
	var about []string
	if r.User != "" {
		about = append(about, "user "+r.User)
	}
	switch {
	case r.Withheld > 0:
		about = append(about, humanize.Comma(r.Units())+" of "+humanize.Comma(r.Asked())+" units")
	case r.Units() > 1:
		about = append(about, humanize.Comma(r.Units())+" units")
	}
	if about == nil {
		return fmt.Sprintf("claim %d", r.ID)
	}
	return fmt.Sprintf("claim %d (%s)", r.ID, strings.Join(about, ", "))
}

// amount says "units" where a claim can be for several.
func (s *shelf) amount(n int64) string {
	if s.demand.Largest > 1 {
		return humanize.Comma(n) + " units"
	}
	return humanize.Comma(n)
}

func (s *shelf) granted() string {
	if len(s.fates) > 0 {
		return "granted and not cancelled"
	}
	return "granted"
}
