package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

func newAuditCommand() *cobra.Command {
	var e estate
	var format string
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "List what could hide drift, from the code alone",
		Long: `List every ignore_changes in the roots and their modules, the roots without a
lock file, and the ignore rules that have expired. It runs no Terraform and calls
no cloud. It exits with 1 only if some code could not be read.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			asJSON := strings.EqualFold(format, "json")
			if !asJSON && !strings.EqualFold(format, "text") {
				return errors.New("the --format of an audit is text or json")
			}
			cfg, err := e.load(paths)
			if err != nil {
				return err
			}
			var audit *drift.Audit
			if err := e.use(cmd, cfg, func(ctx context.Context, scanner *drift.Scanner) (err error) {
				audit, err = scanner.Audit(ctx)
				return err
			}); err != nil {
				return err
			}
			if asJSON {
				err = report.AuditJSON(cmd.OutOrStdout(), audit)
			} else {
				err = report.Audit(cmd.OutOrStdout(), audit, nil)
			}
			if err == nil && len(audit.Errors) > 0 {
				return exitCode(drift.ExitFailed)
			}
			return err
		},
	}
	e.addFlags(cmd)
	cmd.Flags().StringVar(&format, "format", "text", "`text` or json")
	completeWith(cmd, "format", "text", "json")
	return cmd
}
