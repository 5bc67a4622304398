package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"seckill/internal/intercept/explore"
	"seckill/internal/spec"
	"seckill/internal/store/drivers"
	"seckill/internal/sys/textfile"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

const (
	// MostClaimants is how many claims a tiny sale can have.
	MostClaimants = 6
	mostExplained = 1000 // coupons
)

// Explain is a checked `seckill explain`.
type Explain struct {
	// Service is nil for a built-in strategy. Otherwise it takes the place of Run, Entry and Claimants.
	Service *ExplainedService

	Run        *spec.Run // of the one strategy
	ServerFlag string    // as in " --mongo=URL", or empty if none was typed

	Entry     catalogue.Entry
	Claimants []string

	MaxOrderings int64
	For          time.Duration  // how long it may search
	Order        []explore.Move // nil to search
	Faults       []scenarios.Fault
	Retries      int64
	Step         bool

	Output
}

// BindExplain declares the flags of `seckill explain`, and returns what checks them and its arguments.
func BindExplain(flags *pflag.FlagSet) (resolve func(urls ...string) (*Explain, error)) {
	e := &Explain{MaxOrderings: 400}
	flags.SortFlags = false
	flags.String("scenario", "", "the sale's `rules`: per-user, stock or combined (default: stock, if it has the strategy)")
	flags.String("strategy", "naive", "a `name` from 'seckill list'")
	flags.String("backend", "", "the `store`: redis, mongo, postgres or mysql (default: the first that has a URL, or else the strategy)")
	claimants := flags.String("claimants", "", "the user of each claim, a comma `list` of up to 6 such as A,A,B (default: the fewest that show the flaw)")
	flags.Var(new(stockValue), "stock", "`coupons` in the sale (default: the fewest that show the flaw)")
	flags.Var((*count)(&e.MaxOrderings), "max-orderings", "stop after this many, up to 1,000,000")
	flags.DurationVar(&e.For, huntFlag, 45*time.Second, "stop searching after this long, up to 24h")
	order := flags.String("order", "", "replay one ordering, a comma `list` of claim numbers such as 1,2,1,2 or 1:crash,2")
	placed := flags.StringSlice("fault", nil, "also try each ordering with one `fault` in it: crash or lost-reply; repeatable")
	flags.Var((*count)(&e.Retries), "retries", "resend an unknown claim this many times, up to 100")
	flags.BoolVar(&e.Step, "step", false, "choose from the keyboard which claim moves next")
	o := bind(flags, false, slices.Concat(explainableServers(), serviceRows())...)
	hideRareServiceRows(flags)
	printed := flags.String("format", string(Text), "`format` of stdout: text or json")
	flags.StringArrayVar(&e.Files, "out", nil, "also save the lesson to this .html or .json `file`; repeatable")

	return func(args ...string) (_ *Explain, err error) {
		if err := o.TakeURLs(args); err != nil {
			return nil, err
		}
		if flags.Changed("claimants") {
			e.Claimants = words(*claimants)
			if err := checkClaimants(e.Claimants); err != nil {
				return nil, err
			}
		}
		resolveSubject := e.resolveStrategy
		if o.has(config.row) || o.has(urls.row) {
			resolveSubject = e.resolveService
		}
		if err := resolveSubject(o); err != nil {
			return nil, err
		}

		if e.Format, err = Pick("format", *printed, Text, JSON); err != nil {
			return nil, err
		}
		if flags.Changed("order") {
			err = e.readOrder(*order)
		}
		if err == nil {
			err = e.readFaults(*placed)
		}
		return e, cmp.Or(err, within("retries", e.Retries, 0, mostRetries), within("stock", int64(stock.in(o).total), 0, mostExplained),
			within("max-orderings", e.MaxOrderings, 1, 1_000_000), withinTime(huntFlag, e.For, time.Millisecond, 24*time.Hour), e.checkFiles())
	}
}

func (e *Explain) resolveStrategy(o *Options) error {
	if i := slices.IndexFunc(serviceRows(), o.has); i >= 0 {
		return serviceRows()[i].bad("needs --url")
	}
	given, err := o.resolveServers()
	if err != nil {
		return err
	}
	flags, name := o.flags, givenOr(o.flags, "strategy", "naive")
	guess := guessEntry(givenOr(flags, "scenario", ""), givenOr(flags, "backend", ""), name, given)
	if e.Entry, err = pickEntry(givenOr(flags, "scenario", guess.Scenario), givenOr(flags, "backend", guess.Backend), name); err != nil {
		return err
	}
	if e.Claimants == nil {
		e.Claimants = e.Entry.Lesson.Claimants
	}

	coupons := int64(stock.in(o).total)
	switch {
	case !drivers.Of(e.Entry.Backend).Explainable:
		return fmt.Errorf("%s has no orderings to explain: one consumer decides its claims, one at a time; "+
			"see it with seckill run", e.Entry.Name)
	case !o.has(stock.row):
		coupons = e.Entry.Lesson.Stock
	case !e.Entry.Scenario.LimitsStock():
		return errNoStock
	case stock.in(o).items != nil:
		return stock.bad("by item needs --url; the built-in strategies sell one item")
	}

	e.Run = runOf(e.Entry, coupons, given)
	for _, used := range e.Entry.Uses() {
		if server := servers[used]; o.has(server.row) {
			e.ServerFlag += " " + server.words(flags.Lookup(server.name))[0]
		}
	}
	return nil
}

