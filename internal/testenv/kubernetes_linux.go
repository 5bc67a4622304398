package testenv

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// Cluster is a real etcd, kube-apiserver and kube-controller-manager on loopback.
// It has no scheduler, node or kubelet.
type Cluster struct {
	Kubeconfig string

	url, token string
	client     *http.Client
}

// Kubernetes starts one.
func Kubernetes(tb testing.TB) *Cluster {
	tb.Helper()
	Need(tb, "etcd", "kube-apiserver", "kube-controller-manager", "kubectl")
	dir := tb.TempDir()
	file := func(name, text string) string {
		must(tb, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	must(tb, err)
	tb.Cleanup(func() { _ = log.Close() })
	start := func(program, args string) {
		cmd := exec.CommandContext(tb.Context(), program, strings.Fields(args)...)
		cmd.Dir, cmd.Stderr, cmd.SysProcAttr = dir, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		must(tb, cmd.Start())
		tb.Cleanup(func() { _ = cmd.Wait() })
	}

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(tb, err)
	etcd, peers, api := "http://127.0.0.1:"+FreePort(tb), "http://127.0.0.1:"+FreePort(tb), FreePort(tb)
	c := &Cluster{url: "https://127.0.0.1:" + api, token: rand.Text(), client: &http.Client{
		Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	}}
	file("key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	file("tokens", c.token+",admin,admin,system:masters\n")
	c.Kubeconfig = file("kubeconfig", fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`, c.url, c.token))

	await := func(path string) {
		for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
			if _, err := c.Call("GET", path, ""); err == nil {
				return
			} else if time.Now().After(deadline) {
				said, _ := os.ReadFile(log.Name())
				tb.Fatalf("%v\n%s", err, said)
			}
		}
	}
	start("etcd", fmt.Sprintf("--data-dir=etcd --unsafe-no-fsync --listen-client-urls=%s --advertise-client-urls=%[1]s --listen-peer-urls=%s", etcd, peers))
	start("kube-apiserver", "--bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --secure-port="+api+
		" --etcd-servers="+etcd+" --cert-dir=certs --token-auth-file=tokens --authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24"+
		" --service-account-issuer=test --service-account-key-file=key --service-account-signing-key-file=key")
	await("/readyz")
	start("kube-controller-manager", "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false --controllers=job,garbagecollector,serviceaccount")
	await("/api/v1/namespaces/default/serviceaccounts/default")
	return c
}

// Call makes one request to the API server. A PATCH is a merge.
func (c *Cluster) Call(method, path, body string) (gjson.Result, error) {
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if request.Header.Set("Content-Type", "application/json"); method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		err = fmt.Errorf("%s %s: %s", method, path, text)
	}
	return gjson.ParseBytes(text), err
}
