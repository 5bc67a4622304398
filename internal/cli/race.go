package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/race/state"
	"seckill/internal/spec"
	httptarget "seckill/internal/target/http"
	"seckill/scenarios"
)

var (
	participants = configOnly(row{name: "race", scope: inRace, help: "the participants, by name: requests, commands or waits"}, (*file).readParticipants)
	observers    = configOnly(row{name: "observe", scope: inRace, help: "the requests or commands that show the state"}, (*file).readObservers)

	pairs = texts(row{name: "pairs", scope: inRace, structured: readPairs,
		help: "race only these two participants, as `A,B`; repeatable (default: every pair, and each request with itself)"})
	ignored = commaList(row{name: "ignore", scope: inRace, help: "a comma `list` of fields not to compare, such as json.version"})
)

// isForRace reports whether a race has a use for a setting. It has none for those of a claim, or of a load.
func (r *row) isForRace() bool {
	return r.scope == inRace || slices.Contains([]string{
		"config", "stock", "timeout", "seed", "allow", "format", "out", "login", "before", "setup", "settle", "start",
		"compressed", "resolve", "cacert", "insecure", "cert", "key", "cookie-jar", "users-file", "users-columns", "public-columns",
	}, r.name)
}

// raceHelp is for the settings that mean something else in a race.
var raceHelp = map[string]string{
	"config":  "the YAML `file` that has race and observe",
	"stock":   "the `N` that commands get in SECKILL_STOCK",
	"timeout": "time limit of one request, from 1ms to 1h",
	"seed":    "picks the offsets (default: random)",
	"allow":   "report this `violation` without counting it as broken: errors_under_contention",
	"out":     "also save the report to this .json, .xml, .md or .html `file`; repeatable",
	"settle":  "wait at least this long before each observation, up to 1h",
}

// BindRace declares the flags of `seckill race`.
func BindRace(flags *pflag.FlagSet) *Options {
	length := flags.Duration(huntFlag, 0, "how long to race each pair; up to 24h (default: 10s or 30 tries, whichever is longer)")
	o := bind(flags, false, slices.DeleteFunc(slices.Clone(table), func(r *row) bool { return !r.isForRace() })...)
	o.race = length
	for name, help := range raceHelp {
		flags.Lookup(name).Usage = help
	}
	return o
}

// resolveRace is resolveRuns for a race.
func (o *Options) resolveRace() (_ []*spec.Run, err error) {
	if err := o.checkRace(); err != nil {
		return nil, err
	}
	race := &spec.Race{Participants: participants.in(o), Observers: observers.in(o), For: *o.race, Settle: settle.in(o)}
	if race.Pairs, err = pairsOf(race.Participants, pairs.in(o)); err != nil {
		return nil, err
	}
	for _, text := range ignored.in(o) {
		name, ok := state.ParseIgnored(text)
		if !ok {
			return nil, ignored.bad("has no %.60q; name a field as the report does, as in json.version or observe.2.cell.1", text)
		}
		race.Ignore = append(race.Ignore, name)
	}

	r := &spec.Run{Rounds: 1, Hunt: time.Hour} // its sales share their connections, as a hunt's do
	r.Load = spec.Load{Concurrency: 2, Claims: countUsers(race), Clicks: 1, Stock: int64(stock.in(o).total), Timeout: timeout.in(o)}
	r.Items = stock.in(o).items
	if r.Allow, err = pickAll(allow.name, allow.in(o), scenarios.ErrorsUnderContention); err != nil {
		return nil, err
	}
	if err := o.flags.Set(scenario.name, string(scenarios.PerUser)); err != nil { // the one that needs no stock
		return nil, err
	}
	if err := o.resolveService(r); err != nil {
		return nil, err
	}
	r.Service.Race = race
	return []*spec.Run{r}, httptarget.CheckRace(r)
}

func (o *Options) checkRace() error {
	for _, r := range table {
		if o.has(r) && !r.isForRace() {
			return r.bad("does not go with a race, whose requests are under the keys race and observe")
		}
	}
	isUnfit := func(path string) bool {
		return strings.HasSuffix(strings.ToLower(path), ".csv") || strings.HasSuffix(strings.ToLower(path), ".hlog")
	}
	switch {
	case len(o.file.runs) > 1:
		return errors.New("a race is one run; give each a config of its own")
	case !o.has(participants.row):
		return errors.New("there is nothing to race; give a --config with the key race, as in 'seckill race --help'")
	case len(observers.in(o)) == 0:
		return errors.New("a race needs observe: the requests or commands that show the state")
	case slices.ContainsFunc(out.in(o), isUnfit):
		return out.bad("of a race is a .json, .xml, .md or .html file")
	}
	if err := withinTime(huntFlag, *o.race, 0, 24*time.Hour); err != nil {
		return err
	}
	return o.check()
}

func countUsers(race *spec.Race) int64 {
	users := map[string]bool{"": true}
	for _, a := range slices.Concat(race.Participants, race.Observers) {
		users[a.As] = true
	}
	return int64(len(users))
}

func pairsOf(all []spec.Action, given []string) (chosen []spec.Pair, _ error) {
	if len(given) == 0 {
		chosen = everyPair(all)
	}
	for _, text := range given {
		pair, err := parsePair(all, text)
		if err != nil {
			return nil, err
		}
		isSame := func(p spec.Pair) bool {
			return p[0].Name == pair[0].Name && p[1].Name == pair[1].Name || p[0].Name == pair[1].Name && p[1].Name == pair[0].Name
		}
		if !slices.ContainsFunc(chosen, isSame) {
			chosen = append(chosen, pair)
		}
	}
	if len(chosen) == 0 {
		return nil, participants.bad("has no pair to race; add a request")
	}
	return chosen, nil
}

func everyPair(all []spec.Action) (different []spec.Pair) {
	var twice []spec.Pair
	for i, first := range all {
		if first.IsRequest() {
			twice = append(twice, spec.Pair{first, first})
		}
		for _, second := range all[i+1:] {
			if first.Wait == 0 || second.Wait == 0 {
				different = append(different, spec.Pair{first, second})
			}
		}
	}
	return append(different, twice...)
}

func parsePair(all []spec.Action, text string) (pair spec.Pair, _ error) {
	var names []string
	for _, a := range all {
		names = append(names, a.Name)
	}
	typed := strings.Split(text, ",")
	if len(typed) != 2 {
		return pair, pairs.bad("has %.60q; a pair is two participants, as in pay,cancel", text)
	}
	for i := range pair {
		name, err := Pick(pairs.name, typed[i], names...)
		if err != nil {
			return pair, err
		}
		pair[i] = all[slices.Index(names, name)]
	}
	if pair[0].Wait > 0 && pair[1].Wait > 0 {
		return pair, pairs.bad("has %.60q, and two waits cannot be raced", text)
	}
	return pair, nil
}

// RaceCommand is the command line that races one pair again.
func (o *Options) RaceCommand(s *Suite, pair spec.Pair) string {
	words := slices.Concat(o.raceWords(), o.spell(s, func(r *row) bool { return r != pairs.row }))
	return fmt.Sprintf("%s --pairs=%s,%s", strings.Join(words, " "), pair[0].Name, pair[1].Name)
}

func (o *Options) raceWords() []string {
	if *o.race == 0 {
		return []string{"seckill", "race"}
	}
	return []string{"seckill", "race", "--for=" + o.race.String()}
}
