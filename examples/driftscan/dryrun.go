package main

import (
	"bufio"
	"context"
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
