package lua

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"seckill/internal/store"
	"seckill/internal/target"
	"seckill/scenarios"
)

var userID = regexp.MustCompile(`^\d+$`)

// plannedUser is narrower, so that a list of counts does not pass for one of holders.
var plannedUser = regexp.MustCompile(`^\d{6,}$`)

// Audit also gives the sale's keys a TTL, in case they are kept.
func (s *script) Audit(ctx context.Context) (scenarios.Audit, error) {
	if err := s.eachKey(ctx, "redis.call('EXPIRE', key, "+ttl+")"); err != nil {
		return scenarios.Audit{}, err
	}
	switch {
	case s.Commands.Audit != "":
		return s.runAudit(ctx)
	case s.HasOwnLayout():
		return scenarios.Audit{}, fmt.Errorf("%w; give --audit", target.ErrNoAudit)
	}
	return s.readKeys(ctx)
}

func (s *script) runAudit(ctx context.Context) (scenarios.Audit, error) {
	audit, err := s.command(s.Commands.Audit).Audit(ctx, s.sale, s.reader)
	if err == nil && len(audit.Holders) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(audit.Holders)), userID.MatchString) {
		err = target.ErrStrangers
	}
	return audit, err
}

// readKeys reads whichever of the two keys the script has used.
func (s *script) readKeys(ctx context.Context) (audit scenarios.Audit, err error) {
	left, err := s.readStock(ctx)
	if err != nil {
		return audit, fmt.Errorf("reading KEYS[1]: %w", err)
	}
	holders, repeats, err := s.readHolders(ctx)
	if err != nil {
		return audit, fmt.Errorf("reading KEYS[2]: %w", err)
	}

	if len(holders) > 0 && !slices.ContainsFunc(holders, userID.MatchString) {
		s.misuse = "KEYS[2] holds no user ids"
		return audit, errors.New(s.misuse + "; store ARGV[1] there as it is, and other records under the prefix ARGV[4]")
	}
	if left > s.rules.Stock && s.rules.HasStock() {
		s.misuse = "it raises KEYS[1]"
	}
	// A set cannot show a user's second coupon, which the stock scenario or a higher limit allows.
	if len(holders) > 0 && (repeats || s.rules.HasLimit() && s.rules.Allowance() == 1) {
		audit.Holders = map[string]int64{}
		for _, user := range holders {
			audit.Holders[user]++
		}
		audit.Issued = int64(len(holders))
	}
	switch taken := s.rules.Stock - left; {
	case taken != 0 && s.rules.HasStock():
		// Refused claims may take it below zero. Only holders show that those were coupons.
		audit.Issued, audit.Counter = min(taken, max(s.rules.Stock, audit.Issued)), &taken
	case audit.Holders == nil:
		err = fmt.Errorf("%w: the script left no count in KEYS[1] and no holders in KEYS[2]; give --audit", target.ErrNoAudit)
	}
	return audit, err
}

func (s *script) readStock(ctx context.Context) (int64, error) {
	left, err := s.redis.Do(ctx, "get", s.stock)
	if err != nil || left.Kind == store.Nil { // a script may delete it at zero
		return 0, err
	}
	return strconv.ParseInt(left.Text, 10, 64)
}

// readHolders also reports whether the key's type can hold a user twice.
func (s *script) readHolders(ctx context.Context) (users []string, repeats bool, err error) {
	kind, err := s.redis.Do(ctx, "type", s.holders)
	var members store.Reply
	switch kind.Text {
	case "set":
		members, err = s.redis.Do(ctx, "smembers", s.holders)
	case "hash":
		members, err = s.redis.Do(ctx, "hkeys", s.holders)
	case "zset":
		members, err = s.redis.Do(ctx, "zrange", s.holders, "0", "-1")
	case "list":
		members, err = s.redis.Do(ctx, "lrange", s.holders, "0", "-1")
	case "string", "stream":
		s.misuse = "it keeps a " + kind.Text + " in KEYS[2]"
	}
	return members.Texts(), kind.Text == "list", err
}

// Remove deletes every key under the sale's prefix.
func (s *script) Remove(ctx context.Context) error { return s.eachKey(ctx, "redis.call('DEL', key)") }

// eachKey runs a line of Lua for every key under the sale's prefix, a page of them at a time.
func (s *script) eachKey(ctx context.Context, line string) error {
	onPage := s.redis.Script("for _, key in ipairs(KEYS) do " + line + " end return 1")
	for cursor := "0"; ; {
		page, err := s.redis.Do(ctx, "scan", cursor, "match", s.prefix+"*", "count", "1000")
		if err != nil {
			return err
		}
		if keys := page.Items[1].Texts(); len(keys) > 0 {
			_, err = onPage(ctx, keys)
		}
		cursor = page.Items[0].Text
		if err != nil || cursor == "0" {
			return err
		}
	}
}
