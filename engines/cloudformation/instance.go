package cloudformation

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
)

// result judges one instance by the rules for any stack, with only what the
// StackSet's account can see: there may be no way into the instance's own.
func (op *operation) result(ctx context.Context, instance types.StackInstanceSummary) drift.Result {
	at := place{aws.ToString(instance.Account), aws.ToString(instance.Region)}
	s, deployed := parseStack(aws.ToString(instance.StackId))
	if !deployed {
		return drift.Result{Target: op.set.part(instance), Notes: []string{"The instance has no stack, so nothing of it is deployed."}}
	}

	opts := op.opts
	opts.SkipNested = true // the detection does not go into nested stacks
	c := &check{stack: s, opts: &opts, client: op.client, templates: &op.templates, records: map[string]*record{}}
	c.described = true
	if state := instance.StackInstanceStatus; state != nil && state.DetailedStatus == types.StackInstanceDetailedStatusSkippedSuspendedAccount {
		// Without records, the resources would look gone, and a strict scan would pass.
		c.listDeclared(op.template, &detection{})
		c.skipAll(drift.ReasonUnsupported)
		c.partial, c.notes = true, []string{"The instance's account is suspended, so nothing of it can be checked."}
		return op.finished(c)
	}
	d := op.detection(ctx, c, at, instance)
	t, unread := op.templateOf(ctx, c, at, instance)
	op.templates.put(c.arn, t, unread)
	c.listDeclared(t, d)
	c.takeAll(d)
	for _, r := range c.records {
		r.deployed = true
	}
	c.conclude(d)
	c.disclose(ctx)
	if t == nil {
		c.top = nil // a change set made without the parameters would reset them
		c.partial = true
		c.notes = append(c.notes, "Only the resources that were checked are listed.")
	}
	return op.finished(c)
}

func (op *operation) finished(c *check) drift.Result {
	result := c.result()
	result.Target = op.set.label(result.Target)
	return result
}

// detection puts an instance's part of the operation in the terms of a stack's.
func (op *operation) detection(ctx context.Context, c *check, at place, instance types.StackInstanceSummary) *detection {
	d := &detection{began: op.began, status: types.StackDriftDetectionStatusDetectionFailed, rows: map[string]*types.StackResourceDrift{}}
	checked := instance.DriftStatus != types.StackDriftStatusNotChecked && d.fresh(&types.StackResourceDrift{Timestamp: instance.LastDriftCheckTimestamp})
	if checked {
		d.verdict = instance.DriftStatus
	}
	switch outcome := op.outcomes[at]; {
	case outcome.Status == types.StackSetOperationResultStatusSucceeded && checked:
		d.status = types.StackDriftDetectionStatusDetectionComplete
	case outcome.Status == types.StackSetOperationResultStatusFailed:
		d.failedFor(aws.ToString(outcome.StatusReason))
	default:
		c.fail(cmp.Or(op.unfinished, failf(drift.ErrRead, "the StackSet's detection ended without checking this instance").
			WithHint("See whether the operation was stopped, and scan again.")))
		if d.interrupted = true; outcome.Status != types.StackSetOperationResultStatusRunning {
			return d
		}
	}
	if err := op.readRows(ctx, d, at); err != nil {
		// An instance that failed may have no rows to list, and has a better cause.
		if d.interrupted = true; d.status == types.StackDriftDetectionStatusDetectionComplete {
			c.fail(err)
		}
	}
	return d
}

func (op *operation) readRows(ctx context.Context, d *detection, at place) *drift.Error {
	in := &cfn.ListStackInstanceResourceDriftsInput{
		StackSetName: &op.set.name, CallAs: op.set.callAs, OperationId: op.id,
		StackInstanceAccount: &at.account, StackInstanceRegion: &at.region, MaxResults: aws.Int32(100),
	}
	for { // the SDK has no paginator for this call
		page, err := op.client.api.ListStackInstanceResourceDrifts(ctx, in)
		if err != nil {
			return op.client.explain(ctx, err)
		}
		for _, row := range page.Summaries {
			d.add(&types.StackResourceDrift{
				LogicalResourceId: row.LogicalResourceId, ResourceType: row.ResourceType, Timestamp: row.Timestamp,
				PhysicalResourceId: row.PhysicalResourceId, PhysicalResourceIdContext: row.PhysicalResourceIdContext,
				StackResourceDriftStatus: row.StackResourceDriftStatus, PropertyDifferences: row.PropertyDifferences,
			})
		}
		if in.NextToken = page.NextToken; aws.ToString(in.NextToken) == "" {
			return nil
		}
	}
}

// templateOf gives the check the instance's parameters, of which an override may
// be a dynamic reference, and returns the StackSet's template with them.
func (op *operation) templateOf(ctx context.Context, c *check, at place, instance types.StackInstanceSummary) (*template, *drift.Error) {
	if op.template == nil {
		return nil, cmp.Or(op.unread, c.err)
	}
	if instance.Status != types.StackInstanceStatusCurrent {
		return nil, failf(drift.ErrRead, "the instance is not up to date with its StackSet")
	}
	out, err := op.client.api.DescribeStackInstance(ctx, &cfn.DescribeStackInstanceInput{
		StackSetName: &op.set.name, CallAs: op.set.callAs, StackInstanceAccount: &at.account, StackInstanceRegion: &at.region,
	})
	if err != nil {
		return nil, op.client.explain(ctx, err)
	}
	c.setInputs(slices.Concat(op.parameters, cmp.Or(out.StackInstance, &types.StackInstance{}).ParameterOverrides))
	t := *op.template
	t.stack = c.stack
	return &t, nil
}

// listDeclared makes a record for each resource of the template. One with a
// condition may not exist, so it needs a row to show that it does.
func (c *check) listDeclared(t *template, d *detection) {
	if t == nil {
		return
	}
	doubtful := false
	for id, node := range t.resources {
		resource := properties(asMap(node))
		if kind := resource.text("Type"); kind == "" || resource["Condition"] != nil {
			doubtful = doubtful || !d.fresh(d.rows[id])
		} else {
			c.records[id] = newRecord(types.StackResourceSummary{LogicalResourceId: &id, ResourceType: &kind})
			c.records[id].deployed = true
		}
	}
	if doubtful {
		c.partial = true
		c.notes = append(c.notes, "Resources that have a condition are listed only if they were checked.")
	}
}
