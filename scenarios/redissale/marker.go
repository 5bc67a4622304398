package redissale

import (
	"context"

	"seckill/scenarios"
)

// Marker is the key that shows whether another client deleted the sale's keys. No strategy uses it.
func Marker(sale scenarios.Sale) string { return Prefix(sale) + "seckill-marker" }

// Mark follows the set-up. It returns a function, to be called once, that removes the marker and reports
// whether keys of the sale have been deleted since. That is false if the server will not say.
func (s *Base) Mark(ctx context.Context) (lost func(context.Context) bool) {
	isMarked := s.rdb.Set(ctx, s.marker, 1, ttl).Err() == nil
	counterExpires := s.rdb.TTL(ctx, s.counter).Val() > 0
	return func(ctx context.Context) bool {
		markers, err := s.rdb.Del(ctx, s.marker).Result()
		if isMarked && err == nil && markers == 0 {
			return true
		}
		// A counter that INCR has made anew has no TTL.
		return counterExpires && s.rdb.TTL(ctx, s.counter).Val() < 0
	}
}
