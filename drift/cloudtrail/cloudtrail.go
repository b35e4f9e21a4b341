// Package cloudtrail says who may have caused drift, from CloudTrail's event
// history. It works on any report, also a merged or decoded one. See
// docs/attribution.md.
//
// It is tested against a server that follows the documented protocol, not against AWS.
package cloudtrail

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/awsaccount"
	"github.com/driftscan/driftscan/internal/awsname"
)

// Options adjust [Attribute]. Nil, and each zero field, means the default.
type Options struct {
	// DeployRoles are the names or ARNs of the roles or users that deploy the
	// estate, in which * stands for any text. Their events are marked, and so are
	// CloudFormation's own.
	DeployRoles []string
	// Budget limits the time for all lookups. The default is a minute.
	Budget time.Duration
	// MaxEvents is how many events a resource gets, 3 by default. If all of those
	// are deployments, it also gets the latest that is not.
	MaxEvents int
	// RequestsPerSecond is the rate for each account and region, retries
	// included. The default is 2, which is all that AWS allows.
	RequestsPerSecond float64
}

// placesAtOnce is how many accounts and regions are asked at the same time.
const placesAtOnce = 32

// Attribute sets the Attribution of every drifted AWS resource in the report,
// the most severe first, and changes nothing else.
//
// A lookup that fails, or that the budget or ctx cuts short, is told in that
// resource's Attribution. The only error is for arguments that are not valid.
func Attribute(ctx context.Context, report *drift.Report, config awsaccount.ConfigFunc, opts *Options) error {
	o := *cmp.Or(opts, &Options{})
	switch {
	case report == nil || config == nil:
		return drift.Errorf(drift.ErrConfiguration, "attribution needs a report and a way to reach its accounts")
	case o.Budget < 0 || o.MaxEvents < 0 || !(o.RequestsPerSecond >= 0):
		return drift.Errorf(drift.ErrConfiguration, "the options Budget, MaxEvents and RequestsPerSecond must not be negative")
	}
	o.MaxEvents, o.RequestsPerSecond = cmp.Or(o.MaxEvents, 3), cmp.Or(o.RequestsPerSecond, 2)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(o.Budget, time.Minute))
	defer cancel()

	var places []place
	queues := map[place][]query{}
	for _, res := range drifted(report) {
		q, obstacle := queryFor(res)
		if obstacle != "" {
			res.Attribution = &drift.Attribution{Incomplete: obstacle}
			continue
		}
		if queues[q.place] == nil {
			places = append(places, q.place)
		}
		queues[q.place] = append(queues[q.place], q)
	}
	deployers := compileDeployers(o.DeployRoles)
	var group errgroup.Group
	group.SetLimit(placesAtOnce)
	for _, at := range places {
		group.Go(func() error {
			t := &trail{limit: o.MaxEvents, deployers: deployers, until: report.FinishedAt, answers: map[lookup]answer{}}
			t.open(ctx, config, at, o.RequestsPerSecond)
			for _, q := range queues[at] {
				q.resource.Attribution = t.attribute(ctx, q)
			}
			return nil
		})
	}
	return group.Wait()
}

// drifted returns the drifted AWS resources, the most severe first.
func drifted(report *drift.Report) (found []*drift.Resource) {
	for _, result := range report.Results {
		for i := range result.Resources {
			if res := &result.Resources[i]; res.Status.Drifted() && awsname.IsAWS(res.Type) {
				found = append(found, res)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *drift.Resource) int { return b.Severity.Rank() - a.Severity.Rank() })
	return found
}
