package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// A scan holds the settings of the scan command.
type scan struct {
	estate                             estate
	config                             configFlag
	failOn                             drift.Severity
	format                             string
	timeout                            time.Duration
	showValues, strict, quiet, verbose bool
}

func newScanCommand() *cobra.Command {
	var s scan
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Scan Terraform roots and CloudFormation stacks",
		Long: `Scan the Terraform roots at or below each PATH, and the CloudFormation stacks
that --stack or --all-stacks names. With neither, scan what driftscan.yaml names,
or else the current directory. The report goes to stdout, and progress to stderr.

Exit codes: 0 no drift, 1 the scan failed somewhere, 2 drift, 3 both.`,
		Example: `  driftscan scan
  driftscan scan infra --workspace prod --var-file prod.tfvars
  driftscan scan --stack orders --region eu-west-1
  driftscan scan infra --all-stacks --format json > report.json`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              s.run,
	}
	s.estate.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	s.config.add(cmd)
	addFormatFlag(cmd, &s.format)
	addFailOnFlag(cmd, &s.failOn)
	flags.BoolVar(&s.showValues, "show-values", false, "also show values that are withheld only as a precaution")
	flags.BoolVar(&s.strict, "strict", false, "fail when a resource cannot be checked, such as one of an unsupported type")
	flags.DurationVar(&s.timeout, "timeout", 0, "stop after this long, such as 20m, and report what was found (default: an hour for each target)")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "show no progress")
	flags.BoolVarP(&s.verbose, "verbose", "v", false, "log what the engines do")
	return cmd
}

func (s *scan) run(cmd *cobra.Command, paths []string) error {
	format, err := report.FormatNamed(s.format)
	if err != nil {
		return err
	}
	if s.timeout < 0 {
		return errors.New("--timeout must not be negative")
	}
	file, err := s.config.load()
	if err != nil {
		return err
	}
	if err := s.estate.choose(cmd, paths, file); err != nil {
		return err
	}
	ctx, stderr := cmd.Context(), cmd.ErrOrStderr()
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.timeout)
		defer cancel()
	}
	var logger *slog.Logger
	if s.verbose {
		logger = slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	engines, closeEngines, err := s.estate.open(ctx, logger)
	if err != nil {
		return err
	}

	scanner := drift.Scanner{Engines: engines, Rules: file.Rules, ShowValues: s.showValues, TargetTimeout: s.timeout}
	stopProgress := func() {}
	if !s.quiet {
		scanner.Progress, stopProgress = report.Progress(stderr, &report.ProgressOptions{Plain: s.verbose})
	}
	rep, _ := scanner.Scan(ctx) // The error is in the report.
	stopProgress()

	// Closing comes first, since a pager can block the report for ever.
	closeErr := closeEngines()
	code := rep.ExitCode(&drift.ExitOptions{Strict: s.strict, FailOn: cmp.Or(s.failOn, file.FailOn)})
	if code&drift.ExitFailed != 0 && !rep.Failed() {
		printError(stderr, errors.New("some resources could not be checked, which --strict counts as a failure"))
	}
	if err := format.Write(cmd.OutOrStdout(), rep, nil); err != nil {
		printError(stderr, fmt.Errorf("writing the report: %w", err))
		code |= drift.ExitFailed
	}
	if closeErr != nil {
		printError(stderr, fmt.Errorf("cleaning up: %w", closeErr))
		code |= drift.ExitFailed
	}
	return exitCode(code)
}
