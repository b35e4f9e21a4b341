package cloudformation

import (
	"cmp"
	"context"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
)

// stackSetMark comes before a StackSet's name in an id. No stack's name has a colon.
const stackSetMark = "stackset:"

// A stackSet is a StackSet as a discovery found it.
type stackSet struct {
	via          *account
	callAs       types.CallAs
	region, name string
	uniqueID     string

	// owner is the management account where via is a delegated administrator.
	owner     string
	tagLabels map[string]string
	selected  bool
	// stacks are those of its instances. They are not targets of their own.
	stacks []stack
	// parts are the targets of its instances' results.
	parts []drift.Target
}

func (s *stackSet) id() string {
	return listingScope(cmp.Or(s.owner, s.via.id), s.region) + "/" + stackSetMark + s.name
}

func (s *stackSet) target() drift.Target {
	return s.label(drift.Target{Engine: engineName, ID: s.id(), Labels: map[string]string{"account": s.owner, "region": s.region}})
}

func (s *stackSet) label(t drift.Target) drift.Target {
	t.Labels["stack_set"] = s.name
	maps.Copy(t.Labels, s.tagLabels)
	return t
}

// part returns the target of an instance's result.
func (s *stackSet) part(instance types.StackInstanceSummary) drift.Target {
	if st, deployed := parseStack(aws.ToString(instance.StackId)); deployed {
		return s.label(st.target())
	}
	account, region := aws.ToString(instance.Account), aws.ToString(instance.Region)
	return s.label(drift.Target{Engine: engineName, ID: s.id() + "#" + account + "/" + region, Labels: map[string]string{"account": account, "region": region}})
}

func (l *listing) listSets(ctx context.Context, r *region, o *Options, as types.CallAs) *drift.Error {
	for pages := cfn.NewListStackSetsPaginator(r.api, &cfn.ListStackSetsInput{CallAs: as, Status: types.StackSetStatusActive}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return r.explain(ctx, err)
		}
		for _, s := range page.Summaries {
			if name := aws.ToString(s.StackSetName); matchesAny(o.StackSets, name) {
				l.sets = append(l.sets, &stackSet{via: l.via, callAs: as, region: l.region, name: name, uniqueID: aws.ToString(s.StackSetId)})
			}
		}
	}
	return nil
}

// describeSets returns the selected StackSets by their targets' ids. One that the
// management account and its delegated administrators all list is taken once.
func (e *Engine) describeSets(ctx context.Context, d *discovery) map[string]*stackSet {
	var listed []*stackSet
	seen := map[string]bool{}
	for _, l := range d.listings {
		for _, s := range l.sets {
			if !seen[s.uniqueID] {
				seen[s.uniqueID], listed = true, append(listed, s)
			}
		}
	}
	sets := map[string]*stackSet{}
	for i, err := range inParallel(e.Concurrency(), listed, func(s *stackSet) *drift.Error { return e.describeSet(ctx, s) }) {
		if s := listed[i]; err != nil {
			d.errs = append(d.errs, scoped(s.id(), err))
		} else if s.selected {
			sets[s.id()] = s
		}
	}
	return sets
}

func (e *Engine) describeSet(ctx context.Context, s *stackSet) *drift.Error {
	r := e.region(s.via, s.region)
	description, err := s.describe(ctx, r)
	if err != nil {
		return err
	}
	own, malformed := arn.Parse(aws.ToString(description.StackSetARN))
	if malformed != nil {
		return failf(drift.ErrRead, "DescribeStackSet gave no ARN")
	}
	s.owner, s.tagLabels = own.AccountID, e.opts.labelsOf(description.Tags)
	if s.selected = e.opts.hasTags(description.Tags); !s.selected {
		return nil
	}
	instances, err := s.instances(ctx, r, &e.opts)
	for _, instance := range instances {
		s.parts = append(s.parts, s.part(instance))
		if st, ok := parseStack(aws.ToString(instance.StackId)); ok {
			s.stacks = append(s.stacks, st)
		}
	}
	return err
}

func (s *stackSet) describe(ctx context.Context, r *region) (*types.StackSet, *drift.Error) {
	out, err := r.api.DescribeStackSet(ctx, &cfn.DescribeStackSetInput{StackSetName: &s.name, CallAs: s.callAs})
	if err != nil {
		return nil, r.explain(ctx, err)
	}
	return cmp.Or(out.StackSet, &types.StackSet{}), nil
}

func (s *stackSet) instances(ctx context.Context, r *region, o *Options) ([]types.StackInstanceSummary, *drift.Error) {
	var all []types.StackInstanceSummary
	in := &cfn.ListStackInstancesInput{StackSetName: &s.name, CallAs: s.callAs, MaxResults: aws.Int32(100)}
	for pages := cfn.NewListStackInstancesPaginator(r.api, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, r.explain(ctx, err)
		}
		for _, instance := range page.Summaries {
			if !o.excludes(aws.ToString(instance.Account)) {
				all = append(all, instance)
			}
		}
	}
	return all, nil
}
