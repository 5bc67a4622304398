package seam

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// RedisHook needs dedicated connections: a shared pipeline loses its callers' contexts.
type RedisHook struct{}

// DialHook leaves dialling alone.
func (RedisHook) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessHook holds one command.
func (RedisHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		gate := gateOf(ctx)
		if gate == nil {
			return next(ctx, cmd)
		}
		gate.Before()
		err := next(With(ctx, nil), cmd) // a new connection's greeting is not the claim's
		gate.After(redisCommand(cmd), redisReply(cmd, err))
		return err
	}
}

// ProcessPipelineHook holds a MULTI/EXEC as one step, which is how Redis runs it.
func (RedisHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		gate := gateOf(ctx)
		if gate == nil {
			return next(ctx, cmds)
		}
		gate.Before()
		err := next(With(ctx, nil), cmds)
		var commands, replies []string
		for _, cmd := range cmds {
			commands = append(commands, redisCommand(cmd))
			if cmd.Name() != "multi" && cmd.Name() != "exec" {
				replies = append(replies, redisReply(cmd, cmd.Err()))
			}
		}
		if errors.Is(err, redis.TxFailedErr) {
			replies = []string{"(nil)"}
		}
		gate.After(strings.Join(commands, "; "), strings.Join(replies, "; "))
		return err
	}
}

func redisCommand(cmd redis.Cmder) string {
	var words []string
	for i, arg := range cmd.Args() {
		switch word := fmt.Sprint(arg); {
		case i == 0 || word == "ex" || word == "nx":
			words = append(words, strings.ToUpper(word))
		case i == 1 && cmd.Name() == "evalsha":
			words = append(words, fmt.Sprintf("%.6s…", word))
		default:
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// redisReply spells a reply as redis-cli does.
func redisReply(cmd redis.Cmder, err error) string {
	if errors.Is(err, redis.Nil) {
		return "(nil)"
	} else if err != nil {
		return "(error) " + err.Error()
	}
	switch cmd := cmd.(type) {
	case *redis.StatusCmd:
		return cmd.Val()
	case *redis.StringCmd:
		return strconv.Quote(cmd.Val())
	case *redis.IntCmd:
		return strconv.FormatInt(cmd.Val(), 10)
	case *redis.BoolCmd: // of SET NX
		return map[bool]string{true: "OK", false: "(nil)"}[cmd.Val()]
	case *redis.Cmd:
		return fmt.Sprintf("%#v", cmd.Val())
	}
	return cmd.String()
}
