package sql

import (
	"context"

	"seckill/internal/store"
	"seckill/scenarios"
)

// watch returns nil for a throwaway server, which nobody else uses.
func (s *sqlStore) watch(sale scenarios.Sale) func(context.Context) store.LossCheck {
	if s.Info.Throwaway {
		return nil
	}
	return func(ctx context.Context) store.LossCheck {
		lost := s.join(s.admin.DB, sale).Mark(ctx)
		return func(ctx context.Context) string {
			if lost(ctx) {
				return "a " + s.Title + " table of the sale was dropped or emptied during it; run again when nothing else touches them"
			}
			return ""
		}
	}
}
