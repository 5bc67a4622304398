#!/bin/sh
# Builds the image from a static binary and this machine's CA certificates.
set -eu
cd "$(dirname "$0")/.."
image="${IMAGE:-localhost/seckill}"
arch="${ARCH:-$(go env GOARCH)}"

fail() {
	echo "$1" >&2
	exit 1
}

# Docker comes last, since its client is often there without an engine.
engine="${ENGINE:-$(command -v podman || command -v buildah || command -v docker)}" ||
	fail "put podman, buildah or docker on PATH"

# Where Debian, Fedora, openSUSE, and Alpine or macOS keep them.
certificates="${CA_FILE:-}"
for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem; do
	if [ -z "$certificates" ] && [ -s "$file" ]; then
		certificates="$file"
	fi
done
[ -s "$certificates" ] || fail "found no CA certificates; name a PEM file of them in CA_FILE"

context="$(mktemp -d)"
trap 'rm -rf "$context"' EXIT
trap 'exit 1' INT TERM
cp Dockerfile "$context"
cp "$certificates" "$context/ca-certificates.crt"
CGO_ENABLED=0 GOOS=linux GOARCH="$arch" go build -trimpath="${TRIMPATH:-true}" \
	-ldflags="-s -w -X main.checkout=$(sh scripts/version.sh)" -o "$context/seckill" ./cmd/seckill

# The image's user is not their owner, whatever the umask.
chmod 644 "$context/ca-certificates.crt"
chmod 755 "$context/seckill"
"$engine" build --platform "linux/$arch" --build-arg FILES=given --tag "$image" "$context"
echo "built $image for linux/$arch with ${engine##*/}"
