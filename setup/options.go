package setup

import (
	"maps"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/engines/cloudformation"
	"github.com/driftscan/driftscan/engines/terraform"
)

// terraformOptions returns the options that cfg gives the Terraform engine.
func terraformOptions(cfg *config.Config) *terraform.Options {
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

// cloudFormationOptions returns the options that cfg gives the CloudFormation engine.
func cloudFormationOptions(cfg *config.Config) *cloudformation.Options {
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
