//nolint:thelper // the functions that sideBySide runs are subtests
package race_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"seckill/internal/testenv"
	"seckill/internal/testenv/raced"
	"seckill/report"
	"seckill/scenarios"
)

// sideBySide runs all its subtests at once, whatever -parallel is, since they mostly wait.
type sideBySide struct {
	*testing.T
	sync.WaitGroup
}

func (s *sideBySide) run(name string, test func(*testing.T)) { s.Go(func() { s.Run(name, test) }) }

func race(t *testing.T, config string, args ...string) *report.Report {
	t.Helper()
	r, err := raced.Race(t.Context(), append(args, "--config", config)...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func text(t *testing.T, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := report.Text(&out, r, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// expect requires the one pair of a report to have a status, and the text to have some phrases.
func expect(t *testing.T, r *report.Report, status scenarios.Status, phrases ...string) {
	t.Helper()
	shown := strings.Join(strings.Fields(text(t, r)), " ")
	lacks := func(phrase string) bool { return !strings.Contains(shown, phrase) }
	if len(r.Pairs) != 1 || r.Pairs[0].Status != status || slices.ContainsFunc(phrases, lacks) {
		t.Errorf("want %s, with %q; got\n%s", status, phrases, text(t, r))
	}
}

// Each pair and each kind of service is here once. BenchmarkRaces has them all against each other.
func TestCorrectServicesHoldAndTheirTwinsAreCaught(t *testing.T) {
	t.Parallel()
	all := &sideBySide{T: t}
	defer all.Wait()
	for _, service := range []raced.Service{
		{Kind: raced.TryLock, Pair: raced.PayAndCancel},
		{Kind: raced.LateLedger, Pair: raced.WebhookTwice},
		{Kind: raced.StaleEcho, Pair: raced.EditAndPay},
		{Kind: raced.Coded, Pair: raced.Transfers},
		{Kind: raced.Serializable, Pair: raced.Bookings},
		{Kind: raced.Mutex, Pair: raced.PayAndTimer},
		{Kind: raced.Mutex, Pair: raced.PayAndCommand},
		{Kind: raced.Shared, Pair: raced.WebhookTwice},
		{Kind: raced.LateSecondRow, Pair: raced.WebhookTwice},
	} {
		length := "--for=1s"
		if service.Pair.IsSlow() {
			length = "--for=8s"
		}
		twin := service
		twin.Racy = true
		all.run(service.String(), func(t *testing.T) {
			var postgres string
			if service.Kind == raced.Serializable {
				postgres = testenv.Postgres(t).URL
			}
			both := &sideBySide{T: t}
			defer both.Wait()
			both.run("correct", func(t *testing.T) {
				expect(t, race(t, service.Open(t, postgres), length), scenarios.Held, "would have shown (95%)")
			})
			both.run("racy", func(t *testing.T) {
				expect(t, race(t, twin.Open(t, postgres), length), scenarios.Broken, "crossed, in try", "together", "--pairs=")
			})
		})
	}
}
