package main

import (
	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/setup"
)

func newReportCommand() *cobra.Command {
	var file configFlag
	var out output
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge the JSON reports of shards, or show a saved report",
		Long: `Merge the JSON reports of all shards of a scan into the report that one scan
would have given, or write one saved report in another format. A folder stands
for the .json files in it. A shard that is missing, doubled or from another scan
is a failure. The exit codes are those of scan.`,
		Example: `  driftscan report shards/
  driftscan report shard-*.json --format json > report.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			cfg, err := file.load()
			if err != nil {
				return err
			}
			if err := out.prepare(cmd, cfg, names...); err != nil {
				return err
			}
			saved := setup.ReadFiles(names)
			if out.followUp, err = out.alerts.followUp(cmd.Context(), cfg, saved.IsFinished()); err != nil {
				return err
			}
			if out.investigator, err = out.investigation.investigator(cmd, cfg, drift.Shard{}, saved.IsFinished()); err != nil {
				return err
			}
			rep, _ := saved.Merge(cfg.Rules) // The error is in the report.
			if !out.showValues {
				rep = rep.Withhold()
			}
			return out.deliver(cmd, rep)
		},
	}
	cmd.Flags().SortFlags = false
	file.add(cmd)
	out.addFlags(cmd)
	out.investigation.addFlags(cmd)
	out.alerts.addFlags(cmd)
	return cmd
}
