package cloudformation

import (
	"context"
	"fmt"

	"github.com/driftscan/driftscan/drift"
)

// Describe returns a line for each step that [Engine.Detect] would take for a
// target. It starts no detection.
func (e *Engine) Describe(ctx context.Context, t drift.Target) ([]string, error) {
	w, err := e.resolve(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	if s := w.set; s != nil {
		return []string{
			fmt.Sprintf("DetectStackSetDrift %s in %s, as %s, on %d stacks", s.name, s.region, s.callAs, len(s.stacks)),
			"DescribeStackSetOperation until it ends",
			"DescribeStackSet, ListStackSetOperationResults, ListStackInstances",
			"ListStackInstanceResourceDrifts and DescribeStackInstance for each instance",
		}, nil
	}
	steps := []string{
		"ListStackResources",
		"DetectStackDrift " + w.top.arn,
		"DescribeStackDriftDetectionStatus until it ends",
		"DescribeStackResourceDrifts, GetTemplate",
	}
	if !e.opts.SkipNested {
		steps = append(steps, "the same for any nested stack")
	}
	return steps, nil
}
