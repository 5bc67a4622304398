package http

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"

	"seckill/internal/spec"
	"seckill/internal/traffic/load"
)

func tlsOf(given *spec.Service) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: given.Insecure}
	if given.CACert != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(given.CACert)) {
			return nil, spec.Bad("cacert", errors.New("the file holds no PEM certificate"))
		}
	}
	if given.Cert == "" {
		return config, nil
	}

	own, err := clientCertificate(given.Cert, given.Key)
	// As curl does, it offers the certificate whichever authorities the server lists.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &own, nil }
	return config, err
}

// clientCertificate takes the key from the certificate's own file, if no other is given.
func clientCertificate(cert, key string) (own tls.Certificate, err error) {
	keySetting := "key"
	if key == "" {
		keySetting = "cert"
	}
	key = cmp.Or(key, cert)

	switch {
	case !strings.Contains(cert, "CERTIFICATE-----"):
		return own, spec.Badf("cert", "holds no PEM certificate; convert a .p12 file with 'openssl pkcs12 -nodes -in FILE'")
	case !strings.Contains(key, "PRIVATE KEY-----"):
		return own, spec.Badf(keySetting, "holds no private key; give one in PEM with --key")
	case strings.Contains(key, "BEGIN ENCRYPTED") || strings.Contains(key, "4,ENCRYPTED"):
		return own, spec.Badf(keySetting, "holds an encrypted key; decrypt it with 'openssl pkey -in FILE'")
	}
	own, err = tls.X509KeyPair([]byte(cert), []byte(key))
	return own, spec.Bad(keySetting, err)
}

// withCertificateHint names the flags that can mend an error of TLS.
func withCertificateHint(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return load.Diagnosis(err.Error() + "; give --cacert or --insecure")
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return load.Diagnosis(err.Error() + "; if the server wants a client certificate, give one that it trusts with --cert and --key")
	}
	return err
}
