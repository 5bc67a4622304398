package kafkasale

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// endless is the end of a read that follows its topic.
const endless = math.MaxInt64

// read hands over a topic's records in order, a batch at a time, from one offset
// until another has been reached.
func (s *Base) read(ctx context.Context, topic string, from, end int64, take func([]decision) error) error {
	if from >= end {
		return nil
	}
	consumer, err := kgo.NewClient(append(slices.Clone(s.Options),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: {0: kgo.NewOffset().At(from)}}))...)
	if err != nil {
		return err
	}
	defer consumer.Close()
	for from < end {
		fetches := poll(ctx, consumer, end)
		if err := fetches.Err(); err != nil {
			return err
		}
		var batch []decision
		for record := range fetches.RecordsAll() {
			var d decision
			if err := json.Unmarshal(record.Value, &d); err != nil {
				return err
			}
			if from = record.Offset + 1; topic == s.claims {
				d.Offset = record.Offset
			}
			batch = append(batch, d)
		}
		if err := take(batch); err != nil {
			return err
		}
	}
	return nil
}

// poll gives up on records that are known to be there. The client itself would try for ever.
func poll(ctx context.Context, consumer *kgo.Client, end int64) kgo.Fetches {
	if end != endless {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
	}
	return consumer.PollFetches(ctx)
}

// length is how many records a topic has.
func (s *Base) length(ctx context.Context, topic string) (int64, error) {
	ends, err := s.Admin.ListEndOffsets(ctx, topic)
	if err != nil {
		return 0, err
	}
	end, _ := ends.Lookup(topic, 0)
	return end.Offset, ends.Error()
}

// restore reads what has been granted.
func (s *Base) restore(ctx context.Context) (ledger, error) {
	sold := ledger{Sale: s.sale, claims: map[int64]bool{}, holders: map[string]int64{}}
	end, err := s.length(ctx, s.grants)
	if err != nil {
		return sold, err
	}
	return sold, s.read(ctx, s.grants, 0, end, func(grants []decision) error {
		for _, grant := range grants {
			sold.add(grant.Claim)
		}
		return nil
	})
}

// resume returns the offset of the first claim that has no decision.
func (s *Base) resume(ctx context.Context) (next int64, err error) {
	end, err := s.length(ctx, s.decisions)
	if err == nil {
		err = s.read(ctx, s.decisions, max(end-1, 0), end, func(last []decision) error {
			for _, d := range last {
				next = d.Offset + 1
			}
			return nil
		})
	}
	return next, err
}
