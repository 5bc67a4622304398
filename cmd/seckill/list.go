package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"seckill/internal/config"
	"seckill/scenarios/catalogue"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the strategies: what each does, and why it is safe or racy",
		Args:  cobra.NoArgs,
	}
	scenario := cmd.Flags().StringSlice("scenario", nil, "only these, a comma `list` of per-user, stock, combined")
	backend := cmd.Flags().StringSlice("backend", nil, "only these, a comma `list` of redis, mongo")
	format := cmd.Flags().String("format", "text", "`format` of stdout: text or json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		entries, err := config.Catalogue(*scenario, *backend)
		if err != nil {
			return err
		}
		format, err := config.Pick("format", *format, config.Text, config.JSON)
		if err != nil {
			return err
		}
		if format == config.JSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(entries)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), listing(entries))
		return err
	}
	return cmd
}

func listing(entries []catalogue.Entry) string {
	var text strings.Builder
	for i, e := range entries {
		if i == 0 || e.Scenario != entries[i-1].Scenario || e.Backend != entries[i-1].Backend {
			fmt.Fprintf(&text, "\n%s on %s\n", e.Scenario, e.Backend)
		}
		fmt.Fprintf(&text, "  %-16s %s\n  %-16s %s: %s\n", e.Name, e.Does, "", e.Expect, e.Why)
	}
	return strings.TrimPrefix(text.String(), "\n")
}
