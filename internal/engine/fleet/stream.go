package fleet

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/gob"
	"errors"
	"fmt"
	"strconv"
	"time"

	"seckill/internal/store"
	"seckill/scenarios"
)

const (
	// lease is how long the streams outlast the run that keeps them. The workers end with them.
	lease = 30 * time.Second

	firstEntry = "0-1" // makes the stream, and is no message
	batch      = 256
)

var errOver = errors.New("the run's keys are gone from it; if --setup flushes that Redis, give another as --rendezvous")

// meeting is the two streams of one fleet, on the Redis node that has their keys.
type meeting struct {
	server store.Store
	info   store.Info
	redis  store.Commands

	orders stream[order]
	posts  stream[post]
}

// meet connects to the rendezvous. Without an address it starts one, with room for that many workers.
func meet(ctx context.Context, driver store.Driver, address string, ticket Ticket) (*meeting, error) {
	block, err := aes.NewCipher(ticket.Key)
	if err != nil {
		return nil, err
	}
	seal, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}

	server, info, err := driver.Open(ctx, address, store.Load{Clients: 1, Dedicated: true, Others: ticket.Workers * store.WorkerConns})
	if err != nil {
		return nil, err
	}
	clients, err := server.ClientsFor(ctx, scenarios.Sale{ID: ticket.ID}, true)
	if err != nil {
		server.Close()
		return nil, err
	}

	redis := clients.Admin.Commands
	return &meeting{
		server: server, info: info, redis: redis,
		// Every worker has answered an order before the next but one is added.
		orders: stream[order]{redis: redis, key: clients.Prefix + "orders", seal: seal, last: firstEntry, keep: 3},
		posts:  stream[post]{redis: redis, key: clients.Prefix + "posts", seal: seal, last: firstEntry},
	}, nil
}

const holdScript = `
local entry, seconds = unpack(ARGV)
for _, key in ipairs(KEYS) do
  if entry ~= '' then redis.call('XADD', key, entry, 'message', '') end
  redis.call('EXPIRE', key, seconds)
end
return 1`

// hold renews the lease. Given a first entry, it makes the streams too.
func (m *meeting) hold(ctx context.Context, entry string) error {
	_, err := m.redis.Script(holdScript)(ctx, []string{m.orders.key, m.posts.key}, entry, fmt.Sprint(lease.Seconds()))
	return err
}

// stream carries sealed messages. One goroutine may receive while others send.
type stream[M order | post] struct {
	redis store.Commands
	key   string
	seal  cipher.AEAD
	last  string
	// keep is how many messages stay for other readers. With 0, reading removes them.
	keep int
}

func (s *stream[M]) send(ctx context.Context, message M) error {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(message); err != nil {
		return err
	}
	sealed := s.seal.Seal(nil, nil, plain.Bytes(), []byte(s.key))

	command := []string{"xadd", s.key, "nomkstream"}
	if s.keep > 0 {
		command = append(command, "maxlen", strconv.Itoa(s.keep))
	}
	id, err := s.redis.Do(ctx, append(command, "*", "message", string(sealed))...)
	if err == nil && id.Kind == store.Nil {
		return errOver
	}
	return err
}

// receive returns up to a batch of messages, and waits a moment if there is none.
func (s *stream[M]) receive(ctx context.Context) ([]M, error) {
	wait := strconv.FormatInt((beat / 2).Milliseconds(), 10)
	read, err := s.redis.Do(ctx, "xread", "count", strconv.Itoa(batch), "block", wait, "streams", s.key, s.last)
	if err != nil || len(read.Items) == 0 {
		return nil, err
	}

	// The reply is [[key, [[id, ["message", sealed]], ...]]].
	entries := read.Items[0].Items[1].Items
	messages, remove := make([]M, len(entries)), []string{"xdel", s.key}
	for i, entry := range entries {
		id, sealed := entry.Items[0].Text, entry.Items[1].Items[1].Text
		plain, err := s.seal.Open(nil, nil, []byte(sealed), []byte(s.key))
		if err == nil {
			err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&messages[i])
		}
		if err != nil {
			return nil, err
		}
		s.last, remove = id, append(remove, id)
	}
	if s.keep == 0 {
		_, err = s.redis.Do(ctx, remove...)
	}
	return messages, err
}
