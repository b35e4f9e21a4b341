package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	_ "time/tzdata" // a small image has no zone files

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/watch"
)

// A watcher holds the settings of the watch command.
type watcher struct {
	scan         scan
	crons        []string
	zone, listen string
	runAtStart   bool
}

func newWatchCommand() *cobra.Command {
	w := watcher{scan: scan{quiet: true}}
	cmd := &cobra.Command{
		Use:   "watch [PATH...]",
		Short: "Scan on cron schedules until stopped",
		Long: `Do what scan does whenever a schedule is due, and serve /metrics and /healthz.
The schedules are those of --schedule, or else those under watch in driftscan.yaml.
Each report goes to stdout, and the log to stderr.

Exit codes: 0 stopped by a signal, 1 could not start or serve.`,
		Example: `  driftscan watch
  driftscan watch infra --schedule '0 9-17 * * MON-FRI' --time-zone Europe/Berlin --history history`,
		RunE: w.run,
	}
	flags := cmd.Flags()
	flags.Var(list{items: &w.crons}, "schedule", "scan at the times of this `cron` expression, such as '0 2 * * *' or @hourly (repeatable)")
	flags.Var(text{&w.zone}, "time-zone", "the `zone` of --schedule, such as Europe/Berlin (default UTC)")
	flags.BoolVar(&w.runAtStart, "run-at-start", false, "also run every schedule once at the start")
	flags.Var(text{&w.listen}, "listen", "serve /metrics and /healthz at this `address`, or off (default "+watch.DefaultAddress+")")
	w.scan.addFlags(cmd)
	cobra.CheckErr(errors.Join(flags.MarkHidden("shard"), flags.MarkHidden("fail-on")))
	return cmd
}

func (w *watcher) run(cmd *cobra.Command, paths []string) error {
	cfg, err := w.scan.estate.load(paths)
	if err != nil {
		return err
	}
	settings, err := w.settings(cmd, cfg.Watch)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	settings.Options.Logger = log
	schedules, err := watch.New(settings.Schedules, func(ctx context.Context, c *watch.Cycle) error {
		return w.cycle(ctx, *cmd, cfg, c)
	}, &settings.Options)
	if err != nil {
		return err
	}
	if err := w.check(cmd, cfg); err != nil {
		return err
	}
	if strings.EqualFold(settings.Listen, config.ListenOff) {
		schedules.Run(cmd.Context())
		return nil
	}
	listener, err := watch.Listen(cmd.Context(), settings.Listen)
	if err != nil {
		return err
	}
	log.Info("serving /metrics and /healthz", "address", listener.Addr())
	return schedules.Serve(cmd.Context(), listener)
}

// settings lays the flags over the file's.
func (w *watcher) settings(cmd *cobra.Command, s config.Watch) (config.Watch, error) {
	switch flags := cmd.Flags(); {
	case flags.Changed("shard") || flags.Changed("fail-on"):
		return s, errors.New("--shard and --fail-on are for scan only")
	case len(w.crons) == 0 && w.zone != "":
		return s, errors.New("--time-zone needs --schedule")
	case len(w.crons)+len(s.Schedules) == 0:
		return s, errors.New("there is no schedule: give --schedule, or watch.schedules in " + config.DefaultFile)
	case flags.Changed("run-at-start"):
		s.Options.RunAtStart = w.runAtStart
	}
	if s.Listen = cmp.Or(w.listen, s.Listen); len(w.crons) > 0 {
		s.Schedules = nil
	}
	for _, cron := range w.crons {
		s.Schedules = append(s.Schedules, watch.Schedule{Cron: cron, TimeZone: w.zone})
	}
	return s, nil
}

// check shows a mistake now, and not when the first schedule is due.
func (w *watcher) check(cmd *cobra.Command, cfg *config.Config) error {
	s := w.scan
	_, alertsErr := s.output.alerts.forScan(cmd.Context(), cfg, drift.Shard{})
	_, investigatorErr := s.output.investigation.investigator(cmd, cfg, drift.Shard{}, false)
	return errors.Join(s.output.prepare(cmd, cfg), alertsErr, investigatorErr,
		s.estate.use(cmd, cfg, func(context.Context, *drift.Scanner) error { return nil }))
}

// cycle runs the scan command. It works on copies and writes its report in one
// piece, since another schedule may be running too.
func (w *watcher) cycle(ctx context.Context, cmd cobra.Command, cfg *config.Config, c *watch.Cycle) error {
	var out bytes.Buffer
	stdout, s := cmd.OutOrStdout(), w.scan
	cmd.SetContext(ctx)
	cmd.SetOut(&out)
	err := s.execute(&cmd, cfg, func(scanner *drift.Scanner, ctx context.Context) (*drift.Report, error) {
		scanner.Progress = nil // two streams would mix in one file
		return c.Scan(ctx, scanner)
	})
	if code, ok := errors.AsType[exitCode](err); ok && code&drift.ExitFailed == 0 {
		err = nil
	}
	if _, writeErr := out.WriteTo(stdout); writeErr != nil {
		return errors.Join(err, fmt.Errorf("writing the report: %w", writeErr))
	}
	return err
}
