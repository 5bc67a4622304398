// Package configs holds the ready-made runs that are built into the binary.
package configs

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names returns the configs' names, in alphabetical order.
func Names() (names []string) {
	entries, _ := files.ReadDir(".") // it is part of the binary
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// Text returns a config's YAML, whose first line is a comment that describes it.
func Text(name string) (text string, found bool) {
	data, err := files.ReadFile(strings.ToLower(name) + ".yaml")
	return string(data), err == nil
}
