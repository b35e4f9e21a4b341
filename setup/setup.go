// Package setup turns a [config.Config] into a Scanner with its engines, as the
// driftscan program does. It links both engines: a program that needs only one
// should make that itself.
package setup

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/engines/terraform/planstore"
)

// Options adjusts [New]. Nil means the defaults.
type Options struct {
	// Logger is handed to the engines.
	Logger *slog.Logger
}

// A Scanner is a [drift.Scanner] that owns its engines. Its Engines, Rules,
// Selector and Request come from the configuration. Set the rest, such as Shard
// and Progress, before scanning.
type Scanner struct {
	drift.Scanner
	terraform *terraform.Engine
	plans     *planstore.Store
}

// New makes the engines that cfg asks for. It runs no program and calls no service.
func New(ctx context.Context, cfg *config.Config, opts *Options) (*Scanner, error) {
	logger := cmp.Or(opts, &Options{}).Logger
	s := &Scanner{Scanner: drift.Scanner{Rules: cfg.Rules, Selector: cfg.Selector, Narrowed: cfg.Narrowed}}
	var asked request
	if cfg.UsesCloudFormation() {
		aws, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithSharedConfigProfile(cfg.Profile))
		if err != nil {
			return nil, drift.Errorf(drift.ErrConfiguration, "loading the AWS configuration: %w", err)
		}
		options := CloudFormationOptions(cfg)
		options.Logger = logger
		s.Engines = append(s.Engines, cloudformation.New(aws, options))
		asked.addStacks(options, aws.Region)
	}
	if paths := cfg.TerraformPaths(); len(paths) > 0 {
		options := TerraformOptions(cfg)
		options.Logger = logger
		var err error
		if location := cfg.Terraform.KeepPlans; location != "" {
			if s.plans, err = planstore.Open(ctx, location); err != nil {
				return nil, err
			}
			options.KeepPlans = s.plans
		}
		if s.terraform, err = terraform.New(paths, options); err != nil {
			_ = s.Close() // nothing has been written
			return nil, err
		}
		s.Engines = append(s.Engines, s.terraform)
		asked.addRoots(paths, options)
	}
	s.Request = asked.String()
	return s, nil
}

// Close releases what the engines keep. Call it after the last scan.
func (s *Scanner) Close() (err error) {
	if s.terraform != nil {
		err = s.terraform.Close()
	}
	if s.plans != nil {
		err = errors.Join(err, s.plans.Close())
	}
	return err
}

// TerraformOptions returns the options that cfg gives the Terraform engine.
func TerraformOptions(cfg *config.Config) *terraform.Options {
	tf := cfg.Terraform
	opts := &terraform.Options{
		Include: tf.Include, Exclude: tf.Exclude, PathPatterns: tf.PathPatterns, Refs: tf.Refs,
		Binary: tf.Binary, Workspaces: tf.Workspaces, VarFiles: tf.VarFiles,
		BackendConfigFiles: tf.BackendConfigFiles, BackendConfig: tf.BackendConfig, Env: tf.Env,
		Terragrunt: tf.Terragrunt, TerragruntHooks: tf.TerragruntHooks,
		Mode: tf.Mode, Targets: tf.Targets, AllowEmptyState: tf.AllowEmptyState,
		Parallelism: tf.Parallelism, Concurrency: cfg.Concurrency, ReadsPerSecond: tf.ReadsPerSecond,
		NoProviderHost: tf.NoProviderHost, CacheDir: tf.CacheDir,
	}
	for _, o := range tf.Overrides {
		opts.Overrides = append(opts.Overrides, terraform.Override{
			Paths: o.Paths, Selector: o.Selector, Labels: o.Labels, Variants: o.Variants,
			Binary: o.Binary, Workspaces: o.Workspaces, VarFiles: o.VarFiles,
			BackendConfigFiles: o.BackendConfigFiles, BackendConfig: o.BackendConfig, Env: o.Env,
			AllowEmptyState: o.AllowEmptyState,
		})
	}
	if cfg.Profile != "" {
		// Credentials in the environment outrank AWS_PROFILE, and would have the
		// two engines look at different accounts.
		opts.Env = map[string]string{
			"AWS_WEB_IDENTITY_TOKEN_FILE": "", "AWS_SESSION_TOKEN": "",
			"AWS_ACCESS_KEY_ID": "", "AWS_ACCESS_KEY": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_SECRET_KEY": "",
		}
		maps.Copy(opts.Env, tf.Env)
		opts.Env["AWS_PROFILE"] = cfg.Profile
	}
	return opts
}

// CloudFormationOptions returns the options that cfg gives the CloudFormation engine.
func CloudFormationOptions(cfg *config.Config) *cloudformation.Options {
	cfn := cfg.CloudFormation
	opts := &cloudformation.Options{
		Stacks: cfn.Stacks, Tags: cfn.Tags, TagLabels: cfn.TagLabels, SkipNested: cfn.SkipNested,
		StackSets: cfn.StackSets, DelegatedAdmin: cfn.DelegatedAdmin, SkipStacks: !cfn.HasStacks(),
		Regions: cfn.Regions, Profiles: cfn.Profiles, Roles: cfn.Roles, ExternalID: cfn.ExternalID,
		Concurrency: cfg.Concurrency, RequestsPerSecond: cfn.RequestsPerSecond,
	}
	if org := cfn.Organization; !org.IsZero() {
		opts.Organization = &cloudformation.Organization{Role: org.Role, Units: org.Units, Exclude: org.Exclude}
	}
	return opts
}
