package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/setup"
)

// An alerts holds the flags for what follows a scan: the history and the alerts.
type alerts struct {
	history  string
	webhooks []string
	off      bool
}

func (a *alerts) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(text{&a.history}, "history", "record the run in this `folder` or s3:// URL, and alert only on what has changed")
	flags.Var(list{items: &a.webhooks}, "webhook", "send alerts to this `URL`, Slack's or your own, signed with $"+setup.WebhookSecretEnv+" (repeatable)")
	flags.BoolVar(&a.off, "no-alerts", false, "leave out the alerts and the history of the configuration file")
}

// followUp comes before the scan, so that a mistake costs no time. With
// flagsOnly, the file's routes and history are left out.
func (a *alerts) followUp(ctx context.Context, cfg *config.Config, flagsOnly bool) (*notify.FollowUp, error) {
	own := *cfg
	if flagsOnly || a.off {
		own.Alerts.Routes, own.History.Location = nil, ""
	}
	own.History.Location = cmp.Or(a.history, own.History.Location)
	return setup.NewFollowUp(ctx, &own, a.webhooks...)
}

// forScan refuses the flags on a shard, whose job would believe that it alerts.
func (a *alerts) forScan(ctx context.Context, cfg *config.Config, shard drift.Shard) (*notify.FollowUp, error) {
	if !shard.IsZero() && (a.history != "" || len(a.webhooks) > 0) {
		return nil, errors.New("a shard neither alerts nor records: give --webhook and --history to the report command that merges the shards")
	}
	return a.followUp(ctx, cfg, !shard.IsZero())
}
