// Package inventory finds the AWS resources that no scanned root or stack
// manages. It works on any report of a whole estate, also a merged or decoded
// one. See docs/unmanaged.md.
package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/internal/awsname"
)

// Engine is the engine of the results that [Add] adds, for rules to select them by.
const Engine = "inventory"

// Options adjust [Add]. Nil, and each zero field, means the default.
type Options struct {
	// Source lists what exists. The default is [Tagging].
	Source Source
	// Accounts and Regions are listed as well as those in which the report has a
	// resource or a stack. Each region is listed in every account.
	Accounts, Regions []string
	// Rules are the scan's. They ignore and rank unmanaged resources too.
	Rules drift.Rules
	// Budget limits the time for all listing. The default is 10 minutes.
	Budget time.Duration
}

const placesAtOnce = 8

// Add lists each account and region of the report, and gives the report one
// result for each, in place of any from an earlier call. Its records are the
// unmanaged resources, and its [drift.Inventory] says what the answer lacks.
//
// A listing that fails makes the answer incomplete. The report's verdict and exit
// code stay as they are. The only error is for arguments that are not valid.
func Add(ctx context.Context, report *drift.Report, config awsaccount.ConfigFunc, opts *Options) error {
	o := *cmp.Or(opts, &Options{})
	if report == nil || config == nil {
		return drift.Errorf(drift.ErrConfiguration, "an inventory needs a report and a way to reach its accounts")
	}
	if err := o.Validate(); err != nil {
		return err
	}
	if o.Source == nil {
		o.Source = Tagging{}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(o.Budget, 10*time.Minute))
	defer cancel()

	report.Results = slices.DeleteFunc(slices.Clone(report.Results), func(r drift.Result) bool { return r.Inventory != nil })
	e := estateOf(report)
	places := e.placesWith(o.Accounts, o.Regions)
	listings := make([]listing, len(places))
	var group errgroup.Group
	group.SetLimit(placesAtOnce)
	for i, at := range places {
		group.Go(func() error {
			listings[i] = e.list(ctx, o.Source, config, at)
			return nil
		})
	}
	_ = group.Wait() // failures are in the listings

	for _, l := range listings {
		e.doubtUnscannedStacks(l)
	}
	for _, l := range listings {
		report.Results = append(report.Results, e.result(l, o.Source))
	}
	if len(places) == 0 {
		report.Results = append(report.Results, drift.Result{
			Target:    drift.Target{Engine: Engine, ID: "(no account)"},
			Inventory: &drift.Inventory{Source: o.Source.Name(), Incomplete: []string{"the report names no AWS account and region to list"}},
		})
	}
	slices.SortStableFunc(report.Results, func(a, b drift.Result) int { return a.Target.Compare(b.Target) })
	return rank(report, o.Rules)
}

// Validate returns the error that [Add] would, so that it can come before a scan.
func (o *Options) Validate() error {
	if o.Budget < 0 {
		return drift.Errorf(drift.ErrConfiguration, "the option Budget must not be negative")
	}
	for _, account := range o.Accounts {
		if !awsname.IsAccount(account) {
			return drift.Errorf(drift.ErrConfiguration, "%q is not an account's id of 12 digits", account)
		}
	}
	regions := o.Regions
	if explorer, ok := o.Source.(ResourceExplorer); ok && explorer.IndexRegion != "" {
		regions = append(slices.Clip(regions), explorer.IndexRegion)
	}
	for _, region := range regions {
		if !awsname.IsRegion(region) {
			return drift.Errorf(drift.ErrConfiguration, "%q is not the name of a region, such as eu-west-1", region)
		}
	}
	return o.Rules.Validate()
}

// rank applies the rules. Without any, the findings keep the severities and
// notices that the rules of their scan gave them.
func rank(report *drift.Report, rules drift.Rules) error {
	if len(rules.Ignore)+len(rules.Severity) > 0 {
		return report.Apply(rules)
	}
	ranked := *report
	if err := ranked.Apply(rules); err != nil {
		return err
	}
	for i, result := range ranked.Results {
		if result.Inventory != nil {
			report.Results[i] = result
		}
	}
	return nil
}

// placesWith returns the places to list, in order. Each account has a global one.
func (e *estate) placesWith(accounts, regions []string) []Place {
	places := maps.Clone(e.places)
	accounts = slices.Concat(accounts, slices.Collect(maps.Keys(e.accounts)))
	for _, account := range accounts {
		for _, region := range regions {
			places[Place{account, region}] = true
		}
	}
	for _, account := range accounts {
		places[Place{account, Global}] = true
	}
	return slices.SortedFunc(maps.Keys(places), func(a, b Place) int { return cmp.Compare(a.String(), b.String()) })
}
