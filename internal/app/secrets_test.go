package app_test

import (
	"context"
	"strings"
	"testing"

	"seckill/internal/lesson"
)

func TestTokensThatOnlyRedisHoldsAreNotExplained(t *testing.T) {
	t.Parallel()
	const token, key = "550e8400-e29b-41d4-a716-446655440000", "Zx8Kq2mN4pL7vB1cD9"
	s := openRedisShop(t, func(ctx context.Context, s *redisShop, user string) int {
		s.Do(ctx, "set", "session:last", token, "get")
		s.Do(ctx, "set", "partner", key, "get")
		return checkThenTake(ctx, s, user)
	})

	var all strings.Builder
	check(t, lesson.JSON(&all, learn(t, explanation(t, "--scenario=stock", s.flags()...))))
	shown := all.String()
	if !strings.Contains(shown, "session:last ***") || !strings.Contains(shown, `"***"`) || strings.Contains(shown, token[:8]) || strings.Contains(shown, key[:8]) {
		t.Error(shown)
	}
}
