package cloudformation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

// instancesAtOnce is how many of one StackSet's instances are read at a time.
const instancesAtOnce = 8

// An operation is one run of DetectStackSetDrift.
type operation struct {
	*walk
	id    *string
	began time.Time // by the server's clock
	// unfinished says why the run was not followed to its end.
	unfinished *drift.Error
	outcomes   map[place]types.StackSetOperationResultSummary

	parameters []types.Parameter
	template   *template
	unread     *drift.Error // why template is nil
}

func (w *walk) detectSet(ctx context.Context) []drift.Result {
	own := drift.Result{Target: w.set.target()}
	op := &operation{walk: w}
	var instances []types.StackInstanceSummary
	if len(w.set.stacks) > 0 {
		own.Error = op.run(ctx)
	}
	if own.Error == nil {
		instances, own.Error = w.set.instances(ctx, w.client, &w.opts)
	}
	if own.Error != nil {
		return []drift.Result{own}
	}

	// The discovery decided which stacks are the set's to report, and no others.
	present := map[string]bool{}
	instances = slices.DeleteFunc(instances, func(instance types.StackInstanceSummary) bool {
		s, _ := parseStack(aws.ToString(instance.StackId))
		present[s.id()] = true
		return w.isTarget(s) || !w.filter.keeps(w.set.part(instance))
	})
	results := inParallel(instancesAtOnce, instances, func(instance types.StackInstanceSummary) drift.Result { return op.result(ctx, instance) })
	for _, s := range w.set.stacks {
		if t := w.set.label(s.target()); !present[s.id()] && !w.isTarget(s) && w.filter.keeps(t) {
			gone := failf(drift.ErrBusy, "the instance left the StackSet during the scan")
			results = append(results, drift.Result{Target: t, Error: gone})
		}
	}
	if len(results) == 0 {
		own.Notes = []string{"The StackSet has no instance to report."}
		return []drift.Result{own}
	}
	return results
}

// run returns an error if nothing can be said about any instance.
func (op *operation) run(ctx context.Context) *drift.Error {
	patience, cancel := withPatience(ctx, op.opts.StackSetTimeout)
	defer cancel()
	if err := op.start(ctx, patience); err != nil {
		return err
	}
	op.opts.Logger.DebugContext(ctx, "detection started", "stack_set", op.set.id(), "operation", aws.ToString(op.id))
	if op.unfinished = op.poll(ctx, patience); op.began.IsZero() {
		return cmp.Or(op.unfinished, failf(drift.ErrRead, "CloudFormation did not say when the detection began"))
	}
	op.readTemplate(ctx) // not earlier: the detection may have been queued behind an update
	return op.readOutcomes(ctx)
}

func (op *operation) start(ctx, patience context.Context) *drift.Error {
	for waits := op.opts.waits(); ; {
		out, err := op.client.api.DetectStackSetDrift(ctx, &cfn.DetectStackSetDriftInput{
			StackSetName: &op.set.name, CallAs: op.set.callAs,
			// By default AWS takes one account at a time, and stops at the first that fails.
			OperationPreferences: &types.StackSetOperationPreferences{
				FailureTolerancePercentage: aws.Int32(100),
				MaxConcurrentPercentage:    aws.Int32(100),
				ConcurrencyMode:            types.ConcurrencyModeSoftFailureTolerance,
				RegionConcurrencyType:      types.RegionConcurrencyTypeParallel,
			},
		})
		if err == nil {
			op.id = out.OperationId
			return nil
		}
		if !hasCode(err, "OperationInProgressException") {
			return op.client.explain(ctx, err)
		}
		op.opts.Logger.DebugContext(ctx, "waiting for another operation", "stack_set", op.set.id())
		if pace.Sleep(patience, waits.NextBackOff()) != nil {
			return cmp.Or(drift.AsError(ctx.Err()), failf(drift.ErrBusy, "another operation on the StackSet was still running when the time limit passed"))
		}
	}
}

// poll does not care how the run ended: each instance has an outcome of its own.
func (op *operation) poll(ctx, patience context.Context) *drift.Error {
	in := &cfn.DescribeStackSetOperationInput{StackSetName: &op.set.name, CallAs: op.set.callAs, OperationId: op.id}
	for waits := op.opts.waits(); ; {
		last := op.client.pause(patience, waits)
		out, err := op.client.api.DescribeStackSetOperation(ctx, in)
		if err != nil {
			return op.client.explain(ctx, err)
		}
		state := cmp.Or(out.StackSetOperation, &types.StackSetOperation{})
		op.began = aws.ToTime(state.CreationTimestamp)
		switch state.Status {
		case types.StackSetOperationStatusQueued, types.StackSetOperationStatusRunning, types.StackSetOperationStatusStopping:
			if last {
				return errStillRunning()
			}
		default:
			return nil
		}
	}
}

func (op *operation) readOutcomes(ctx context.Context) *drift.Error {
	op.outcomes = map[place]types.StackSetOperationResultSummary{}
	in := &cfn.ListStackSetOperationResultsInput{StackSetName: &op.set.name, CallAs: op.set.callAs, OperationId: op.id, MaxResults: aws.Int32(100)}
	for pages := cfn.NewListStackSetOperationResultsPaginator(op.client.api, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return op.client.explain(ctx, err)
		}
		for _, outcome := range page.Summaries {
			op.outcomes[place{aws.ToString(outcome.Account), aws.ToString(outcome.Region)}] = outcome
		}
	}
	return nil
}

func (op *operation) readTemplate(ctx context.Context) {
	description, err := op.set.describe(ctx, op.client)
	if op.unread = err; err != nil {
		return
	}
	root := parseTemplate(aws.ToString(description.TemplateBody))
	if root["Transform"] != nil {
		op.unread = failf(drift.ErrRead, "a StackSet gives it only as it is before its macros have run")
		return
	}
	op.parameters = description.Parameters
	op.template, op.unread = newTemplate(root, stack{})
}
