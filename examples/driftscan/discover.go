package main

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/drift"
)

func newDiscoverCommand() *cobra.Command {
	var e estate
	cmd := &cobra.Command{
		Use:   "discover [PATH...]",
		Short: "Print what there is to scan, as a JSON array",
		Long: `Print the targets that scan would scan, with their labels, as a JSON array.
It runs no Terraform and starts no detection. If it finds nothing, finds a target
twice or fails anywhere, it prints no list and exits with 1.`,
		Example: `  driftscan discover | jq -r '.[].id'
  driftscan discover infra --path-pattern 'infra/{team}/{env}' --selector env=prod`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			cfg, err := e.load(paths)
			if err != nil {
				return err
			}
			var targets []drift.Target
			if err := e.use(cmd, cfg, func(ctx context.Context, scanner *drift.Scanner) (err error) {
				targets, err = scanner.Discover(ctx)
				return err
			}); err != nil {
				return err
			}
			return writeJSON(cmd.OutOrStdout(), targets)
		},
	}
	e.addFlags(cmd)
	return cmd
}

// inert keeps a name from passing for a command to a CI system's log.
var inert = strings.NewReplacer("##", `#\u0023`)

func writeJSON[T any](w io.Writer, items []T) error {
	data, err := json.MarshalIndent(items, "", "  ")
	if err == nil {
		_, err = inert.WriteString(w, string(data)+"\n")
	}
	return err
}
