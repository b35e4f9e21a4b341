package config

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// With returns c with the settings of top, such as a command line's, laid over it.
//
// A value or a list in top replaces c's. Rules, exclusions, var files and backend
// settings are added. If top names any path, stack, tag or StackSet, it alone says
// which are scanned, and likewise for accounts.
func (c *Config) With(top *Config) *Config {
	out := *c
	out.Terraform, out.CloudFormation = c.Terraform.with(top.Terraform), c.CloudFormation.with(top.CloudFormation)
	if cfn, named := &out.CloudFormation, top.CloudFormation; len(top.Terraform.Paths) > 0 || top.UsesCloudFormation() {
		out.Terraform.Paths = top.Terraform.Paths
		cfn.Stacks, cfn.AllStacks, cfn.Tags, cfn.StackSets = named.Stacks, named.AllStacks, named.Tags, named.StackSets
		cfn.DelegatedAdmin = named.DelegatedAdmin || cfn.DelegatedAdmin && len(cfn.StackSets) > 0
	}
	if !top.Selector.IsZero() {
		out.Selector = top.Selector
	}
	out.Profile, out.Concurrency, out.FailOn = cmp.Or(top.Profile, c.Profile), cmp.Or(top.Concurrency, c.Concurrency), cmp.Or(top.FailOn, c.FailOn)
	out.Rules.Ignore, out.Rules.Severity = slices.Concat(top.Rules.Ignore, c.Rules.Ignore), slices.Concat(top.Rules.Severity, c.Rules.Severity)
	out.Narrowed = c.Narrowed || c.leavesOut(&out)
	return &out
}

func (t Terraform) with(top Terraform) Terraform {
	t.Include, t.Exclude = or(top.Include, t.Include), slices.Concat(t.Exclude, top.Exclude)
	t.PathPatterns, t.Refs, t.Targets = or(top.PathPatterns, t.PathPatterns), or(top.Refs, t.Refs), or(top.Targets, t.Targets)
	t.Terragrunt, t.Mode, t.CacheDir = cmp.Or(top.Terragrunt, t.Terragrunt), cmp.Or(top.Mode, t.Mode), cmp.Or(top.CacheDir, t.CacheDir)
	t.KeepPlans = cmp.Or(top.KeepPlans, t.KeepPlans)
	t.Parallelism, t.ReadsPerSecond = cmp.Or(top.Parallelism, t.Parallelism), cmp.Or(top.ReadsPerSecond, t.ReadsPerSecond)
	t.TerragruntHooks, t.NoProviderHost = t.TerragruntHooks || top.TerragruntHooks, t.NoProviderHost || top.NoProviderHost
	if len(t.Overrides) == 0 {
		t.RootSettings = t.RootSettings.with(top.RootSettings)
	} else if !reflect.ValueOf(top.RootSettings).IsZero() {
		// Only an override can outrank the overrides.
		t.Overrides = append(slices.Clip(t.Overrides), Override{RootSettings: top.RootSettings})
	}
	t.Overrides = slices.Concat(t.Overrides, top.Overrides)
	return t
}

func (s RootSettings) with(top RootSettings) RootSettings {
	return RootSettings{
		Binary: cmp.Or(top.Binary, s.Binary), Workspaces: or(top.Workspaces, s.Workspaces),
		VarFiles: slices.Concat(s.VarFiles, top.VarFiles), BackendConfigFiles: slices.Concat(s.BackendConfigFiles, top.BackendConfigFiles),
		BackendConfig: laidOver(s.BackendConfig, top.BackendConfig), Env: laidOver(s.Env, top.Env),
		AllowEmptyState: s.AllowEmptyState || top.AllowEmptyState,
	}
}

func (c CloudFormation) with(top CloudFormation) CloudFormation {
	c.Regions, c.TagLabels = or(top.Regions, c.Regions), or(top.TagLabels, c.TagLabels)
	c.SkipNested, c.DelegatedAdmin = c.SkipNested || top.SkipNested, c.DelegatedAdmin || top.DelegatedAdmin
	c.ExternalID, c.RequestsPerSecond = cmp.Or(top.ExternalID, c.ExternalID), cmp.Or(top.RequestsPerSecond, c.RequestsPerSecond)
	org := c.Organization
	if top.HasAccounts() {
		c.Profiles, c.Roles, c.Organization = top.Profiles, top.Roles, Organization{}
		if len(top.Roles) == 0 && top.Organization.IsZero() {
			c.ExternalID = top.ExternalID
		}
	}
	if own := top.Organization; !own.IsZero() {
		c.Organization = Organization{Role: cmp.Or(own.Role, org.Role), Units: or(own.Units, org.Units), Exclude: slices.Concat(org.Exclude, own.Exclude)}
	}
	return c
}

func or(top, under []string) []string {
	if len(top) > 0 {
		return top
	}
	return under
}

func laidOver(under, top map[string]string) map[string]string {
	if len(top) == 0 {
		return under
	}
	all := map[string]string{}
	maps.Copy(all, under)
	maps.Copy(all, top)
	return all
}
