package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seckill/internal/cli"
	"seckill/internal/store/drivers"
	"seckill/scenarios"
	"seckill/scenarios/catalogue"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the strategies: what each does, why it is safe or racy, and the faults that it survives",
		Args:  cobra.NoArgs,
	}
	scenario := cmd.Flags().StringSlice("scenario", nil, "only these, a comma `list` of per-user, stock, combined")
	backend := cmd.Flags().StringSlice("backend", nil, "only these, a comma `list` of "+strings.Join(cli.Spelled(scenarios.Backends()), ", "))
	format := cmd.Flags().String("format", "text", "`format` of stdout: text or json")
	table := cmd.Flags().Bool("faults", false, "show the strategies against the faults, as a Markdown table")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		entries, err := cli.Catalogue(*scenario, *backend)
		if err != nil {
			return err
		}
		format, err := cli.Pick("format", *format, cli.Text, cli.JSON)
		if err != nil {
			return err
		}
		if format == cli.JSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(entries)
		}
		text := listing(entries)
		if *table {
			text = faultTable(entries)
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text)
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
		if e.Expect == scenarios.Safe {
			fmt.Fprintf(&text, "  %-16s survives: %s\n", "", strings.Join(cli.Spelled(e.Survives), ", "))
		}
	}
	return strings.TrimPrefix(text.String(), "\n")
}

// faultTable gives one row to a strategy that is alike in several scenarios.
func faultTable(entries []catalogue.Entry) string {
	line := func(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	header := append([]string{"backend", "strategy", "scenarios", "no fault"}, cli.Spelled(scenarios.Faults())...)
	var rows [][]string
	for _, e := range entries {
		row := []string{strings.Join(cli.Spelled(e.Uses()), " + "), "`" + e.Name + "`", string(e.Scenario), string(e.Expect)}
		for _, fault := range scenarios.Faults() {
			expect := string(e.Under([]scenarios.Fault{fault}).Expect)
			if fault == scenarios.Restart && drivers.Of(e.Backend).Program == "" {
				expect = "-"
			}
			row = append(row, expect)
		}
		if i := slices.IndexFunc(rows, func(other []string) bool { return slices.Equal(other[:2], row[:2]) && slices.Equal(other[3:], row[3:]) }); i >= 0 {
			rows[i][2] += ", " + row[2]
		} else {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	text := line(header...) + "|" + strings.Repeat("---|", len(header)) + "\n"
	for _, row := range rows {
		text += line(row...)
	}
	return text
}
