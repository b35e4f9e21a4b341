package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/setup"
)

// investigation holds the flags for what is looked up once a report is whole.
type investigation struct {
	who, unmanaged bool
	deployRoles    []string
	source         string
}

func (f *investigation) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.who, "who", false, "look up in CloudTrail who may have changed each drifted AWS resource")
	flags.Var(list{items: &f.deployRoles}, "deploy-role", "with --who, mark the events of the role with this `name` or ARN as deployments (repeatable)")
	flags.BoolVar(&f.unmanaged, "unmanaged", false, "list the AWS resources that no scanned root or stack manages")
	flags.Var(text{&f.source}, "unmanaged-source", "with --unmanaged, the `source` to list from: tagging (default) or resource-explorer")
	completeWith(cmd, "unmanaged-source", "tagging", "resource-explorer")
}

// investigator lays the flags over cfg. For a finished report, which has been
// through this once, only a flag turns anything on.
func (f *investigation) investigator(cmd *cobra.Command, cfg *config.Config, shard drift.Shard, isFinished bool) (*setup.Investigator, error) {
	own := *cfg
	if isFinished || cmd.Flags().Changed("who") {
		own.Who.Enabled = f.who
	}
	if isFinished || cmd.Flags().Changed("unmanaged") {
		own.Unmanaged.Enabled = f.unmanaged
	}
	own.Who.DeployRoles = slices.Concat(own.Who.DeployRoles, f.deployRoles)
	own.Unmanaged.Source = cmp.Or(f.source, own.Unmanaged.Source)
	switch {
	case !shard.IsZero() && (f.who || f.unmanaged):
		return nil, errors.New("--who and --unmanaged need the whole estate: give them to the report command that merges the shards")
	case len(f.deployRoles) > 0 && !own.Who.Enabled:
		return nil, errors.New("--deploy-role needs --who")
	case f.source != "" && !own.Unmanaged.Enabled:
		return nil, errors.New("--unmanaged-source needs --unmanaged")
	}
	return setup.NewInvestigator(cmd.Context(), &own)
}
