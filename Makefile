# The race detector needs a C compiler, which a machine with only Go lacks.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

# The packages where claims run side by side, and seckilltest, which takes the whole engine through them.
concurrent = ./internal/traffic/... ./internal/intercept/fault ./internal/intercept/explore/... ./internal/sys/sockets \
	./internal/target/http ./internal/target/reply ./seckilltest

missing = $(if $(shell command -v $(1)),,@echo "SKIPPED: $(2), because $(1) is not on PATH")

stamp = -ldflags "-X main.checkout=$$(sh scripts/version.sh)"

.PHONY: build install dist image test test-race test-image lint reference fuzz bench

build:
	go build $(stamp) -o bin/seckill ./cmd/seckill

# Into $GOBIN, or else the bin folder of $GOPATH.
install:
	go install -trimpath $(stamp) ./cmd/seckill

dist:
	sh scripts/dist.sh

# IMAGE, ARCH, ENGINE and CA_FILE are described in docs/load.md.
image:
	sh scripts/image.sh

# Most tests wait more than they compute, so they run side by side, though not so many that bursts starve each other of CPU.
# Vetting is left to make lint.
# They have no cgo, so that they share what is compiled with the image and the linters.
test:
	CGO_ENABLED=0 go test -vet=off -p 3 -parallel 6 -count=1 -timeout 30m ./...
	$(if $(RACE),go test -race -vet=off -count=1 $(concurrent))
	$(call missing,redis-server,the tests on real Redis)
	$(call missing,mongod,the tests on MongoDB)
	$(call missing,postgres,the tests on PostgreSQL)
	$(call missing,mysqld,the tests on MySQL)
	$(call missing,npm,the tests on a Node service)
	$(call missing,kube-apiserver,the Kubernetes Job)
	$(call missing,chromium,the HTML report in a browser)
	$(if $(RACE),,@echo "SKIPPED: the race detector; it needs cgo")

# Takes several times as long. The race detector would otherwise hold up the exit of each server's guard for a second.
test-race:
	GORACE=atexit_sleep_ms=0 go test -race -vet=off -p 1 -parallel 4 -count=1 -timeout 60m ./...

# Without -trimpath, it reuses what other builds have compiled.
test-image:
	TRIMPATH=false sh scripts/test-image.sh

# Rewrites docs/reference.md from the flags and the table of settings.
reference:
	go test ./cmd/seckill -run '^TestTheReferenceIsCurrent$$' -count=1 -update-reference

lint:
	go vet ./...
	golangci-lint run ./...
	actionlint examples/github-actions.yml

# Each target for FUZZTIME, 1m unless it is given.
fuzz:
	sh scripts/fuzz.sh

bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 3h -v -p 1 ./...
