// Package kafka is the store.Driver of Kafka.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"seckill/internal/store"
	"seckill/internal/store/throwaway"
	"seckill/internal/sys/sockets"
	"seckill/scenarios"
	"seckill/scenarios/kafkasale"
)

// Driver is Kafka.
var Driver = throwaway.Opener[[]string]{Embed: Embedded, Parse: parse, Connect: open}.Complete(store.Driver{
	Name: scenarios.Kafka, Title: "Kafka", Help: "Kafka `brokers` as host:port,host:port, or embedded",
	Imitation: "kfake", Remedy: "give --kafka=HOST:PORT for a real broker",
	Shares: func(bool) bool { return true },
})

// parse reads a comma list of host:port.
func parse(text string) (brokers []string, _ error) {
	for _, broker := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ';' || r == ' ' }) {
		broker = strings.TrimPrefix(strings.TrimPrefix(broker, "kafka://"), "plaintext://")
		host, port, _ := net.SplitHostPort(broker)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.ContainsAny(host, "@/") {
			brokers = nil
			break
		}
		brokers = append(brokers, broker)
	}
	if brokers == nil {
		return nil, errors.New("give brokers as host:port,host:port, or embedded; TLS and SASL are not supported")
	}
	return brokers, nil
}

type kafkaStore struct {
	*throwaway.Chosen
	brokers       []string
	options       []kgo.Opt
	admin, claims *kgo.Client
}

func open(ctx context.Context, brokers []string, server *throwaway.Chosen) (_ store.Store, err error) {
	s := &kafkaStore{Chosen: server, brokers: brokers}
	s.Info.Server = cmp.Or(s.Info.Server, "kafka")
	s.options = []kgo.Opt{
		kgo.SeedBrokers(s.brokers...), kgo.DialTimeout(sockets.ReachLimit),
		kgo.MetadataMinAge(10 * time.Millisecond), // a new topic may be unknown at first, and the default wait is 5 s
	}
	producing := append(slices.Clone(s.options),
		kgo.ProducerLinger(0), // the default adds 10 ms to each claim
		kgo.AllowIdempotentProduceCancellation(), kgo.MaxBufferedRecords(max(s.Load.Clients, 50_000)))
	if s.admin, err = kgo.NewClient(producing...); err != nil {
		return s, err
	}
	if s.claims, err = kgo.NewClient(producing...); err != nil {
		return s, err
	}
	return s, s.Ping(ctx)
}

func (s *kafkaStore) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sockets.ReachLimit)
	defer cancel()
	if err := s.admin.Ping(ctx); err != nil {
		return fmt.Errorf("cannot use Kafka at %s: %w", strings.Join(s.brokers, ","), err)
	}
	return nil
}

func (s *kafkaStore) ClientsFor(_ context.Context, sale scenarios.Sale, _ bool) (*store.SaleClients, error) {
	clientOf := func(client *kgo.Client) store.Client {
		return store.Client{Native: &kafkasale.Cluster{Producer: producer{client}, Admin: kadm.NewClient(client), Options: s.options}}
	}
	prefix := kafkasale.Prefix(sale)
	return &store.SaleClients{
		Claims: clientOf(s.claims), Admin: clientOf(s.admin),
		Prefix: prefix, Data: fmt.Sprintf("topics %s* on %s", prefix, s.brokers[0]),
		Warm: s.warm, Cut: func() {}, // a claim heeds its context, so there is nothing to cut
	}, nil
}

func (s *kafkaStore) warm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, store.AdminLimit)
	defer cancel()
	for _, client := range []*kgo.Client{s.claims, s.admin} {
		_, _, err := client.ProducerID(ctx)
		if err = errors.Join(err, client.EnsureProduceConnectionIsOpen(ctx)); err != nil {
			return fmt.Errorf("opening connections to Kafka: %w", err)
		}
	}
	return nil
}

func (s *kafkaStore) Close() {
	for _, client := range []*kgo.Client{s.claims, s.admin} {
		if client != nil {
			client.Close()
		}
	}
	s.Stop()
}
