package cli

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/spec"
	"seckill/scenarios"
)

// burstLength is how long the bursts after a clean search go on.
const burstLength = time.Second

// ExplainedService is a user's own service, as `seckill explain` takes it.
type ExplainedService struct {
	// Searches are run in turn until one breaks: a sale that tests the stock cannot also test the limit.
	Searches []Search
	// StockIsOurs is true if seckill chose the stock, so it is not known that the set-up heeds it.
	StockIsOurs bool
	Command     string // without the claimants, the stock and an order
}

// Search is one tiny sale, whose orderings explain goes through.
type Search struct {
	Claimants []string
	Run       *spec.Run
	Burst     *Suite // a short hunt with the same stock
}

// serviceRows is the settings of run that explain takes for a service.
func serviceRows() []*row {
	others := []*row{config.row, timeout.row, allow.row}
	return slices.DeleteFunc(slices.Clone(table), func(r *row) bool {
		return r.scope != onService && r.scope != onOwnCode && r != urls.row && !slices.Contains(others, r)
	})
}

func hideRareServiceRows(flags *pflag.FlagSet) {
	shown := []*row{config.row, urls.row, setup.row, audit.row, settle.row, proxies.row, start.row}
	for _, r := range serviceRows() {
		flags.Lookup(r.name).Hidden = !slices.Contains(shown, r)
	}
}

func (e *Explain) resolveService(o *Options) error {
	for _, r := range append(explainableServers(), strategies.row, backends.row) {
		if o.has(r) {
			return r.bad("does not go with --url")
		}
	}
	typedStock := givenOr(o.flags, stock.name, "")
	probe, typed, err := o.asRun(BindProbe, typedStock)
	if err != nil {
		return err
	}
	run := probe.Runs[0]
	if err := checkExplainable(probe, typedStock); err != nil {
		return err
	}

	s := &ExplainedService{StockIsOurs: typedStock == "" && !run.Jobs[0].Unprepared, Command: typed.explainCommand(probe)}
	for _, size := range searchSizes(run.Rules(run.Jobs[0]), e.Claimants, s.StockIsOurs) {
		burst, hunter, err := o.asRun(BindHunt, size.stock)
		if err != nil {
			return err
		}
		burst.Runs[0].Hunt, burst.History = burstLength, ""
		burst.Command = hunter.command(burst)
		s.Searches = append(s.Searches, Search{Claimants: size.claimants, Run: orderedRun(*burst.Runs[0], size.claimants), Burst: burst})
	}
	if s.Searches == nil {
		return errors.New("it would take over 6 claims to pass the stock or the limit; leave out --stock and have --setup use $SECKILL_STOCK, or give --claimants")
	}

	if e.Step || o.flags.Changed("order") {
		s.Searches = s.Searches[:1]
	}
	e.Service, e.Claimants = s, s.Searches[0].Claimants
	return nil
}

// asRun reads the service's settings as another subcommand would, with that stock unless it is empty.
func (o *Options) asRun(bind func(*pflag.FlagSet) *Options, coupons string) (*Suite, *Options, error) {
	other := bind(pflag.NewFlagSet("explain", pflag.ContinueOnError))
	var err error
	for _, r := range serviceRows() {
		if o.has(r) {
			err = cmp.Or(err, copyFlag(o.flags.Lookup(r.name), other.flags.Lookup(r.name)))
		}
	}
	if o.has(scenario.row) {
		err = cmp.Or(err, other.flags.Set(scenario.name, givenOr(o.flags, scenario.name, "")))
	}
	if coupons != "" {
		err = cmp.Or(err, other.flags.Set(stock.name, coupons))
	}
	if err != nil {
		return nil, nil, err
	}
	suite, err := other.Resolve()
	return suite, other, err
}

