package bench

import (
	"flag"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"seckill/internal/testenv"
	"seckill/internal/testenv/raced"
	"seckill/report"
	"seckill/scenarios"
)

var raceRounds = flag.Int("race-rounds", 20, "how often BenchmarkRaces races each service")

// raceTable is each kind of service with each pair, and the kinds that hide their flaw, all with their racy twins.
func raceTable() (services []raced.Service) {
	for _, racy := range []bool{false, true} {
		for _, kind := range raced.Kinds {
			for _, pair := range raced.Pairs {
				services = append(services, raced.Service{Kind: kind, Pair: pair, Racy: racy})
			}
		}
		for _, kind := range []raced.Kind{raced.Shared, raced.LateSecondRow} {
			services = append(services, raced.Service{Kind: kind, Pair: raced.WebhookTwice, Racy: racy})
		}
	}
	return services
}

func raceOnce(b *testing.B, config string, service raced.Service) (report.Pair, error) {
	b.Helper()
	args := []string{"--config", config}
	if !service.Pair.IsSlow() {
		args = append(args, "--for=2s")
	}
	r, err := raced.Race(b.Context(), args...)
	if err != nil {
		return report.Pair{}, err
	}
	return r.Pairs[0], nil
}

// BenchmarkRaces accuses no correct service, catches every racy one, and is quick about a pair of requests.
func BenchmarkRaces(b *testing.B) {
	postgres := testenv.Postgres(b).URL
	var mu sync.Mutex
	var seen, confirmed []float64
	statuses := map[bool]map[scenarios.Status]int{false: {}, true: {}}

	note := func(service raced.Service, pair report.Pair) {
		mu.Lock()
		defer mu.Unlock()
		statuses[service.Racy][pair.Status]++
		switch isBroken := pair.Status == scenarios.Broken; {
		case isBroken != service.Racy:
			b.Errorf("%v: %s %s; %+v", service, pair.Status, pair.Reason, pair.Witness)
		case pair.Status == scenarios.Inconclusive:
			b.Logf("%v: %s", service, pair.Reason)
		case isBroken && !service.Pair.IsSlow() && pair.SettleMS == 0:
			seen, confirmed = append(seen, *pair.FirstSeen), append(confirmed, pair.Seconds)
		}
	}

	var all errgroup.Group
	all.SetLimit(44) // they mostly wait
	for _, service := range raceTable() {
		config := service.Open(b, postgres)
		all.Go(func() error {
			for range *raceRounds {
				pair, err := raceOnce(b, config, service)
				if err != nil {
					return err
				}
				note(service, pair)
			}
			return nil
		})
	}
	if err := all.Wait(); err != nil || len(seen) == 0 {
		b.Fatal("no race was timed: ", err)
	}

	slices.Sort(seen)
	slices.Sort(confirmed)
	middle, last := len(seen)/2, len(seen)-1
	b.Logf("correct: %v; racy: %v", statuses[false], statuses[true])
	b.Logf("first seen after %.1f s (at most %.1f), confirmed after %.1f s (at most %.1f)", seen[middle], seen[last], confirmed[middle], confirmed[last])
	if seen[middle] > 5 || confirmed[middle] > 12 {
		b.Error("the targets are 5 s and 12 s")
	}
}
