// Package kafkasale holds the strategy that queues its claims in Kafka.
//
// A sale has three topics of one partition each: seckill-ID-claims, -grants and
// -decisions. Every record is keyed by the sale.
package kafkasale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"seckill/internal/retry"
	"seckill/scenarios"
)

// Producer is the part of a franz-go client that sends records.
type Producer interface {
	ProduceSync(context.Context, ...*kgo.Record) kgo.ProduceResults
}

// Cluster is the ways into one Kafka cluster.
type Cluster struct {
	Producer Producer
	Admin    *kadm.Client
	Options  []kgo.Opt // for making a consumer
}

// decision answers the claim at an offset of the claims topic.
type decision struct {
	scenarios.Claim
	Offset  int64             `json:"offset"`
	Outcome scenarios.Outcome `json:"outcome"`
}

// Base is one sale's topics. A strategy embeds it.
type Base struct {
	*Cluster
	sale scenarios.Sale

	claims, grants, decisions string

	waiting  sync.Map     // a channel for each of this process's open claims, by id
	answered atomic.Int64 // how many records of claims this process's consumer is past
}

// Join names the sale's topics.
func Join(cluster *Cluster, sale scenarios.Sale) *Base {
	prefix := Prefix(sale)
	return &Base{Cluster: cluster, sale: sale, claims: prefix + "claims", grants: prefix + "grants", decisions: prefix + "decisions"}
}

// Prefix is what the names of a sale's topics begin with.
func Prefix(sale scenarios.Sale) string { return "seckill-" + sale.ID + "-" }

// Setup creates the topics, with the cluster's own replication factor, and waits until they can be used.
func (s *Base) Setup(ctx context.Context) error {
	retention := map[string]*string{"retention.ms": new(strconv.FormatInt(scenarios.SaleTTL.Milliseconds(), 10))}
	created, err := s.Admin.CreateTopics(ctx, 1, -1, retention, s.claims, s.grants, s.decisions)
	for _, topic := range created {
		if topic.Err != nil && !errors.Is(topic.Err, kerr.TopicAlreadyExists) {
			return topic.Err
		}
	}
	if err != nil {
		return err
	}
	return s.awaitTopics(ctx)
}

// awaitTopics returns once each topic's leader answers for it. A cluster
// acknowledges a new topic before its brokers have heard of it.
func (s *Base) awaitTopics(ctx context.Context) error {
	const limit = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for _, topic := range []string{s.claims, s.grants, s.decisions} {
		err := retry.WhileTransient(ctx, limit, kerr.IsRetriable, func(ctx context.Context) error {
			_, err := s.length(ctx, topic)
			return err
		})
		if err != nil {
			return fmt.Errorf("waiting for the new topic %s: %w", topic, err)
		}
	}
	return nil
}

// Audit reads the grants.
func (s *Base) Audit(ctx context.Context) (scenarios.Audit, error) {
	sold, err := s.restore(ctx)
	return scenarios.Audit{Issued: int64(len(sold.claims)), Holders: sold.holders}, err
}

// Remove deletes the topics.
func (s *Base) Remove(ctx context.Context) error {
	deleted, err := s.Admin.DeleteTopics(ctx, s.claims, s.grants, s.decisions)
	return errors.Join(err, deleted.Error())
}

func (s *Base) record(topic string, d decision) *kgo.Record {
	value, _ := json.Marshal(d) // plain fields always encode
	return &kgo.Record{Topic: topic, Key: []byte(s.sale.ID), Value: value}
}
