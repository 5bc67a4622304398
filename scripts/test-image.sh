#!/bin/sh
# Builds the image with buildah, in a store of its own, and runs seckill from it: alone, and
# then with two workers on a real Redis. They run in a chroot, which needs no container runtime.
set -eu
cd "$(dirname "$0")/.."

fail() {
	echo "$1" >&2
	exit 1
}

scratch="$(mktemp -d)"
redis=
clean_up() {
	if [ -n "$redis" ]; then
		kill "$redis"
		wait "$redis" || true
	fi
	rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

export CONTAINERS_STORAGE_CONF="$scratch/storage.conf" BUILDAH_ISOLATION=chroot
cat >"$CONTAINERS_STORAGE_CONF" <<END
[storage]
driver = "vfs"
graphroot = "$scratch/images"
runroot = "$scratch/run"
END

mkdir -m 777 "$scratch/shared"
redis-server --port 0 --unixsocket "$scratch/shared/redis.sock" --unixsocketperm 777 --save '' --dir "$scratch" >/dev/null &
redis=$!

IMAGE=localhost/seckill ENGINE=buildah sh scripts/image.sh
container="$(buildah from --pull-never localhost/seckill)"
entrypoint="$(buildah inspect --format '{{index .OCIv1.Config.Entrypoint 0}}' "$container")"

# expect TEXT ARGS... runs seckill from the image. It must pass, and print the text.
expect() {
	text="$1"
	shift
	status=0
	said="$(buildah run --volume "$scratch/shared:/shared" "$container" -- "$entrypoint" "$@" 2>&1)" || status=$?
	if [ "$status" != 0 ] || ! echo "$said" | grep -qF "$text"; then
		echo "$said"
		fail "seckill $*: exit $status in the image; want 0, and '$text'"
	fi
}

expect 'PASS: naive broke, as expected; atomic held' run --scenario=stock --c=500 --out /shared/report.html
expect 'from 2 workers' run --scenario=stock --strategy=atomic --c=50 --workers=2 --redis=unix:///shared/redis.sock

# Only root sees the ids as the image has them, and can mount it.
if [ "$(id -u)" = 0 ]; then
	[ "$(stat -c %u "$scratch/shared/report.html")" = 65532 ] || fail "seckill did not run as user 65532"
	grep -q 'BEGIN CERTIFICATE' "$(buildah mount "$container")/etc/ssl/certs/ca-certificates.crt" || fail "the image has no CA certificates"
fi
echo "ok: the image ran a sale alone, and one with two workers"
