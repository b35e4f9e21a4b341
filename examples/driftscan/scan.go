package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// A scan holds the settings of the scan command.
type scan struct {
	estate        estate
	output        output
	dryRun, quiet bool
}

func newScanCommand() *cobra.Command {
	var s scan
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Scan Terraform roots and CloudFormation stacks",
		Long: `Scan the Terraform roots at or below each PATH, and the CloudFormation stacks
that --stack, --all-stacks, --tag or --stack-set names. With neither, scan what
driftscan.yaml names, or else the current directory. The report goes to stdout,
and progress to stderr.

Exit codes: 0 no drift, 1 the scan failed somewhere, 2 drift, 3 both.`,
		Example: `  driftscan scan
  driftscan scan infra --workspace prod --var-file prod.tfvars
  driftscan scan --stack orders --region eu-west-1
  driftscan scan --all-stacks --org-role driftscan --dry-run
  driftscan scan infra --all-stacks --shard 0/4 --format json > shards/0.json`,
		RunE: s.run,
	}
	s.addFlags(cmd)
	cmd.Flags().BoolVar(&s.dryRun, "dry-run", false, "print what would run, and start no init, plan or detection")
	cmd.Flags().BoolVarP(&s.quiet, "quiet", "q", false, "show no progress")
	return cmd
}

// addFlags adds those that the watch command takes too.
func (s *scan) addFlags(cmd *cobra.Command) {
	s.estate.addFlags(cmd)
	s.output.addFlags(cmd)
	s.output.investigation.addFlags(cmd)
	s.output.alerts.addFlags(cmd)
}

func (s *scan) run(cmd *cobra.Command, paths []string) error {
	cfg, err := s.estate.load(paths)
	if err != nil {
		return err
	}
	return s.execute(cmd, cfg, (*drift.Scanner).Scan)
}

// execute does all that belongs to one scan, which it leaves to scanWith.
func (s *scan) execute(cmd *cobra.Command, cfg *config.Config, scanWith func(*drift.Scanner, context.Context) (*drift.Report, error)) (err error) {
	if err := s.output.prepare(cmd, cfg); err != nil {
		return err
	}
	if s.dryRun {
		return dryRun(cmd, &s.estate, cfg, s.output.formatName)
	}
	if s.output.followUp, err = s.output.alerts.forScan(cmd.Context(), cfg, s.estate.shard); err != nil {
		return err
	}
	if s.output.investigator, err = s.output.investigation.investigator(cmd, cfg, s.estate.shard, false); err != nil {
		return s.output.followUp.NotStarted(cmd.Context(), err)
	}
	var rep *drift.Report
	err = s.estate.use(cmd, cfg, func(ctx context.Context, scanner *drift.Scanner) error {
		scanner.ShowValues = s.output.showValues
		if !s.quiet {
			var stop func()
			scanner.Progress, stop = report.Progress(cmd.ErrOrStderr(), &report.ProgressOptions{Plain: s.estate.verbose})
			defer stop()
		}
		scanner.Progress = s.output.outputs.Progress(scanner.Progress)
		rep, _ = scanWith(scanner, ctx) // The error is in the report.
		return nil
	})
	if rep == nil {
		return s.output.followUp.NotStarted(cmd.Context(), err)
	}
	return s.output.deliver(cmd, rep, err)
}