var errNoStock = errors.New("--stock does not go with --scenario=per-user, which has no limit on coupons")

func givenOr[Name ~string](flags *pflag.FlagSet, flag string, fallback Name) string {
	if flags.Changed(flag) {
		return flags.Lookup(flag).Value.String()
	}
	return string(fallback)
}

func words(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' || r == ' ' })
}

var claimantName = regexp.MustCompile(`^[\pL\pN_-]{1,8}$`)

func checkClaimants(names []string) error {
	if len(names) == 0 || len(names) > MostClaimants {
		return fmt.Errorf("--claimants has %d names; give 1 to %d, as in A,A,B", len(names), MostClaimants)
	}
	for _, name := range names {
		if !claimantName.MatchString(name) {
			return fmt.Errorf("--claimants has %q; a name is 1 to 8 letters, digits, - or _", name)
		}
		if i := slices.IndexFunc(names, func(other string) bool { return other != name && strings.EqualFold(other, name) }); i >= 0 {
			return fmt.Errorf("--claimants has both %s and %s; spell one user the same, and two differently", name, names[i])
		}
	}
	return nil
}

func (e *Explain) readOrder(list string) error {
	for _, item := range words(list) {
		move, ok := explore.ParseMove(item)
		if !ok || move.Claim > len(e.Claimants) {
			return fmt.Errorf("--order has %q; it lists claims by their number, from 1 to %d, as in 1,2,1,2 or 1:crash,2:lost-reply", item, len(e.Claimants))
		}
		e.Order = append(e.Order, move)
	}
	if len(e.Order) == 0 || len(e.Order) > explore.MostSteps {
		return fmt.Errorf("--order has %d steps; give 1 to %d", len(e.Order), explore.MostSteps)
	}
	return nil
}

// readFaults takes those that --order places too. A share, as `run` has, means nothing here.
func (e *Explain) readFaults(texts []string) (err error) {
	var names []string
	for _, text := range texts {
		name, _, _ := strings.Cut(text, ":")
		names = append(names, name)
	}
	for _, move := range e.Order {
		names = append(names, string(move.Fault))
	}
	e.Faults, err = pickAll("fault", names, explore.Faults...)
	if e.Service != nil && (e.Faults != nil || e.Retries > 0) {
		return cmp.Or(err, errors.New("explain places no faults in your own service; 'seckill run --proxy' does"))
	}
	hazards := slices.Clone(e.Faults)
	if e.Retries > 0 {
		if hazards = append(hazards, scenarios.Retries); e.Faults == nil {
			err = cmp.Or(err, errors.New("--retries needs --fault, without which no claim is unknown"))
		}
	}
	e.Entry = e.Entry.Under(hazards)
	return err
}

func (e *Explain) checkFiles() error {
	for _, path := range e.Files {
		err := errors.New(strconv.Quote(path) + " must end in .html or .json")
		if extension := strings.ToLower(filepath.Ext(path)); extension == ".html" || extension == ".json" {
			err = textfile.Writable(path)
		}
		if err != nil {
			return fmt.Errorf("--out: %w", err)
		}
	}
	return nil
}

// Burst is the run that shows a race inside one command. With few claims at a
// time, or a single sale, it may be missed.
func (e *Explain) Burst() *Suite {
	r := runOf(e.Entry, 100, e.Run.Servers)
	r.Concurrency, r.Claims, r.Clicks, r.Timeout, r.Rounds = 256, 512, 8, explore.OrderingLimit, 5
	return &Suite{
		Suite: spec.Suite{Runs: []*spec.Run{r}},
		Command: fmt.Sprintf("seckill run --scenario=%s --strategy=%s --backend=%s --c=%d --n=%d --clicks=%d --rounds=%d",
			e.Entry.Scenario, e.Entry.Name, e.Entry.Backend, r.Concurrency, r.Claims, r.Clicks, r.Rounds),
	}
}
