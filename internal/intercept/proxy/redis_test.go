package proxy

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"seckill/internal/testenv"
)

func TestRedis(t *testing.T) {
	server := testenv.Redis(t, "--requirepass", "hunter2")
	url := "redis://:hunter2@" + server.Addr
	through := func(t *testing.T, options goredis.Options) (*rig, *goredis.Client) {
		t.Helper()
		r := newRig(t, url)
		options.Addr, options.Password, options.MaxRetries, options.ReadTimeout = r.address, "hunter2", -1, waitLimit
		client := goredis.NewClient(&options)
		t.Cleanup(func() { _ = client.Close() })
		return r, client
	}

	for _, version := range []int{2, 3} {
		t.Run(fmt.Sprint("RESP", version), func(t *testing.T) {
			ctx := t.Context()
			r, client := through(t, goredis.Options{Protocol: version})
			must(t, client.FlushAll(ctx).Err())
			r.take()

			_, err := client.Pipelined(ctx, func(pipe goredis.Pipeliner) error {
				pipe.Set(ctx, "stock", 2, 0)
				pipe.Ping(ctx)
				pipe.HSet(ctx, "user:1", "name", "Ann Lee", "password", "hunter2")
				pipe.HGetAll(ctx, "user:1")
				pipe.HGet(ctx, "user:1", "password")
				pipe.MGet(ctx, "stock", "none")
				return nil
			})
			must(t, err)
			_, err = client.TxPipelined(ctx, func(pipe goredis.Pipeliner) error { return pipe.Decr(ctx, "stock").Err() })
			must(t, err)
			if client.Incr(ctx, "user:1").Err() == nil {
				t.Error("a hash was incremented")
			}
			r.expect(t,
				"write commits: SET stock 2 -> OK",
				`write commits: HSET user:1 name "Ann Lee" *** *** -> 2`,
				`read: HGETALL user:1 -> [name, "Ann Lee", ***, ***]`,
				"read: HGET user:1 *** -> ***",
				"read: MGET stock none -> [2, nil]",
				"begin t1: MULTI -> OK",
				"write t1: DECR stock -> QUEUED",
				"end t1 commits: EXEC -> [1]",
				"write failed: INCR user:1 -> WRONGTYPE…")
		})

		t.Run(fmt.Sprint("a subscriber in RESP", version), func(t *testing.T) {
			r, client := through(t, goredis.Options{Protocol: version})
			subscriber := client.Subscribe(t.Context(), "news", "sport")
			defer func() { _ = subscriber.Close() }()
			_, err := subscriber.Receive(t.Context())
			must(t, err)
			must(t, client.Publish(t.Context(), "news", "hello").Err())
			if message := receive(t, subscriber.Channel()); message.Payload != "hello" {
				t.Errorf("the message is %v", message)
			}
			r.expect(t, "write: PUBLISH news hello -> …")
		})
	}

	t.Run("commands on a connection that has subscribed in RESP3", func(t *testing.T) {
		r := newRig(t, url)
		conn, err := net.Dial("tcp", r.address)
		must(t, err)
		defer func() { _ = conn.Close() }()
		must(t, conn.SetDeadline(time.Now().Add(waitLimit)))
		_, err = fmt.Fprint(conn, "HELLO 3 AUTH default hunter2\r\nSUBSCRIBE a b\r\nPUBLISH a hello\r\nSET left 7\r\nUNSUBSCRIBE\r\nGET left\r\nQUIT\r\n")
		must(t, err)
		replies, err := io.ReadAll(conn)
		must(t, err)
		if !strings.Contains(string(replies), "hello") {
			t.Errorf("the message is not among %q", replies)
		}
		r.expect(t, "write: PUBLISH a hello -> 1", "write commits: SET left 7 -> OK", "read: GET left -> 7")
	})

	t.Run("only a commit that wrote counts", func(t *testing.T) {
		r, client := through(t, goredis.Options{PoolSize: 1})
		for _, command := range [][]any{
			{"SET", "lock", 1, "NX"}, {"SET", "lock", 2, "NX"}, {"DEL", "none"},
			{"MULTI"}, {"GET", "lock"}, {"SREM", "none", 1}, {"EXEC"},
			{"WATCH", "lock"}, {"DEL", "lock"}, {"MULTI"}, {"INCR", "sold"}, {"EXEC"},
		} {
			client.Do(t.Context(), command...)
		}
		r.expect(t,
			"write commits: SET lock 1 NX -> OK", "write: SET lock 2 NX -> nil", "write: DEL none -> 0",
			"begin t1: MULTI…", "read t1: GET…", "write t1: SREM…", "end t1: EXEC -> [1, 0]",
			"read: WATCH…", "write commits: DEL…", "begin t2: MULTI…", "write t2: INCR…", "end t2: EXEC -> nil")
	})

	t.Run("a client that insists on TLS", func(t *testing.T) {
		r, client := through(t, goredis.Options{TLSConfig: &tls.Config{ServerName: "localhost"}, DialerRetries: 1})
		if client.Ping(t.Context()).Err() == nil {
			t.Fatal("it connected")
		}
		r.awaitProblem(t, "in place of rediss://")
	})

	testNode(t, server.Addr, url, "transaction",
		"read: GET stock -> 1",
		"read: SISMEMBER holders u22 -> 0",
		"begin t1: MULTI -> OK",
		"write t1: DECR stock -> QUEUED",
		"write t1: SADD holders u22 -> QUEUED",
		"write t1: RPUSH orders u22 -> QUEUED",
		"end t1 commits: EXEC -> [0, 1, 2]")
	testNode(t, server.Addr, url, "lua",
		`write may commit: EVAL "if redis.call('SISMEMBER', KEYS[2], ARGV…" 3 stock holders orders u22 -> granted`)
	testNode(t, server.Addr, url, "spin-lock")
}
