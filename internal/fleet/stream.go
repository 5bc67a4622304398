package fleet

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/gob"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/backend"
)

const (
	// lease is how long the streams outlast the run that keeps them. The workers end with them.
	lease = 30 * time.Second

	firstEntry = "0-1" // makes the stream, and is no message
	batch      = 256
)

var errOver = errors.New("the run's keys are gone from it; if --setup flushes that Redis, give another as --rendezvous")

// meeting is the two streams of one fleet.
type meeting struct {
	*backend.Rendezvous
	orders stream[order]
	posts  stream[post]
}

func meet(at *backend.Rendezvous, key []byte) (*meeting, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	seal, err := cipher.NewGCMWithRandomNonce(block)
	return &meeting{
		Rendezvous: at,
		// Every worker has answered an order before the next but one is added.
		orders: stream[order]{rdb: at.Client, key: at.Prefix + "orders", seal: seal, last: firstEntry, keep: 3},
		posts:  stream[post]{rdb: at.Client, key: at.Prefix + "posts", seal: seal, last: firstEntry},
	}, err
}

// hold renews the lease, after making the streams if they are new.
func (m *meeting) hold(ctx context.Context, isNew bool) error {
	_, err := m.Client.TxPipelined(ctx, func(multi redis.Pipeliner) error {
		for _, key := range []string{m.orders.key, m.posts.key} {
			if isNew {
				multi.XAdd(ctx, &redis.XAddArgs{Stream: key, ID: firstEntry, Values: []string{"message", ""}})
			}
			multi.Expire(ctx, key, lease)
		}
		return nil
	})
	return err
}

// stream carries sealed messages. One goroutine may receive while others send.
type stream[M order | post] struct {
	rdb  *redis.Client
	key  string
	seal cipher.AEAD
	last string

	// keep is how many messages stay for other readers. With 0, reading removes them.
	keep int64
}

func (s *stream[M]) send(ctx context.Context, message M) error {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(message); err != nil {
		return err
	}
	sealed := s.seal.Seal(nil, nil, plain.Bytes(), []byte(s.key))
	err := s.rdb.XAdd(ctx, &redis.XAddArgs{Stream: s.key, NoMkStream: true, MaxLen: s.keep, Values: []string{"message", string(sealed)}}).Err()
	if errors.Is(err, redis.Nil) {
		return errOver
	}
	return err
}

// receive returns up to a batch of messages, and waits a moment if there is none.
func (s *stream[M]) receive(ctx context.Context) ([]M, error) {
	read, err := s.rdb.XRead(ctx, &redis.XReadArgs{Streams: []string{s.key, s.last}, Count: batch, Block: beat / 2}).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	messages, ids := make([]M, len(read[0].Messages)), []string{}
	for i, entry := range read[0].Messages {
		plain, err := s.seal.Open(nil, nil, fmt.Append(nil, entry.Values["message"]), []byte(s.key))
		if err == nil {
			err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&messages[i])
		}
		if err != nil {
			return nil, err
		}
		s.last, ids = entry.ID, append(ids, entry.ID)
	}
	if s.keep == 0 {
		err = s.rdb.XDel(ctx, s.key, ids...).Err()
	}
	return messages, err
}
