package request

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"slices"
	"strings"

	"seckill/internal/spec"
)

// signedBody is the placeholder for the body, in the text that is signed.
const signedBody = "body"

// Hashes and Encodings are the choices of a signature. The first of each is the default.
var (
	Hashes    = []string{"hmac-sha256", "hmac-sha1", "hmac-sha512", "hmac-md5", "sha256", "sha1", "sha512", "md5"}
	Encodings = []string{"hex", "base64"}
)

var (
	hashes   = map[string]func() hash.Hash{"sha256": sha256.New, "sha1": sha1.New, "sha512": sha512.New, "md5": md5.New}
	encoders = map[string]func([]byte) string{"hex": hex.EncodeToString, "base64": base64.StdEncoding.EncodeToString}
)

// signer makes {{signature}}. Without a hash, the request is not signed.
type signer struct {
	key, text template
	hash      func() hash.Hash
	isHMAC    bool
	encode    func([]byte) string
}

func newSigner(given spec.Sign) signer {
	name, isHMAC := strings.CutPrefix(given.With, "hmac-")
	return signer{
		key: parse(given.Key, always(verbatim)), text: parse(given.Text, always(verbatim)),
		hash: hashes[name], isHMAC: isHMAC, encode: encoders[given.As],
	}
}

func (s signer) sign(values Values, body []byte) string {
	sum := s.hash()
	if s.isHMAC {
		sum = hmac.New(s.hash, s.key.fill(nil, values))
	}
	sum.Write(s.text.with(signedBody, string(body)).fill(nil, values))
	return s.encode(sum.Sum(nil))
}

// holes is those that need a value from outside the request.
func (s signer) holes() []hole { return slices.Concat(s.key.holes, s.text.with(signedBody, "").holes) }

// CheckSignature refuses one that is never sent, or that would have to sign itself.
func (t *Template) CheckSignature() error {
	isSignature := func(h hole) bool { return h.name == Signature }
	switch {
	case t.signer.hash == nil:
		return nil
	case slices.ContainsFunc(t.signer.holes(), isSignature):
		return errors.New("sign cannot use {{signature}}, which it makes")
	case t.body.has(Signature) && t.signer.text.has(signedBody):
		return errors.New("{{signature}} is in the body, so sign cannot use {{body}}; write out the fields that are signed")
	case !t.body.has(Signature) && !slices.ContainsFunc(t.headHoles(), isSignature):
		return errors.New("sign makes {{signature}}, and the request does not use it; put it in the URL, a header or the data")
	}
	return nil
}
