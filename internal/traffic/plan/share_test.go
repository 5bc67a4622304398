package plan

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"seckill/internal/spec"
)

func TestSharesAddUpToThePlan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		p := Plan{Seed: 1, Claims: 1 + random.Int64N(200), Clicks: 1 + random.Int64N(24)}
		p.Schedule = &spec.Schedule{Stages: []spec.Stage{{Length: time.Second, From: 1, To: 9}}, Poisson: true}
		workers, want, got, sender := 1+random.Int64N(9), map[int64]arrival{}, map[int64]arrival{}, map[int64]int64{}
		for _, a := range arrivalsOf(p) {
			want[a.ID] = a
		}
		var counted, clients int64
		for worker := range workers {
			p.Share = Share{Worker: worker, Workers: workers}
			for _, a := range arrivalsOf(p) {
				got[a.ID], sender[a.ID] = a, worker
			}
			if counted, clients = counted+p.Count(), clients+p.Share.Of(100); int64(len(got)) != counted {
				t.Fatalf("%+v: %d claims so far, and %d counted", p, len(got), counted)
			}
		}
		if !reflect.DeepEqual(got, want) || clients != 100 {
			t.Fatalf("%+v: %d clients and %v, want %v", p, clients, got, want)
		}
		for id := range p.Claims {
			if click := id % p.Clicks; click > 0 && workers > 1 && (sender[id] == sender[id-1]) != (click%2 == 1) {
				t.Fatalf("%+v: click %d is not in an adjacent pair: %v", p, click, sender)
			}
		}
	}
}
