package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"seckill/internal/curl"
	"seckill/internal/redact"
)

func initCommand() *cobra.Command {
	var path string
	var isRace bool
	cmd := &cobra.Command{
		Use:   "init [--from-curl=FILE]",
		Short: "Print a config for your own service, from scratch or from a browser's \"Copy as cURL\"",
		Long: "Print a commented config for your own service. It sends nothing.\n\n" +
			"Of several curl commands, the last is the claim and the others are before steps.\n" +
			"With --race, GET commands at the end observe, and the two before those are raced.\n" +
			"Secrets become ${VAR}, and what cannot be carried over is named with its line.",
		Example: "  seckill init > seckill.yaml\n  seckill init --from-curl=checkout.curl > seckill.yaml",
		Args:    files(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			draft, err := draftConfig(cmd, path, isRace)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(cmd.OutOrStdout(), draft.Config); err != nil {
				return err
			}
			for _, note := range draft.Notes {
				cmd.PrintErrln("seckill:", redact.Printable(note))
			}
			for _, variable := range draft.Variables {
				cmd.PrintErrln("seckill: set", redact.Printable(variable))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&path, "from-curl", "", "a `FILE` of curl commands for bash, or - for standard input")
	cmd.Flags().BoolVar(&isRace, "race", false, "print a config for 'seckill race'")
	return cmd
}

func draftConfig(cmd *cobra.Command, path string, isRace bool) (curl.Draft, error) {
	starter, convert := curl.Starter, curl.Convert
	if isRace {
		starter, convert = curl.RaceStarter, curl.ConvertRace
	}
	if !cmd.Flags().Changed("from-curl") {
		return starter()
	}
	name, text, err := curl.Read(path, cmd.InOrStdin())
	if err != nil {
		return curl.Draft{}, fmt.Errorf("--from-curl: %w", err)
	}
	return convert(name, text)
}
