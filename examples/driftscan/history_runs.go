package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/drift/history"
)

// logChanges tells of a run's news, of which the report knows nothing. A state
// that cannot be trusted is told even with --quiet.
func logChanges(cmd *cobra.Command) func(*history.Changes) {
	return func(changes *history.Changes) {
		count := map[history.Status]int{}
		for _, t := range changes.Targets {
			for _, f := range t.Findings {
				if count[f.Status]++; f.Kind == history.KindState {
					fmt.Fprintf(cmd.ErrOrStderr(), "driftscan: the state of %q cannot be trusted: %q\n", t.Target.ID, f.Message)
				}
			}
		}
		if quiet, _ := cmd.Flags().GetBool("quiet"); !quiet { // not every command has it
			fmt.Fprintf(cmd.ErrOrStderr(), "History: %d new, %d changed, %d ongoing, %d ignored, %d resolved, %d dropped.\n",
				count[history.New], count[history.Changed], count[history.Ongoing], count[history.Ignored], count[history.Resolved], count[history.Dropped])
		}
	}
}

func (q *historyQuery) listRuns(ctx context.Context, w io.Writer, h *history.History, period history.Period) error {
	runs, err := h.Runs(ctx, &history.RunsOptions{Until: period.To, Limit: q.limit})
	if err != nil {
		return err
	}
	if q.format == "json" {
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(runs)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FINISHED (UTC)\tSTATUS\tOPEN\tNEW\tCHANGED\tENDED\tRUN")
	for _, r := range runs {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%s\n", r.FinishedAt.Format(time.DateTime), r.Verdict, r.Open, r.New, r.Changed, r.Ended, r.ID)
	}
	return table.Flush()
}
