# The race detector needs a C compiler, which a machine with only Go lacks.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

missing = $(if $(shell command -v $(1)),,@echo "SKIPPED: $(2), because $(1) is not on PATH")

.PHONY: build test lint bench

build:
	go build -o bin/seckill ./cmd/seckill

# One package at a time, so that bursts do not starve each other of CPU.
test:
	go test $(RACE) -p 1 -count=1 -timeout 30m ./...
	$(call missing,redis-server,the tests on real Redis)
	$(call missing,mongod,the tests on MongoDB)
	$(if $(RACE),,@echo "SKIPPED: the race detector; it needs cgo")

lint:
	go vet ./...
	golangci-lint run ./...

bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 30m -v ./internal/bench
