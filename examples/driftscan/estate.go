package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/setup"
)

// An estate says what to scan. Any command that needs engines can take its flags.
type estate struct {
	file    configFlag
	given   config.Config // what the flags say
	shard   drift.Shard
	timeout time.Duration
	verbose bool

	terraformFlags, cloudFormationFlags flagGroup
}

func (e *estate) addFlags(cmd *cobra.Command) {
	e.terraformFlags, e.cloudFormationFlags = terraformFlags(&e.given.Terraform), cloudFormationFlags(&e.given.CloudFormation)
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.AddFlagSet(e.terraformFlags.FlagSet)
	flags.AddFlagSet(e.cloudFormationFlags.FlagSet)
	completeWith(cmd, "mode", string(drift.ModeRefresh), string(drift.ModePlan))
	flags.Func("selector", "keep only the targets whose labels meet these `conditions`, such as env!=dev,team=pay* (repeatable)", func(arg string) error {
		s, err := drift.ParseSelector(arg)
		if err != nil {
			return err
		} else if s.IsZero() {
			return errEmpty
		}
		e.given.Selector, err = drift.ParseSelector(s.String() + "," + e.given.Selector.String())
		return err
	})
	flags.Func("shard", "take only share I of N, written `I/N`, with I from 0", func(arg string) (err error) {
		e.shard, err = drift.ParseShard(arg)
		return err
	})
	flags.Var(text{&e.given.Profile}, "profile", "use the AWS profile with this `name`, in both engines")
	flags.IntVar(&e.given.Concurrency, "concurrency", 0, "scan at most `n` roots, and n stacks, at once")
	flags.DurationVar(&e.timeout, "timeout", 0, "stop after this long, such as 20m, and report what was found (default: an hour for each target)")
	e.file.add(cmd)
	flags.BoolVarP(&e.verbose, "verbose", "v", false, "log what the engines do")
}

// load returns the configuration file with the command line laid over it. A flag
// that no engine would read is an error, since its user expects something to be
// scanned that would not be.
func (e *estate) load(paths []string) (*config.Config, error) {
	switch given := &e.given; {
	case slices.Contains(paths, ""):
		return nil, errors.New("a PATH is empty")
	case given.CloudFormation.AllStacks && len(given.CloudFormation.Stacks) > 0:
		return nil, errors.New("give either --stack or --all-stacks")
	case given.Concurrency < 0 || given.Terraform.Parallelism < 0 || e.timeout < 0:
		return nil, errors.New("--concurrency, --parallelism and --timeout must not be negative")
	}
	file, err := e.file.load()
	if err != nil {
		return nil, err
	}
	e.given.Terraform.Paths = paths
	cfg := file.With(&e.given)
	switch {
	case !cfg.UsesCloudFormation():
		return cfg, e.cloudFormationFlags.refuse("--stack, --all-stacks, --tag or --stack-set: it is for CloudFormation only")
	case len(cfg.TerraformPaths()) == 0:
		return cfg, e.terraformFlags.refuse("a PATH, such as \".\": it is for Terraform only")
	}
	return cfg, nil
}

// use calls f with a scanner for cfg, under the time limit, and then closes the
// engines. Print after it has returned, since a pager can block output for ever.
func (e *estate) use(cmd *cobra.Command, cfg *config.Config, f func(context.Context, *drift.Scanner) error) error {
	ctx := cmd.Context()
	if e.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, e.timeout)
		defer cancel()
	}
	var opts setup.Options
	if e.verbose {
		opts.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	scanner, err := setup.New(ctx, cfg, &opts)
	if err != nil {
		return err
	}
	scanner.Shard, scanner.TargetTimeout = e.shard, e.timeout
	err = f(ctx, &scanner.Scanner)
	if closeErr := scanner.Close(); closeErr != nil {
		return errors.Join(err, drift.Errorf(drift.ErrInternal, "cleaning up: %w", closeErr))
	}
	return err
}
