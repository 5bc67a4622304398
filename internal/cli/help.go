package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// group is a section of the help.
type group int

const (
	saleGroup group = iota
	loadGroup
	serviceGroup
	serversGroup
	faultsGroup
	ciGroup
	workersGroup
)

var groups = []struct{ title, about string }{
	saleGroup: {"The sale", ""},
	loadGroup: {"The load", `Each client sends its next claim when its last one ends. With --rate or --stages,
claims arrive on a schedule instead, and latency runs from their arrival.`},
	serviceGroup: {"Your service or script", `{{user}}, {{claim}}, {{sale}} and {{uuid}} are filled in, in the URL, the headers and the body.
A config can add login and before steps; see 'seckill init', and try them with 'seckill probe'.
A CONDITION is tests joined by &&: status=409, status=2xx, json.data.code=0, json.data>0,
header.location~thanks, 'body~sold out'. For a script, a bare value will do.`},
	serversGroup: {"Servers", `With no URL, seckill starts throwaway servers from the programs on PATH. Without redis-server it uses
embedded miniredis. PostgreSQL and MySQL run only if --backend names them, or they have a URL.`},
	faultsGroup:  {"Faults", `'seckill list' says which faults each strategy is meant to survive.`},
	ciGroup:      {"CI and reports", `Exit codes: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 130 or 143 a signal.`},
	workersGroup: {"Workers", ""},
}

const helpWidth = 110

// CommonHelp lists the flags that most runs use.
func (o *Options) CommonHelp() string {
	return "Common flags:\n" + o.usages(func(r *row) bool { return r.common })
}

// GroupedHelp lists the other flags.
func (o *Options) GroupedHelp() string {
	var sections []string
	for i, g := range groups {
		section := g.title + ":\n"
		for line := range strings.Lines(g.about) {
			section += "  " + strings.TrimSpace(line) + "\n"
		}
		if g.about != "" {
			section += "\n"
		}
		if flags := o.usages(func(r *row) bool { return r.group == group(i) && !r.common }); flags != "" {
			sections = append(sections, section+flags)
		}
	}
	return strings.Join(sections, "\n")
}

func (o *Options) usages(wanted func(*row) bool) string {
	some := pflag.NewFlagSet("", pflag.ContinueOnError)
	some.SortFlags = false
	if o.hunt != nil && wanted(&row{common: true}) {
		some.AddFlag(o.flags.Lookup(huntFlag))
	}
	for _, r := range table {
		if wanted(r) && r.scope != inRace && (o.hunt == nil || !r.isNotForHunt()) {
			some.AddFlag(o.flags.Lookup(r.name))
		}
	}
	return some.FlagUsagesWrapped(helpWidth)
}

// Offers returns the values of each flag that a shell can complete.
func Offers() map[string][]string {
	offers := map[string][]string{}
	for _, r := range table {
		if r.offers != nil {
			offers[r.name] = r.offers
		}
	}
	return offers
}

// Section is one group of settings, for the reference.
type Section struct {
	Title    string
	Settings []Listed
}

// Listed is what the reference says of a setting, beyond its flag.
type Listed struct {
	Name                          string
	KeyOnly, TopLevel, NotForHunt bool
}

// Sections returns the settings of `seckill run`, by group.
func Sections() []Section {
	sections := make([]Section, len(groups))
	for i, g := range groups {
		sections[i].Title = g.title
	}
	for _, r := range table {
		if r.scope == inRace {
			continue
		}
		listed := Listed{Name: r.name, KeyOnly: r.structured != nil, TopLevel: r.topLevel, NotForHunt: r.isNotForHunt()}
		sections[r.group].Settings = append(sections[r.group].Settings, listed)
	}
	return sections
}

// RaceSettings names those that only a race has.
func RaceSettings() (names []string) {
	for _, r := range table {
		if r.scope == inRace {
			names = append(names, r.name)
		}
	}
	return names
}

// StepKeys returns the keys of a step in a config.
func StepKeys() []string { return append(slices.Clone(stepKeys), "done") }
