// Package bench holds the benchmarks that `make bench` runs. Each measures the
// seckill binary beside a peer in one run, and fails below its target ratio.
package bench
