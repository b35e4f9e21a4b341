package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/report"
)

// A historyQuery holds the settings of the history command.
type historyQuery struct {
	config                       configFlag
	location, at, format, forget string
	runs                         bool
	limit                        int
}

func newHistoryCommand() *cobra.Command {
	var q historyQuery
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Show what is open, or what had drifted on some day",
		Long: `Show the open findings of a history, each with since when, as a report in any
format. With --at, show those of a day or a moment. Times are UTC.

Exit codes: 0 the question was answered, 1 it was not.`,
		Example: `  driftscan history --history s3://acme-drift/prod
  driftscan history --at "13 August"
  driftscan history --at yesterday --format html > drift.html
  driftscan history --runs`,
		Args: cobra.NoArgs,
		RunE: q.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(text{&q.location}, "history", "the history's `folder` or s3:// URL (default: that of the configuration file)")
	flags.Var(text{&q.at}, "at", "a `date`, such as 2027-08-13, \"13 Aug 14:00\", yesterday or \"3 days ago\" (default: now)")
	flags.BoolVar(&q.runs, "runs", false, "list the runs, the latest first, as text or json")
	flags.IntVar(&q.limit, "limit", 50, "the most runs to list; 0 for all")
	flags.Var(text{&q.forget}, "forget", "drop the findings of this `target`, which no scan will look for again")
	addFormatFlag(cmd, &q.format)
	q.config.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("forget", "at")
	cmd.MarkFlagsMutuallyExclusive("forget", "runs")
	return cmd
}

func (q *historyQuery) run(cmd *cobra.Command, _ []string) error {
	cfg, err := q.config.load()
	if err != nil {
		return err
	}
	location := cmp.Or(q.location, cfg.History.Location)
	switch {
	case location == "":
		return errors.New("give --history, or set history in the configuration file")
	case cmd.Flags().Changed("limit") && (!q.runs || q.limit < 0):
		return errors.New("--limit needs --runs, and must not be negative")
	case q.runs && q.format != "text" && q.format != "json":
		return errors.New("--runs writes text or json")
	}
	var period history.Period
	if q.at != "" {
		if period, err = history.ParsePeriod(q.at, time.Now()); err != nil {
			return fmt.Errorf("--at: %w", err)
		}
	}
	ctx := cmd.Context()
	h, err := history.Open(ctx, location, &history.Options{MustExist: true})
	if err != nil {
		return err
	}
	defer h.Close()
	switch {
	case q.forget != "":
		return h.Forget(ctx, q.forget)
	case q.runs:
		return q.listRuns(ctx, cmd.OutOrStdout(), h, period)
	}
	return q.show(cmd, h, period)
}

func (q *historyQuery) show(cmd *cobra.Command, h *history.History, period history.Period) error {
	format, err := report.FormatNamed(q.format)
	if err != nil {
		return err
	}
	changes, err := h.During(cmd.Context(), period)
	if err != nil {
		return err
	}
	rep, err := h.Report(cmd.Context(), changes.Run)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "As of %s UTC, run %q.\n", changes.At.Format(time.DateTime), changes.Run)
	return format.Write(cmd.OutOrStdout(), changes.Estate(rep), nil)
}
