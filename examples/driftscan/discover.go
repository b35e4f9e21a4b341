package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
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

func dryRun(cmd *cobra.Command, e *estate, cfg *config.Config, format string) error {
	write := writeSteps
	if strings.EqualFold(format, "json") {
		write = writeJSON[drift.Description]
	} else if !strings.EqualFold(format, "text") {
		return errors.New("the --format of a dry run is text or json")
	}
	var all []drift.Description
	err := e.use(cmd, cfg, func(ctx context.Context, scanner *drift.Scanner) (err error) {
		all, err = scanner.DryRun(ctx)
		return err
	})
	if all == nil {
		return err
	}
	return errors.Join(err, write(cmd.OutOrStdout(), all))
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

func writeSteps(w io.Writer, all []drift.Description) error {
	out := bufio.NewWriter(w)
	for _, d := range all {
		heading := d.Target.Engine + " " + d.Target.ID
		for _, key := range slices.Sorted(maps.Keys(d.Target.Labels)) {
			heading += "  " + key + "=" + d.Target.Labels[key]
		}
		fmt.Fprintln(out, printable(heading))
		for _, step := range d.Steps {
			fmt.Fprintln(out, "  -", printable(step))
		}
		if d.Error != nil {
			fmt.Fprintln(out, "  ! would fail:", printable(d.Error.Message))
		}
	}
	fmt.Fprintf(out, "Dry run: nothing was scanned. Targets: %d.\n", len(all))
	return out.Flush()
}

// printable quotes a line that a terminal would not show as it is.
func printable(line string) string {
	if strings.ContainsFunc(line, func(r rune) bool { return !strconv.IsPrint(r) }) {
		line = strconv.Quote(line)
	}
	return inert.Replace(line)
}
