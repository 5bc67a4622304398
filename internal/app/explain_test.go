package app_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/lesson"
	"seckill/internal/sys/console"
	"seckill/internal/testenv"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

func explanation(t *testing.T, args string, whole ...string) *cli.Explain {
	t.Helper()
	flags := pflag.NewFlagSet("explain", pflag.ContinueOnError)
	resolve := cli.BindExplain(flags)
	check(t, flags.Set("for", "5m")) // on a busy machine, the usual time could change a count
	check(t, flags.Parse(append(strings.Fields(strings.TrimPrefix(args, "seckill explain")), whole...)))
	cfg, err := resolve()
	check(t, err)
	return cfg
}

func learn(t *testing.T, cfg *cli.Explain) *lesson.Lesson {
	t.Helper()
	l, err := app.Explain(t.Context(), cfg, nil, console.Console{Out: io.Discard})
	check(t, err)
	return l
}

func TestEveryStrategyIsExplained(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	testExplaining(t, usualStrategies(), " --redis="+redis.URL+" --mongo="+sharedMongo(t).URL)
	if left := redisClient(t, redis).Keys(t.Context(), "*").Val(); len(left) > 0 {
		t.Errorf("keys left: %v", left)
	}
}

func testExplaining(t *testing.T, entries []catalogue.Entry, urls string) {
	t.Helper()
	for _, e := range entries {
		if e.Backend == scenarios.Kafka {
			continue
		}
		t.Run(fmt.Sprint(e.Backend, "/", e.Scenario, "/", e.Name), func(t *testing.T) {
			args := e.Explain() + urls + " --max-orderings=100"
			if isSQL(e) { // each of its orderings takes several commits
				args += " --max-orderings=40"
			}
			takesThree := e.Expect == scenarios.Safe && (!isSQL(e) || e.Name != "serializable") // each deadlock takes a while
			if takesThree {
				args += " --claimants=A,A,B"
			}
			if takesThree && e.Scenario.LimitsStock() {
				args += " --stock=2"
			}
			l := learn(t, explanation(t, args))
			if reachable := e.Expect == scenarios.Racy && !e.Lesson.Inside; reachable != (l.Broken > 0) || e.Lesson.Inside != (l.Burst != nil) {
				t.Fatalf("%s; burst %v", l.Headline, l.Burst)
			}
			if !strings.Contains(l.Source, ") Claim(ctx") || e.Name == "compensate" && l.Rules[scenarios.Undersells] != l.Broken {
				t.Errorf("%s\n%s", l.Headline, l.Source)
			}
			if e.Lesson.Inside {
				if moral := fmt.Sprint(l.Notes); !strings.Contains(moral, "racy all the same") || l.Burst.Status != scenarios.Broken {
					t.Errorf("%s; burst %v", moral, l.Burst)
				}
				return
			}
			if isSQL(e) && e.Expect == scenarios.Safe { // the server chooses who wakes, and who loses a deadlock
				return
			}
			replayed := learn(t, explanation(t, l.Command+urls))
			var first, again strings.Builder
			replayed.Shown.Title = l.Shown.Title
			check(t, lesson.JSON(&first, &lesson.Lesson{Shown: l.Shown}))
			check(t, lesson.JSON(&again, &lesson.Lesson{Shown: replayed.Shown}))
			if first.String() != again.String() {
				t.Errorf("%s\nwas replayed as\n%s", &first, &again)
			}
		})
	}
}

func TestFaultsArePlacedInTheOrderings(t *testing.T) {
	t.Parallel()
	urls := " --redis=" + testenv.Redis(t).URL + " --mongo=" + sharedMongo(t).URL
	for args, breaks := range map[string]bool{
		"--scenario=stock --strategy=atomic --fault=lost-reply":                                       false,
		"--scenario=stock --strategy=atomic --fault=lost-reply --retries=1":                           true,
		"--scenario=stock --strategy=atomic --fault=lost-reply --retries=1 --backend=mongo":           true,
		"--scenario=stock --strategy=idempotent --fault=lost-reply --fault=crash --retries=1":         false,
		"--scenario=stock --strategy=idempotent --fault=lost-reply --retries=1 --backend=mongo":       false,
		"--scenario=stock --strategy=watch --fault=crash --fault=lost-reply":                          false,
		"--scenario=stock --strategy=lock --fault=crash --max-orderings=60":                           false,
		"--scenario=stock --strategy=transaction --fault=crash --fault=lost-reply --max-orderings=60": false,
		"--scenario=combined --strategy=gate-then-issue --fault=crash":                                true,
		"--scenario=combined --strategy=write-behind --fault=crash":                                   false,
	} {
		l := learn(t, explanation(t, args+urls))
		if breaks != (l.Broken > 0) || breaks && l.Rules[scenarios.PhantomGrants] == 0 {
			t.Errorf("%s: %s", args, l.Headline)
		}
		if again := learn(t, explanation(t, l.Command+urls)); breaks != (again.Broken > 0) {
			t.Errorf("%s: %s", l.Command, again.Headline)
		}
	}
}

// With stock for all, claims of n commands each interleave in a known number of ways.
func TestEveryOrderingIsTriedOnce(t *testing.T) {
	t.Parallel()
	url := " --redis=" + testenv.Redis(t).URL
	for args, want := range map[string]string{
		"--strategy=naive --claimants=A,B --stock=1":                         "6 4 true",
		"--strategy=atomic --claimants=A,B --stock=1":                        "2 0 true",
		"--strategy=check-then-incr --claimants=A,B,C --stock=3":             "90 0 true", // 6! / 2!^3
		"--strategy=compensate --claimants=A,B --stock=2":                    "70 0 true", // 8! / 4!^2
		"--strategy=compensate --claimants=A,B --stock=2 --max-orderings=70": "70 0 true",
		"--strategy=compensate --claimants=A,B --stock=2 --max-orderings=69": "69 0 false",
		"--strategy=naive --claimants=A,B,C --stock=1 --max-orderings=6":     "6 0 false", // those with no needless switch
		"--strategy=naive --claimants=A,B,C --stock=1 --max-orderings=7":     "7 1 false",
	} {
		if l := learn(t, explanation(t, args+url)); fmt.Sprint(l.Orderings, l.Broken, l.Exhaustive) != want {
			t.Errorf("%s: %s, want %s", args, l.Headline, want)
		}
	}
}

func TestExplainRunsTheStrategysOwnCode(t *testing.T) {
	t.Parallel()
	cfg := explanation(t, "--strategy=atomic --redis="+testenv.Redis(t).URL)
	racy, _ := catalogue.Find(scenarios.Stock, scenarios.Redis, "check-then-incr")
	cfg.Entry.Join = racy.Join
	if l := learn(t, cfg); l.Broken != 4 || !strings.Contains(fmt.Sprint(l.Notes), "meant to be safe") {
		t.Errorf("%s %v", l.Headline, l.Notes)
	}
}

func TestLessonStepsInChromium(t *testing.T) {
	t.Parallel()
	var page strings.Builder
	check(t, lesson.HTML(&page, learn(t, explanation(t, "--redis="+testenv.Redis(t).URL))))
	const probe = `all => {
		const seen = selector => all(selector).filter(e => e.checkVisibility()).length;
		const after = move => (move(), [seen(".step"), seen(".wrong"), seen("#conclusion")].join(""));
		const click = id => () => document.getElementById(id).click();
		const right = () => dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
		return [() => {}, click("next"), right, click("all"), right, click("back")].map(after).concat(all("[src], [href]").length);
	}`
	if got, want := testenv.Browse(t, page.String(), "1200,900", probe), `["000","100","200","411","411","300",0]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
