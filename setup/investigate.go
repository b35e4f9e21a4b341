package setup

import (
	"context"
	"errors"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/drift/cloudtrail"
	"github.com/driftscan/driftscan/drift/inventory"
	"github.com/driftscan/driftscan/engines/cloudformation"
)

// An Investigator adds to a report who changed what, and what nothing manages.
// It comes after the scan or the merge, and before the history and the alerts.
type Investigator struct {
	aws aws.Config
	// Each of these is nil if the configuration does not ask for it.
	accounts  *cloudformation.Options
	who       *cloudtrail.Options
	unmanaged *inventory.Options
}

// NewInvestigator checks what cfg.Who and cfg.Unmanaged ask for. It calls no service.
func NewInvestigator(ctx context.Context, cfg *config.Config) (*Investigator, error) {
	in := &Investigator{}
	if w := cfg.Who; w.Enabled {
		in.who = &cloudtrail.Options{DeployRoles: w.DeployRoles, Budget: w.Budget}
	}
	if u := cfg.Unmanaged; u.Enabled {
		in.unmanaged = &inventory.Options{Accounts: u.Accounts, Regions: u.Regions, Budget: u.Budget, Rules: cfg.Rules}
		switch explorer := (inventory.ResourceExplorer{IndexRegion: u.IndexRegion}); u.Source {
		case "", inventory.Tagging{}.Name():
		case explorer.Name():
			in.unmanaged.Source = explorer
		default:
			return nil, drift.Errorf(drift.ErrConfiguration, "%q is not a source: choose from tagging, resource-explorer", u.Source)
		}
		if len(u.Regions) == 0 {
			in.unmanaged.Regions = cfg.CloudFormation.Regions
		}
		if err := in.unmanaged.Validate(); err != nil {
			return nil, err
		}
	}
	if in.who == nil && in.unmanaged == nil {
		return in, nil
	}
	if cfg.CloudFormation.HasAccounts() {
		in.accounts = cloudFormationOptions(cfg)
		in.accounts.SkipStacks, in.accounts.StackSets, in.accounts.DelegatedAdmin = false, nil, false
	}
	var err error
	if in.aws, err = AWSConfig(ctx, cfg.Profile); err != nil {
		return nil, err
	}
	return in, nil
}

// Run adds to the report. It leaves a shard's alone, since the merge does this.
// What cannot be looked up is told in the report, and is no error.
func (in *Investigator) Run(ctx context.Context, rep *drift.Report) (err error) {
	if rep.IsShard() {
		return nil
	}
	reach := in.reach()
	if in.who != nil {
		err = cloudtrail.Attribute(ctx, rep, reach, in.who)
	}
	if in.unmanaged != nil {
		err = errors.Join(err, inventory.Add(ctx, rep, reach, in.unmanaged))
	}
	return err
}

// reach gets into an account as the CloudFormation engine would, or else as the
// caller, if the account is the caller's own.
func (in *Investigator) reach() awsaccount.ConfigFunc {
	caller := awsaccount.Caller(in.aws)
	if in.accounts == nil {
		return caller
	}
	engine := cloudformation.New(in.aws, in.accounts)
	var discover sync.Once
	return func(ctx context.Context, account, region string) (aws.Config, error) {
		// This enters each account once. Config tells of one that refused.
		discover.Do(func() { _, _ = engine.Targets(ctx) })
		cfg, err := engine.Config(ctx, account, region)
		if err != nil {
			if own, refused := caller(ctx, account, region); refused == nil {
				return own, nil
			}
		}
		return cfg, err
	}
}
