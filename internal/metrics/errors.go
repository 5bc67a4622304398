package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"seckill/internal/redact"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

const (
	mostCauses  = 20
	otherCauses = "other causes"
)

// ErrorGroup is the claims that ended with one outcome for one cause.
type ErrorGroup struct {
	report.ErrorGroup
	// Diagnosed is true if the cause is in seckill's own words, and not a driver's.
	Diagnosed bool
	// Step is the step of a journey that failed, if one did, and Status its reply's, if it had one.
	Step   string
	Status int
}

func errorOf(outcome scenarios.Outcome, err error) ErrorGroup {
	group := ErrorGroup{ErrorGroup: report.ErrorGroup{Outcome: outcome, Cause: err.Error(), Count: 1}}
	_, group.Diagnosed = errors.AsType[load.Diagnosis](err)
	if step, ok := errors.AsType[load.StepError](err); ok {
		group.Diagnosed, group.Step = true, step.Step
	}
	if reply, ok := errors.AsType[load.UnwantedReply](err); ok {
		group.Status = reply.Status
	}
	return group
}

type errorKey struct {
	Outcome scenarios.Outcome
	Cause   string
}

// errorGroups counts errors by cause. Messages that differ only in their digits,
// such as ports and connection numbers, have the same one.
type errorGroups map[errorKey]*ErrorGroup

func (groups errorGroups) add(group ErrorGroup) {
	key := errorKey{group.Outcome, strings.Map(dropDigit, group.Cause)}
	if group.Status != 0 { // the body of such a reply has a cart's own id
		key.Cause = fmt.Sprint(group.Step, " ", group.Status)
	}
	if groups[key] == nil && len(groups) >= mostCauses {
		key.Cause = otherCauses
		group = ErrorGroup{ErrorGroup: report.ErrorGroup{Outcome: group.Outcome, Cause: otherCauses, Count: group.Count}}
	}
	if known := groups[key]; known != nil {
		known.Count += group.Count
		return
	}
	groups[key] = &group
}

func dropDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

// list returns the groups, commonest first.
func (groups errorGroups) list() (list []ErrorGroup) {
	for _, group := range groups {
		shown := *group
		shown.Cause = redact.Excerpt(shown.Cause)
		list = append(list, shown)
	}
	slices.SortFunc(list, func(a, b ErrorGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Outcome, b.Outcome))
	})
	return list
}
