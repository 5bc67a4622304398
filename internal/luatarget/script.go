// Package luatarget runs a user's own Lua script as a strategy on Redis.
package luatarget

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"seckill/internal/backend"
	"seckill/internal/load"
	"seckill/internal/reply"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
	"seckill/scenarios/redissale"
)

// Entry returns the script as a strategy that is expected to be safe.
func Entry(scenario scenarios.Scenario, name, source string, rules *reply.Rules) catalogue.Entry {
	script := redis.NewScript(source)
	return catalogue.Entry{
		Scenario: scenario, Backend: scenarios.Redis, Name: name, Expect: scenarios.Safe,
		Join: func(stores catalogue.Stores, sale scenarios.Sale) scenarios.Strategy {
			prefix := redissale.Prefix(sale)
			return &strategy{
				script: script, rules: rules, rdb: stores.Redis, sale: sale,
				prefix: prefix, stock: prefix + "stock", holders: prefix + "holders",
			}
		},
	}
}

type strategy struct {
	script *redis.Script
	rules  *reply.Rules
	rdb    redis.UniversalClient
	sale   scenarios.Sale

	prefix, stock, holders string
}

// Setup loads the script, tries it once, and then makes the sale afresh.
func (s *strategy) Setup(ctx context.Context) error {
	if err := s.script.Load(ctx, s.rdb).Err(); err != nil {
		if redis.HasErrorPrefix(err, "Error compiling") {
			return backend.BadInput{Err: fmt.Errorf("--lua: %w", err)}
		}
		return err
	}
	if err := s.reset(ctx); err != nil {
		return err
	}
	if err := s.checkCodes(ctx); err != nil {
		return err
	}
	return s.reset(ctx)
}

func (s *strategy) reset(ctx context.Context) error {
	if err := s.Remove(ctx); err != nil {
		return err
	}
	return s.rdb.Set(ctx, s.stock, s.sale.Stock, scenarios.SaleTTL).Err()
}

// checkCodes catches a script that returns 0 for success, as many do. Read by
// the default codes, it would be accused of everything.
func (s *strategy) checkCodes(ctx context.Context) error {
	text, err := replyText(s.run(ctx, scenarios.Claim{User: "1"}))
	if err != nil {
		return fmt.Errorf("the script gave no reply to a first claim: %w", err)
	}
	code, err := strconv.Atoi(text)
	outcome, given := s.rules.Outcome(reply.Reply{Body: []byte(text)})
	if err == nil && !given && s.sale.Stock > 0 && (outcome == scenarios.SoldOut || outcome == scenarios.AlreadyClaimed) {
		return backend.BadInput{Err: fmt.Errorf("--lua: the script returned %d to the first claim of a fresh sale, and by default that means %s; "+
			"name its codes, as in --granted=0 --sold-out=1 --already-claimed=2", code, outcome)}
	}
	return nil
}

func (s *strategy) run(ctx context.Context, c scenarios.Claim) *redis.Cmd {
	return s.script.Run(ctx, s.rdb, []string{s.stock, s.holders}, c.User, c.ID, s.sale.Stock, s.prefix)
}

// Claim runs the script.
func (s *strategy) Claim(ctx context.Context, c scenarios.Claim) (scenarios.Outcome, error) {
	answer, err := s.Answer(ctx, c)
	return answer.Outcome, err
}

// Answer is Claim with the script's reply. Redis does not undo a script that
// ends in an error, so that is unknown unless a condition names it.
func (s *strategy) Answer(ctx context.Context, c scenarios.Claim) (load.Answer, error) {
	cmd := s.run(ctx, c)
	text, err := replyText(cmd)
	if err != nil {
		return load.Answer{}, err
	}
	outcome, given := s.rules.Outcome(reply.Reply{Body: []byte(text)})
	if err := cmd.Err(); err != nil && !errors.Is(err, redis.Nil) && !given {
		return load.Answer{}, err
	}
	return load.Answer{Outcome: outcome, Reply: load.Excerpt(0, text)}, nil
}

// replyText spells a table as JSON, so that conditions can look into it.
func replyText(cmd *redis.Cmd) (string, error) {
	value, err := cmd.Result()
	if errors.Is(err, redis.Nil) {
		return "nil", nil
	}
	if said, ok := errors.AsType[redis.Error](err); ok {
		return strings.TrimPrefix(said.Error(), "ERR "), nil
	}
	if text, ok := value.(string); ok || err != nil {
		return text, err
	}
	text, err := json.Marshal(value)
	return string(text), err
}
