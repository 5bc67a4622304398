package kafkasale

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// topicLimit bounds the wait for new topics.
const topicLimit = 30 * time.Second

// awaitTopics returns once each topic's leader answers for it. A cluster
// acknowledges a new topic before its brokers have heard of it.
func (s *Base) awaitTopics(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, topicLimit)
	defer cancel()
	for _, topic := range []string{s.claims, s.grants, s.decisions} {
		if err := s.awaitTopic(ctx, topic); err != nil {
			return fmt.Errorf("waiting for the new topic %s: %w", topic, err)
		}
	}
	return nil
}

func (s *Base) awaitTopic(ctx context.Context, topic string) error {
	for {
		_, err := s.length(ctx, topic)
		reply, refused := errors.AsType[*kerr.Error](err)
		if !refused || !reply.Retriable {
			return err
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return err
		}
	}
}
