package proxy

import (
	"crypto/sha1"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// redisHousekeeping always passes. It has every command that can carry one of the server's own passwords.
	redisHousekeeping = wordSet(`AUTH HELLO ACL CONFIG MIGRATE SENTINEL PING ECHO QUIT RESET SELECT CLIENT INFO COMMAND
		SCRIPT FUNCTION CLUSTER READONLY READWRITE ASKING`)
	redisSubscriptions = wordSet("SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE")
	redisStreams       = wordSet("MONITOR SYNC PSYNC")
	redisScripts       = wordSet("EVAL EVAL_RO EVALSHA EVALSHA_RO")
)

// redisGroup is commands that are alike.
type redisGroup struct {
	kind Kind
	// keys is how many of the first arguments are keys, or one of the two constants.
	keys int
	// named is true if the arguments after the key name parts of it, as a hash's fields do.
	named bool
	names map[string]bool
}

const (
	allKeys     = respKept
	unknownKeys = -1
)

var redisGroups = []redisGroup{
	{kind: Begin, names: wordSet("MULTI UNWATCH")},
	{kind: End, names: wordSet("EXEC DISCARD")},
	{kind: Read, names: wordSet("TIME")},
	{kind: Read, keys: unknownKeys, names: wordSet("KEYS SCAN DBSIZE RANDOMKEY XREAD EVAL_RO EVALSHA_RO FCALL_RO")},
	{kind: Read, keys: allKeys, names: wordSet("MGET EXISTS WATCH SINTER SUNION SDIFF PFCOUNT")},
	{kind: Read, keys: 1, named: true, names: wordSet("HGET HMGET HGETALL HEXISTS HLEN HKEYS HVALS HSCAN")},
	{kind: Read, keys: 1, names: wordSet(`GET STRLEN GETRANGE GETBIT BITCOUNT TTL PTTL TYPE LLEN LRANGE LINDEX LPOS
		SCARD SISMEMBER SMISMEMBER SMEMBERS SRANDMEMBER SSCAN XLEN XRANGE XREVRANGE
		ZCARD ZCOUNT ZSCORE ZMSCORE ZRANK ZREVRANK ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE ZSCAN`)},
	{kind: Write, keys: allKeys, names: wordSet("DEL UNLINK")},
	{kind: Write, keys: 2, names: wordSet("RENAME RENAMENX SMOVE LMOVE RPOPLPUSH BLMOVE BRPOPLPUSH")},
	{kind: Write, keys: 1, named: true, names: wordSet("HSET HSETNX HMSET HDEL HINCRBY HINCRBYFLOAT")},
	{kind: Write, keys: 1, names: wordSet(`SET SETNX SETEX PSETEX GETSET GETDEL GETEX APPEND SETRANGE SETBIT
		INCR INCRBY INCRBYFLOAT DECR DECRBY EXPIRE PEXPIRE EXPIREAT PEXPIREAT PERSIST
		LPUSH RPUSH LPOP RPOP LREM LSET LTRIM SADD SREM SPOP PFADD XADD XACK XDEL XTRIM PUBLISH
		ZADD ZREM ZINCRBY ZPOPMIN ZPOPMAX ZREMRANGEBYSCORE ZREMRANGEBYRANK`)},
}

// redisCommand describes a command. Its tables are its keys with their ids masked, as in "user:?".
func redisCommand(name string, arguments []string) *Command {
	group := redisGroup{kind: Write, keys: unknownKeys}
	if i := slices.IndexFunc(redisGroups, func(g redisGroup) bool { return g.names[name] }); i >= 0 {
		group = redisGroups[i]
	}
	text, shape := []string{name}, []string{name}
	if redisScripts[name] && len(arguments) > 0 {
		text, shape = redisScript(name, arguments[0])
		arguments = arguments[1:]
	}

	keys := []string{}
	secret := false // once an argument names a password, those after it are hidden
	for i, argument := range arguments {
		shown, masked := redisWord(argument), maskIDs(argument)
		switch {
		case i < group.keys:
			keys = append(keys, masked)
		case secret:
			shown, masked = hidden, "?"
		case group.keys != unknownKeys && !group.named:
			masked = "?"
		}
		text, shape = append(text, shown), append(shape, masked)
		secret = secret || namesSecret(argument)
	}

	command := &Command{
		Kind:  group.kind,
		Text:  oneLine(strings.Join(text, " "), commandLength),
		Shape: strings.Join(slices.Compact(shape), " "),
	}
	if group.keys != unknownKeys {
		command.Mentions = sortedSet(keys)
	}
	if group.kind == Write {
		command.Changes = command.Mentions
	}
	return command
}

// redisScript gives a script one shape, whether it is sent whole or by its hash: a client does both.
func redisScript(name, script string) (text, shape []string) {
	const shownLength, hashLength = 40, 8

	if strings.HasPrefix(name, "EVALSHA") {
		hash := strings.ToLower(script)
		return []string{name, oneLine(hash, hashLength)}, []string{"EVAL", hash}
	}
	shown := hidden
	if !namesSecret(script) {
		shown = `"` + oneLine(script, shownLength) + `"`
	}
	return []string{name, shown}, []string{"EVAL", fmt.Sprintf("%x", sha1.Sum([]byte(script)))}
}

// redisWord writes an argument or a value, in quotes if it would not read as one word.
func redisWord(word string) string {
	shown := showValue(word)
	if shown == "" || strings.Contains(shown, " ") {
		return strconv.Quote(shown)
	}
	return shown
}

// idPattern matches a UUID, a number, and any other run of letters and digits that has a digit.
var idPattern = regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}` +
	`|^-?\d+\.?\d*$` +
	`|[[:alnum:]]*\d[[:alnum:]]*`)

func maskIDs(word string) string {
	if showValue(word) == hidden || strings.Contains(word, "://") || len(word) > keyLength {
		return "?"
	}
	return idPattern.ReplaceAllString(word, "?")
}
