package results

import (
	"testing"
	"testing/synctest"
	"time"

	"seckill/internal/sale"
	"seckill/internal/traffic/load"
	"seckill/report"
	"seckill/scenarios"
)

// hunted adds a sale of two coupons whose claims all overlap, and reports whether it broke.
func hunted(series *Series, outcomes ...scenarios.Outcome) bool {
	log := series.NewHuntedLog(series.sum.Facts)
	log.Started = time.Now()
	var claims []Sent
	for i, outcome := range outcomes {
		claim := scenarios.Claim{ID: int64(i), User: string(rune('a' + i))}
		claims = append(claims, Sent{Ended: load.Ended{Record: scenarios.Record{Claim: claim, End: 9, Outcome: outcome}}})
		log.Add(&claims[i].Ended, nil)
	}
	return series.AddHunted(log, claims)
}

func TestAnUnansweredClaimExcusesASaleOnlyWhileItCouldLand(t *testing.T) {
	for later, isBroken := range map[time.Duration]bool{time.Second: false, sale.QuietFor + time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			series := NewSeries(sale.Facts{Subject: report.Subject{Scenario: scenarios.Stock}, Settings: report.Settings{Stock: new(int64(2))}})
			hunted(series, scenarios.Granted, scenarios.Granted, scenarios.Unknown)
			time.Sleep(later)
			if got := hunted(series, scenarios.Granted, scenarios.SoldOut, scenarios.SoldOut); got != isBroken {
				t.Errorf("an undersell %v later broke the hunt: %t", later, got)
			}
		})
	}
}
