package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"seckill/internal/output"
	"seckill/internal/textfile"
)

// Format is what goes to stdout.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// Output is where a report goes.
type Output struct {
	Format Format
	Files  []string
}

// OutputOptions is the flags of every command that ends in a report.
type OutputOptions struct {
	Format string
	Out    []string
}

// Bind declares the flags.
func (o *OutputOptions) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.Format, "format", string(Text), "`format` of stdout: text or json")
	flags.StringArrayVar(&o.Out, "out", nil, "also save the report to this .json, .xml, .md, .csv, .hlog or .html `file`; repeatable")
}

// Resolve checks that the files can be written, and are none of the inputs.
func (o *OutputOptions) Resolve(inputs ...string) (Output, error) {
	format, err := Pick("format", o.Format, Text, JSON)
	if err != nil {
		return Output{}, err
	}
	for _, path := range o.Out {
		if err := output.Check(path, inputs...); err != nil {
			return Output{}, fmt.Errorf("--out: %w", err)
		}
	}
	return Output{Format: format, Files: o.Out}, nil
}

func (o *Options) resolveHistory(s *Suite) error {
	if !o.given("history") {
		return nil
	}
	if s.History = o.History; s.History == "" {
		return errors.New("--history is empty")
	}
	err := os.MkdirAll(s.History, 0o777)
	if err == nil {
		err = textfile.Writable(filepath.Join(s.History, "sale.jsonl"))
	}
	if err != nil {
		return fmt.Errorf("--history: %w", err)
	}
	return nil
}
