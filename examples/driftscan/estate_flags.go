package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
)

func terraformFlags(tf *config.Terraform) flagGroup {
	g := newFlagGroup()
	g.Var(list{&tf.Include, false}, "include", "keep only the roots whose path matches this `glob` (repeatable)")
	g.Var(list{&tf.Exclude, false}, "exclude", "leave out the roots whose path matches this `glob` (repeatable)")
	g.Var(list{&tf.PathPatterns, false}, "path-pattern", "turn folders into labels by this `pattern`, such as infra/{team}/{env} (repeatable)")
	g.Var(list{&tf.Refs, true}, "ref", "scan this Git `ref` in place of the working tree (repeatable)")
	g.Var(list{&tf.Workspaces, true}, "workspace", "scan only the Terraform workspace with this `name` (repeatable)")
	g.Var(list{&tf.Targets, false}, "target", "read only the resource or module at this `address` (repeatable)")
	g.Func("mode", "the `mode`: refresh (default) compares the cloud with the state, and plan also with the code", func(mode string) error {
		if tf.Mode = drift.Mode(mode); tf.Mode != drift.ModeRefresh && tf.Mode != drift.ModePlan {
			return errors.New("choose from: refresh, plan")
		}
		return nil
	})
	g.Var(list{&tf.VarFiles, false}, "var-file", "take Terraform variables from this `file` (repeatable)")
	g.Func("backend-config", "a backend `setting`: KEY=VALUE or a file (repeatable)", func(setting string) error {
		if key, value, ok := strings.Cut(setting, "="); ok {
			put(&tf.BackendConfig, key, value)
			return nil
		}
		return list{&tf.BackendConfigFiles, false}.Set(setting)
	})
	g.Var(text{&tf.Binary}, "binary", "the `program` to run: terraform, tofu or a path")
	g.Var(text{&tf.Terragrunt}, "terragrunt", "the `program` to run for Terragrunt units")
	g.BoolVar(&tf.TerragruntHooks, "terragrunt-hooks", false, "run the hooks that come before a unit's plan, which can change anything")
	g.IntVar(&tf.Parallelism, "parallelism", 0, "read at most `n` resources of a root at once")
	g.Float64Var(&tf.ReadsPerSecond, "reads-per-second", 0, "read at most `n` resources a second, over all roots")
	g.BoolVar(&tf.AllowEmptyState, "allow-empty-state", false, "do not fail on a root whose state is missing or empty")
	g.BoolVar(&tf.NoProviderHost, "no-provider-host", false, "let Terraform start the providers itself")
	g.Var(text{&tf.KeepPlans}, "keep-plans", "keep the plans of drifted roots, which are as secret as state, in this `folder` or s3:// URL")
	g.Var(text{&tf.CacheDir}, "cache-dir", "keep providers and their schemas in this `folder`")
	return g
}

func cloudFormationFlags(cfn *config.CloudFormation) flagGroup {
	g := newFlagGroup()
	g.Var(list{&cfn.Stacks, true}, "stack", "scan the CloudFormation stacks with this `name`, ARN or glob (repeatable)")
	g.BoolVar(&cfn.AllStacks, "all-stacks", false, "scan every CloudFormation stack")
	g.Func("tag", "scan only the stacks and StackSets with this tag, written `KEY=VALUE` (repeatable)", func(tag string) error {
		key, value, _ := strings.Cut(tag, "=")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); key == "" || value == "" {
			return errors.New("write KEY=VALUE, or KEY=* for any value")
		} else if _, given := cfn.Tags[key]; given {
			return fmt.Errorf("the tag %s is given twice", key)
		}
		put(&cfn.Tags, key, value)
		return nil
	})
	g.Var(list{&cfn.TagLabels, true}, "tag-label", "turn the tag with this `key` into the label tag.KEY (repeatable)")
	g.BoolVar(&cfn.SkipNested, "skip-nested", false, "leave out nested stacks")
	g.Var(list{&cfn.StackSets, true}, "stack-set", "scan the StackSets with this `name` or glob (repeatable)")
	g.BoolVar(&cfn.DelegatedAdmin, "delegated-admin", false, "also look among the organization's StackSets, as a delegated administrator")
	g.Var(list{&cfn.Regions, true}, "region", "look for stacks in the region with this `name` (repeatable)")
	g.Var(list{&cfn.Profiles, true}, "account-profile", "look in the account of the AWS profile with this `name` (repeatable)")
	g.Var(list{&cfn.Roles, false}, "role", "look in the account of the role with this `ARN` (repeatable)")
	g.Var(text{&cfn.Organization.Role}, "org-role", "look in every account of the organization, through the role with this `name`")
	g.Var(list{&cfn.Organization.Units, true}, "org-unit", "keep to the organizational unit with this `id` (repeatable)")
	g.Var(list{&cfn.Organization.Exclude, true}, "org-exclude", "leave out the account with this `id` (repeatable)")
	g.Var(text{&cfn.ExternalID}, "external-id", "send this `id` when assuming a role")
	g.Float64Var(&cfn.RequestsPerSecond, "requests-per-second", 0, "make at most `n` calls a second to each account and region")
	return g
}

func put(pairs *map[string]string, key, value string) {
	if *pairs == nil {
		*pairs = map[string]string{}
	}
	(*pairs)[key] = value
}
