package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/terraform"
)

// An estate says what to scan. Any command that needs engines can take its flags.
type estate struct {
	paths         []string
	terraform     terraform.Options
	backendConfig []string

	allStacks      bool
	cloudFormation cloudformation.Options

	profile     string
	concurrency int

	terraformFlags, cloudFormationFlags flagGroup
}

func (e *estate) addFlags(cmd *cobra.Command) {
	tf := newFlagGroup()
	tf.Var(list{&e.terraform.Workspaces, true}, "workspace", "scan the Terraform workspace with this `name` (repeatable)")
	tf.Var(list{&e.terraform.Targets, false}, "target", "read only the resource or module at this `address` (repeatable)")
	tf.Func("mode", "the `mode`: refresh (default) compares the cloud with the state, and plan also with the code", func(mode string) error {
		if e.terraform.Mode = drift.Mode(mode); e.terraform.Mode != drift.ModeRefresh && e.terraform.Mode != drift.ModePlan {
			return errors.New("choose from: refresh, plan")
		}
		return nil
	})
	tf.Var(list{&e.terraform.VarFiles, false}, "var-file", "take Terraform variables from this `file` (repeatable)")
	tf.Var(list{&e.backendConfig, false}, "backend-config", "a backend `setting`: KEY=VALUE or a file (repeatable)")
	tf.StringVar(&e.terraform.Binary, "binary", "", "the `program` to run: terraform, tofu or a path")
	tf.IntVar(&e.terraform.Parallelism, "parallelism", 0, "read at most `n` resources of a root at once")
	tf.BoolVar(&e.terraform.AllowEmptyState, "allow-empty-state", false, "do not fail on a root whose state is missing or empty")
	tf.BoolVar(&e.terraform.NoProviderHost, "no-provider-host", false, "let Terraform start the providers itself")

	cfn := newFlagGroup()
	cfn.Var(list{&e.cloudFormation.Stacks, true}, "stack", "scan the CloudFormation stack with this `name` or ARN (repeatable)")
	cfn.BoolVar(&e.allStacks, "all-stacks", false, "scan every CloudFormation stack")
	cfn.Var(list{&e.cloudFormation.Regions, true}, "region", "look for stacks in the region with this `name` (repeatable)")

	e.terraformFlags, e.cloudFormationFlags = tf, cfn
	flags := cmd.Flags()
	flags.AddFlagSet(tf.FlagSet)
	flags.AddFlagSet(cfn.FlagSet)
	completeWith(cmd, "mode", string(drift.ModeRefresh), string(drift.ModePlan))
	flags.StringVar(&e.profile, "profile", "", "use the AWS profile with this `name`, in both engines")
	flags.IntVar(&e.concurrency, "concurrency", 0, "scan at most `n` roots, and n stacks, at once")
}

func (e *estate) hasStacks() bool { return e.allStacks || len(e.cloudFormation.Stacks) > 0 }

// choose settles what to scan: what the command line names, or else what the file
// does. A flag that no engine would read is an error, since its user expects
// something to be scanned that would not be.
func (e *estate) choose(cmd *cobra.Command, paths []string, file *config.Config) error {
	switch {
	case slices.Contains(paths, ""):
		return errors.New("a PATH is empty")
	case e.profile == "" && cmd.Flags().Changed("profile"):
		return errors.New("--profile is empty")
	case e.allStacks && len(e.cloudFormation.Stacks) > 0:
		return errors.New("give either --stack or --all-stacks")
	case e.concurrency < 0 || e.terraform.Parallelism < 0:
		return errors.New("--concurrency and --parallelism must not be negative")
	}
	if len(paths) == 0 && !e.hasStacks() {
		paths, e.cloudFormation.Stacks, e.allStacks = file.Terraform.Paths, file.CloudFormation.Stacks, file.CloudFormation.AllStacks
	}
	if len(e.cloudFormation.Regions) == 0 {
		e.cloudFormation.Regions = file.CloudFormation.Regions
	}
	e.paths = paths
	switch {
	case !e.hasStacks():
		if len(paths) == 0 {
			e.paths = []string{"."}
		}
		return e.cloudFormationFlags.refuse("--stack or --all-stacks: it is for CloudFormation only")
	case len(paths) == 0:
		return e.terraformFlags.refuse("a PATH, such as \".\": it is for Terraform only")
	}
	return nil
}

// open returns the engines. The caller must call closeAll after using them.
func (e *estate) open(ctx context.Context, logger *slog.Logger) (engines []drift.Engine, closeAll func() error, err error) {
	if e.hasStacks() {
		cfg, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithSharedConfigProfile(e.profile))
		if err != nil {
			return nil, nil, drift.Errorf(drift.ErrConfiguration, "loading the AWS configuration: %w", err)
		}
		opts := e.cloudFormation
		opts.Concurrency, opts.Logger = e.concurrency, logger
		engines = append(engines, cloudformation.New(cfg, &opts))
	}
	if len(e.paths) == 0 {
		return engines, func() error { return nil }, nil
	}
	tf, err := terraform.New(e.paths, e.terraformOptions(logger))
	if err != nil {
		return nil, nil, err
	}
	return append(engines, tf), tf.Close, nil
}

func (e *estate) terraformOptions(logger *slog.Logger) *terraform.Options {
	opts := e.terraform
	opts.Concurrency, opts.Logger = e.concurrency, logger
	opts.BackendConfig = map[string]string{}
	for _, setting := range e.backendConfig {
		if key, value, ok := strings.Cut(setting, "="); ok {
			opts.BackendConfig[key] = value
		} else {
			opts.BackendConfigFiles = append(opts.BackendConfigFiles, setting)
		}
	}
	if e.profile != "" {
		// Credentials in the environment outrank AWS_PROFILE, and would have the
		// two engines look at different accounts.
		opts.Env = map[string]string{
			"AWS_PROFILE": e.profile, "AWS_WEB_IDENTITY_TOKEN_FILE": "", "AWS_SESSION_TOKEN": "",
			"AWS_ACCESS_KEY_ID": "", "AWS_ACCESS_KEY": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_SECRET_KEY": "",
		}
	}
	return &opts
}
