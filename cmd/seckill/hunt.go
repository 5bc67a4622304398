package main

import (
	"github.com/spf13/cobra"

	"seckill/internal/cli"
)

func huntCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hunt [URL]",
		Short: "Run thousands of small sales, to catch a narrow race or rule it out",
		Long: `Hold small sales one after another, until one breaks or the time is up.
It has the settings of 'seckill run', and needs --setup or {{sale}}.`,
		Example: `  seckill hunt --for=60s --scenario=stock --stock=1 'http://localhost:8080/redeem?user={{user}}&code={{sale}}'
  seckill hunt --config seckill.yaml --history broken`,
	}
	return withRun(cmd, cli.BindHunt(cmd.Flags()))
}
