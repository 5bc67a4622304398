package guess

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seckill/internal/traffic/load"
	"seckill/scenarios"
)

// kind is the replies that say the same, with the units that they were taken to grant.
type kind struct {
	*load.Reply
	units int64
}

type kinds []kind

// defaultGrants returns the kinds that count as grants only by default, commonest first.
func (s Sale) defaultGrants() (all kinds) {
	if len(s.Kinds) == 0 {
		return nil
	}
	units := map[uint32]int64{}
	for r := range s.Checker.Grants() {
		units[r.Kind] += r.Units()
	}
	for id, n := range units {
		if reply := s.Kinds[id]; reply != nil {
			all = append(all, kind{reply, n})
		}
	}
	slices.SortFunc(all, func(a, b kind) int { return cmp.Or(cmp.Compare(b.units, a.units), cmp.Compare(a.Kind, b.Kind)) })
	if outcomes := s.Checker.Outcomes(); outcomes[scenarios.SoldOut]+outcomes[scenarios.Refused] > 0 {
		return all.withoutData().withoutNewsOfTheStock()
	}
	return all.withoutData()
}

var soldOutWords = regexp.MustCompile(`(?i)sold.?out|out.of.stock`)

// withoutNewsOfTheStock is for a service that has a reply of its own for sold out. Where a reply that is
// otherwise like its grants says so too, that is what it tells the last winner.
func (all kinds) withoutNewsOfTheStock() kinds {
	fieldsOf := func(k kind) (fields []string) {
		for _, mark := range k.Marks {
			fields = append(fields, mark.Field)
		}
		return slices.Compact(fields)
	}
	for _, k := range all {
		isLikeAGrant := slices.ContainsFunc(all, func(other kind) bool {
			return other.units > k.units && !other.SaysNo() && slices.Equal(fieldsOf(k), fieldsOf(other))
		})
		if isLikeAGrant {
			k.Marks = slices.DeleteFunc(k.Marks, func(m load.Mark) bool { return soldOutWords.MatchString(m.Condition) })
		}
	}
	return all
}

// withoutData drops the values of the fields that turned out to hold data. The first few replies had them as marks.
// One that many replies have, such as an id of 0, is no data.
func (all kinds) withoutData() (cleaned kinds) {
	isData := map[string]bool{}
	for _, k := range all {
		for _, mark := range k.Marks {
			isData[mark.Field] = isData[mark.Field] || mark.Data
		}
	}
	for _, k := range all {
		reply := *k.Reply
		reply.Marks = slices.DeleteFunc(slices.Clone(k.Marks), func(m load.Mark) bool {
			return isData[m.Field] && m.Sense < load.No && !isPresence(m) && m.Value != "null" && k.units < manyUnits
		})
		cleaned = append(cleaned, kind{&reply, k.units})
	}
	return cleaned
}

func isPresence(m load.Mark) bool { return strings.HasSuffix(m.Condition, "!=null") }

func (k kind) meets(mark load.Mark) bool {
	return slices.ContainsFunc(k.Marks, func(m load.Mark) bool { return m.Condition == mark.Condition })
}

func (all kinds) split(isFirst func(kind) bool) (first, second kinds) {
	for _, k := range all {
		if isFirst(k) {
			first = append(first, k)
		} else {
			second = append(second, k)
		}
	}
	return first, second
}

func (all kinds) meeting(mark load.Mark) (met, unmet kinds) {
	return all.split(func(k kind) bool { return k.meets(mark) })
}

func (all kinds) units() (sum int64) {
	for _, k := range all {
		sum += k.units
	}
	return sum
}

// countAs returns what gives their records another outcome.
func (all kinds) countAs(outcome scenarios.Outcome) func(*scenarios.Record) {
	ids := map[uint32]bool{}
	for _, k := range all {
		ids[k.Kind] = true
	}
	return func(r *scenarios.Record) {
		if ids[r.Kind] {
			r.Outcome = outcome
		}
	}
}

// flags returns a few conditions that together pick these kinds out from the others. A kind that has none is left out.
func (all kinds) flags(name string, others kinds, preferred ...load.Sense) (flags []Flag) {
	const most = 4
	for len(all) > 0 && len(flags) < most {
		mark, found := all.bestMark(others, preferred)
		if !found {
			all = all[1:]
			continue
		}
		flags = append(flags, Flag{name, mark.Condition})
		_, all = all.meeting(mark)
	}
	return flags
}

// bestMark is one of the first kind's that none of the others has.
func (all kinds) bestMark(others kinds, preferred []load.Sense) (_ load.Mark, found bool) {
	own := slices.DeleteFunc(slices.Clone(all[0].Marks), func(mark load.Mark) bool {
		return mark.Data && !isPresence(mark) || slices.ContainsFunc(others, func(k kind) bool { return k.meets(mark) })
	})
	if len(own) == 0 {
		return load.Mark{}, false
	}

	score := func(mark load.Mark) []int {
		met, _ := all.meeting(mark)
		return []int{
			count(slices.Contains(preferred, mark.Sense)), count(mark.Telling && mark.Field != "status"), len(met),
			count(mark.Telling), count(isPresence(mark)), -len(mark.Condition),
		}
	}
	return slices.MaxFunc(own, func(a, b load.Mark) int { return slices.Compare(score(a), score(b)) }), true
}

func count(isTrue bool) int {
	if isTrue {
		return 1
	}
	return 0
}

// byStatus names them all by the status of each.
func (all kinds) byStatus(name string) (flags []Flag) {
	for _, k := range all {
		if flag := (Flag{name, fmt.Sprint("status=", k.Status)}); !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}

// Distinguish returns the flag that picks a reply out from another, which may be nil. It reports false if there is none.
func Distinguish(name string, reply, other *load.Reply) (Flag, bool) {
	var others kinds
	if other != nil {
		others = kinds{{Reply: other}}
	}
	flags := kinds{{Reply: reply}}.flags(name, others, load.Yes, load.Code, load.No, load.Busy)
	if len(flags) == 0 {
		return Flag{}, false
	}
	return flags[0], true
}
