package backend

import (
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

	"seckill/internal/seam"
	"seckill/internal/servers"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
	"seckill/scenarios/kafkasale"
)

// KafkaBrokers is a parsed --kafka. It is empty for the embedded imitation.
type KafkaBrokers []string

// ParseKafka reads a comma list of host:port, or the word "embedded".
func ParseKafka(text string) (*KafkaBrokers, error) {
	var brokers KafkaBrokers
	if strings.EqualFold(text, "embedded") {
		return &brokers, nil
	}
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
	return &brokers, nil
}

type kafkaStore struct {
	brokers       KafkaBrokers
	options       []kgo.Opt
	admin, claims *kgo.Client
	stop          func()
}

// openKafka connects to the brokers. Without any it starts kfake.
func openKafka(ctx context.Context, brokers *KafkaBrokers, load Load) (store, Info, error) {
	b, info := &kafkaStore{stop: func() {}}, Info{Server: "kafka"}
	if brokers != nil {
		b.brokers = *brokers
	}
	if b.brokers == nil {
		server, err := servers.EmbeddedKafka()
		if err != nil {
			return nil, info, err
		}
		b.brokers, b.stop, info = KafkaBrokers{server.Addr}, server.Stop, Info{Server: "kfake", Embedded: true, Throwaway: true, URL: server.Addr}
	}
	b.options = []kgo.Opt{
		kgo.SeedBrokers(b.brokers...), kgo.DialTimeout(ReachLimit),
		kgo.MetadataMinAge(10 * time.Millisecond), // a new topic may be unknown at first, and the default wait is 5 s
	}
	producer := append(slices.Clone(b.options),
		kgo.ProducerLinger(0), // the default adds 10 ms to each claim
		kgo.AllowIdempotentProduceCancellation(), kgo.MaxBufferedRecords(max(load.Clients, 50_000)))
	var badAdmin, badClaims error
	b.admin, badAdmin = kgo.NewClient(producer...)
	b.claims, badClaims = kgo.NewClient(producer...)
	if err := errors.Join(badAdmin, badClaims); err != nil {
		b.stop()
		return nil, info, err
	}
	if err := b.Ping(ctx); err != nil {
		b.Close()
		return nil, info, err
	}
	return b, info, nil
}

func (b *kafkaStore) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, ReachLimit)
	defer cancel()
	if err := b.admin.Ping(ctx); err != nil {
		return fmt.Errorf("cannot use Kafka at %s: %w", strings.Join(b.brokers, ","), err)
	}
	return nil
}

func (b *kafkaStore) lend(_ context.Context, _ catalogue.Entry, sale scenarios.Sale, to *clients) (loan, error) {
	cluster := func(client *kgo.Client) *kafkasale.Cluster {
		return &kafkasale.Cluster{Producer: seam.KafkaProducer{Client: client}, Admin: kadm.NewClient(client), Options: b.options}
	}
	to.admin.Kafka, to.claims.Kafka = cluster(b.admin), cluster(b.claims)
	// A claim heeds its context, so there is nothing to cut.
	return loan{warm: b.warm, cut: func() {}, data: fmt.Sprintf("topics %s* on %s", kafkasale.Prefix(sale), b.brokers[0])}, nil
}

func (b *kafkaStore) warm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, adminLimit)
	defer cancel()
	for _, client := range []*kgo.Client{b.claims, b.admin} {
		_, _, err := client.ProducerID(ctx)
		if err = errors.Join(err, client.EnsureProduceConnectionIsOpen(ctx)); err != nil {
			return fmt.Errorf("opening connections to Kafka: %w", err)
		}
	}
	return nil
}

func (b *kafkaStore) Close() {
	b.claims.Close()
	b.admin.Close()
	b.stop()
}
