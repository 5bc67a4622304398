package main

import (
	"github.com/spf13/cobra"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/internal/spec"
	"seckill/internal/sys/console"
)

func raceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "race --config FILE",
		Short: "Race different requests, such as pay and cancel, with no rule to write",
		Long: `Send two requests one at a time in each order, and then together. Whatever comes of
sending them together must be what one of the orders gives. A config says what to send:

  setup: ./reset.sh
  before:
    - url: http://localhost:8080/reserve?user={{user}}
      capture: {order: json.id}
  race:
    pay:    {url: "http://localhost:8080/pay?order={{order}}"}
    cancel: {url: "http://localhost:8080/cancel?order={{order}}"}
    expire: {run: ./close-unpaid-orders.sh}
    lapse:  {wait: 3s}
  observe:
    - url: http://localhost:8080/orders/{{order}}

Exit codes: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 130 or 143 a signal.`,
		Example: `  seckill race --config order.yaml
  seckill race --config order.yaml --pairs=pay,cancel --for=60s --out junit.xml`,
		Args: files(0, 0),
	}
	options := cli.BindRace(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		suite, err := resolve(options, nil)
		if err != nil {
			return err
		}
		ctx := untilSignal(cmd.Context())
		commandOf := func(pair spec.Pair) string { return options.RaceCommand(suite, pair) }
		r, err := app.Race(ctx, suite, commandOf, console.Stderr())
		if err != nil {
			return err
		}
		return finish(ctx, r, suite.Output)
	}
	return cmd
}