func checkExplainable(s *Suite, typedStock string) error {
	switch run := s.Runs[0]; {
	case len(s.Runs) > 1 || run.Service == nil:
		return config.bad("must have one run, with a url, for explain")
	case !run.Service.IsProxied():
		return errors.New("explain needs --proxy to see your service's queries, as in --proxy 15432=postgres://localhost:5432; " +
			"point a test copy of the service at that port")
	case !canHunt(run):
		return errors.New("explain needs a fresh sale for each ordering; give --setup, or put {{sale}} in the request")
	case typedStock != "" && !run.Jobs[0].Scenario.LimitsStock():
		return errNoStock
	}
	return nil
}

// explainCommand has the settings that explain shares with run, but for the stock.
func (o *Options) explainCommand(s *Suite) string {
	shared := func(r *row) bool { return r == scenario.row || slices.Contains(serviceRows(), r) }
	return strings.Join(append([]string{"seckill", "explain"}, o.spell(s, shared)...), " ")
}

// suggestExplain returns the command that shows how the service of a suite breaks, or nothing if no ordering could.
func (o *Options) suggestExplain(s *Suite) string {
	run := s.Runs[0]
	if run.Service == nil || len(run.Faults) > 0 || s.Runs[len(s.Runs)-1].Name != run.Name {
		return ""
	}
	command := o.explainCommand(s)
	if run.Service.Setup == "" && !canHunt(run) {
		command += " --setup=RESET_COMMAND"
	}
	if !run.Service.IsProxied() {
		command += " --proxy=PORT=DATABASE_URL"
	}
	return command
}

// searchSize is the claims and the stock of one Search.
type searchSize struct {
	claimants []string
	stock     string // empty for a scenario without one
}

// searchSizes returns the smallest sales that could break each rule, or the one whose claimants were given.
func searchSizes(rules spec.Rules, given []string, choosesStock bool) (sizes []searchSize) {
	add := func(claimants []string, grants int64) {
		size := searchSize{claimants: claimants}
		if choosesStock {
			rules = stockedFor(rules, grants)
		}
		if rules.HasStock() {
			size.stock = rules.SpellStock()
		}
		sizes = append(sizes, size)
	}
	if given != nil {
		isOneUser := rules.HasLimit() && len(slices.Compact(slices.Clone(given))) == 1
		if isOneUser {
			add(given, int64(len(given)))
		} else {
			add(given, 1)
		}
		return sizes
	}

	users, clicks := strings.Fields("A B C D E F"), rules.ClicksToLimit()+1
	grants := int64(1)
	if !choosesStock {
		grants = rules.SampleGrants()
	}
	hasRoomFor := func(claims int64) bool { return choosesStock || !rules.HasStock() || claims <= grants }
	if rules.HasStock() && grants < MostClaimants {
		add(users[:max(grants+1, 2)], grants)
	}
	if rules.HasLimit() && clicks <= MostClaimants && hasRoomFor(clicks) {
		add(slices.Repeat(users[:1], int(clicks)), clicks)
	}
	if rules.Unique && hasRoomFor(2) {
		add(users[:2], 2)
	}
	slices.SortStableFunc(sizes, func(a, b searchSize) int { return len(a.claimants) - len(b.claimants) })
	return sizes
}

// stockedFor gives each item enough for that many of the smallest claims.
func stockedFor(rules spec.Rules, grants int64) spec.Rules {
	rules.Stock, rules.Items = grants*rules.Units().Least, maps.Clone(rules.Items)
	for item := range rules.Items {
		rules.Items[item] = rules.Stock
	}
	return rules
}

// orderedRun is a run with users enough for the claimants, and to pass a small stock. Its grants are never cancelled.
func orderedRun(run spec.Run, claimants []string) *spec.Run {
	users := int64(len(slices.Compact(slices.Sorted(slices.Values(claimants)))))
	if rules := run.Rules(run.Jobs[0]); rules.Scenario != scenarios.PerUser && rules.SampleGrants() <= MostClaimants {
		users = max(users, rules.SampleGrants()+1)
	}
	run.Hunt, run.Rounds, run.Cancel = 0, spec.MostRounds, spec.Cancelling{}
	run.Concurrency, run.Claims, run.Clicks = len(claimants), users, 1
	service := *run.Service
	service.Cancel, run.Service = nil, &service
	return &run
}
