// Package configs holds the ready-made runs that are built into the binary.
package configs

import _ "embed"

// Default is the run that `seckill run` does with no flags.
//
//go:embed default.yaml
var Default []byte
