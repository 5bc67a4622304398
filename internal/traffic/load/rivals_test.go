package load

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestRivalsFinishTogetherEvenIfOneIsMissing(t *testing.T) {
	for expected, want := range map[int]time.Duration{3: 2 * time.Millisecond, 4: gathering} {
		synctest.Test(t, func(t *testing.T) {
			all, began := newRivals(expected), time.Now()
			var claims sync.WaitGroup
			for i := range 3 {
				claims.Go(func() {
					time.Sleep(time.Duration(i) * time.Millisecond)
					var sentAfter time.Duration
					(&Rival{all: all}).Finish(func() { sentAfter = time.Since(began) })
					if sentAfter != want {
						t.Errorf("of %d, claim %d ended its request after %v, want %v", expected, i, sentAfter, want)
					}
				})
			}
			claims.Wait()

			wasSent := false
			(&Rival{all: all}).Finish(func() { wasSent = true })
			if !wasSent {
				t.Error("a late claim's request never ended")
			}
		})
	}
}
