package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/canary"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/setup"
)

func newCanaryCommand() *cobra.Command {
	var e estate
	var a alerts
	var c canary.Canary
	var yes bool
	var profile string
	cmd := &cobra.Command{
		Use:   "canary --resource ARN [PATH...]",
		Short: "Tag one resource, and check that the drift is found and alerted on",
		Long: `Set the tag drift-canary on one AWS resource, scan, check that the finding and its
alert came through, and remove the tag. The alerts are real, with high severity.
This is the only command that changes anything in a cloud account.

Exit codes: 0 the whole pipe fired, 1 it did not.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			cfg, err := e.load(paths)
			if err != nil {
				return err
			}
			if !e.shard.IsZero() {
				return errors.New("a shard does not alert, so it cannot be tried: leave out --shard")
			}
			if c.FollowUp, err = a.followUp(cmd.Context(), cfg, false); err != nil {
				return err
			}
			if c.Config, err = setup.AWSConfig(cmd.Context(), cmp.Or(profile, cfg.Profile)); err != nil {
				return err
			}
			c.Confirm = func(ctx context.Context, question string) bool { return yes || ask(ctx, cmd, question) }
			return e.use(cmd, cfg, func(ctx context.Context, scanner *drift.Scanner) error {
				c.Scanner = scanner
				outcome, err := c.Run(ctx)
				if outcome.Address != "" {
					fmt.Fprintln(cmd.OutOrStdout(), outcome)
				}
				return err
			})
		},
	}
	cmd.Flags().Var(text{&c.ARN}, "resource", "the `ARN` of a managed resource to tag")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask for confirmation")
	cmd.Flags().Var(text{&profile}, "tag-profile", "set and remove the tag with this AWS `profile` (default: the scan's)")
	cobra.CheckErr(cmd.MarkFlagRequired("resource"))
	e.addFlags(cmd)
	a.addFlags(cmd)
	return cmd
}

// ask takes nothing but the word yes, and gives up when ctx ends.
func ask(ctx context.Context, cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question, " Type yes: ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- line
	}()
	select {
	case line := <-answer:
		return strings.EqualFold(strings.TrimSpace(line), "yes")
	case <-ctx.Done():
		return false
	}
}
