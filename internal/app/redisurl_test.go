package app_test

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/testenv"
	"seckill/scenarios"
	"seckill/scenarios/redissale"
)

func TestRedisOverTLS(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(nil) // only for its self-signed certificate
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	check(t, err)
	file := filepath.Join(t.TempDir(), "server.pem")
	check(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	port := testenv.FreePort(t)
	testenv.Redis(t, "--tls-port", port, "--tls-cert-file", file, "--tls-key-file", file, "--tls-auth-clients", "no")
	passes(t, seckill(t, small+"--strategy=all --redis=rediss://127.0.0.1:"+port+"?skip_verify=true"))
	refused(t, seckill(t, "--redis=rediss://127.0.0.1:"+port), "certificate")
}

// cluster starts two masters with half of the slots each.
func cluster(t *testing.T) (addrs []string, nodes []*redis.Client) {
	t.Helper()
	for i := range 2 {
		bus := testenv.FreePort(t)
		server := testenv.Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus)
		addrs, nodes = append(addrs, server.Addr), append(nodes, redisClient(t, server))
		check(t, nodes[i].ClusterAddSlotsRange(t.Context(), i*8192, i*8192+8191).Err())
		host, port, _ := net.SplitHostPort(server.Addr)
		check(t, nodes[0].Do(t.Context(), "cluster", "meet", host, port, bus).Err())
	}
	for _, node := range nodes {
		for tries := 0; !strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok"); tries++ {
			if tries == 600 {
				t.Fatal("the cluster did not form")
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
	return addrs, nodes
}

func TestRedisCluster(t *testing.T) {
	t.Parallel()
	addrs, nodes := cluster(t)
	passes(t, seckill(t, small+"--strategy=all --rounds=3 --redis=redis://"+addrs[0]+"?addr="+addrs[1]))
	for i, node := range nodes {
		held := strings.Contains(node.Info(t.Context(), "commandstats").Val(), "cmdstat_del:")
		if keys := node.DBSize(t.Context()).Val(); !held || keys != 0 {
			t.Errorf("node %d: held a sale %t, %d keys left", i, held, keys)
		}
	}

	// A program that imports the strategies may bring a cluster client of its own.
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs})
	defer func() { _ = client.Close() }()
	for _, id := range []string{"a", "b", "c", "d"} {
		strategy := redissale.PerUserAtomic{Base: redissale.Join(client, scenarios.Sale{ID: id, Scenario: scenarios.PerUser})}
		_, err := strategy.Claim(t.Context(), scenarios.Claim{User: "u"})
		check(t, err)
		if audit, err := strategy.Audit(t.Context()); err != nil || audit.Holders["u"] != 1 {
			t.Errorf("sale %s: audit %v, %v", id, audit, err)
		}
	}
}
