package cloudformation

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

// A detection is what is known of one run of DetectStackDrift.
type detection struct {
	began    time.Time // by the server's clock, as are the rows' times
	status   types.StackDriftDetectionStatus
	verdict  types.StackDriftStatus
	cause    cause            // of a failed run that names no resource
	failures map[string]cause // the resources that a failed run names
	// rows has the latest row of each resource, from whichever run gave it.
	rows map[string]*types.StackResourceDrift

	waited      bool // for another detection to end
	interrupted bool // it was not followed to its end, or rows are missing
}

// complete reports whether the run read everything that it could read.
func (d *detection) complete() bool {
	return !d.interrupted && d.status == types.StackDriftDetectionStatusDetectionComplete
}

func (d *detection) fresh(row *types.StackResourceDrift) bool {
	return row != nil && row.Timestamp != nil && !row.Timestamp.Before(d.began)
}

func (d *detection) add(row *types.StackResourceDrift) {
	id := aws.ToString(row.LogicalResourceId)
	if old := d.rows[id]; old == nil || aws.ToTime(row.Timestamp).After(aws.ToTime(old.Timestamp)) {
		d.rows[id] = row
	}
}

func (d *detection) failedFor(reason string) {
	if d.cause, d.failures = noCause, failuresIn(reason); len(d.failures) == 0 {
		d.cause = classify(reason)
	}
}

func (d *detection) hasUnlisted(records map[string]*record) bool {
	for id, row := range d.rows {
		if d.fresh(row) && records[id] == nil {
			return true
		}
	}
	return false
}

// detect runs one detection, of the whole stack or only some resources. It
// returns nil if it could not learn when the run began: no row can be trusted then.
func (c *check) detect(ctx, patience context.Context, only []string) *detection {
	d := &detection{rows: map[string]*types.StackResourceDrift{}}
	id := c.start(ctx, patience, d, only)
	if id == nil {
		return nil
	}
	c.settled = true
	c.opts.Logger.DebugContext(ctx, "detection started", "stack", c.id(), "detection", *id)
	err := c.poll(ctx, patience, d, id)
	c.fail(err)
	if d.began.IsZero() {
		c.fail(failf(drift.ErrRead, "CloudFormation did not say when the detection began"))
		return nil
	}
	c.opts.Logger.DebugContext(ctx, "reading rows", "stack", c.id(), "status", d.status)
	rowsErr := c.readRows(ctx, d)
	c.fail(rowsErr)
	d.interrupted = err != nil || rowsErr != nil
	return d
}

func (c *check) start(ctx, patience context.Context, d *detection, only []string) (id *string) {
	for waits := c.opts.waits(); ; d.waited = true {
		out, err := c.client.api.DetectStackDrift(ctx, &cfn.DetectStackDriftInput{StackName: &c.arn, LogicalResourceIds: only})
		switch state := refusal(err, wrongState); {
		case err == nil && out.StackDriftDetectionId == nil:
			c.fail(failf(drift.ErrRead, "DetectStackDrift gave no detection id"))
		case err == nil:
			return out.StackDriftDetectionId
		case state != nil && only == nil:
			c.refused(state[1])
		case state != nil:
			c.fail(failf(drift.ErrBusy, "the stack went into %s during the scan", state[1]))
		case refusal(err, alreadyRunning) == nil:
			c.fail(c.client.explain(ctx, err))
		default:
			// No call gives the id of the running detection, and it may cover
			// only some resources, so the one way on is to outwait it.
			c.opts.Logger.DebugContext(ctx, "waiting for another detection", "stack", c.id())
			if pace.Sleep(patience, waits.NextBackOff()) == nil {
				continue
			}
			c.fail(drift.AsError(ctx.Err()))
			c.fail(failf(drift.ErrBusy, "another drift detection was still running when the time limit passed"))
			if only == nil {
				c.skipAll(drift.ReasonBusy)
			}
		}
		return nil
	}
}

func (c *check) poll(ctx, patience context.Context, d *detection, id *string) *drift.Error {
	for waits := c.opts.waits(); ; {
		last := c.client.pause(patience, waits)
		out, err := c.client.api.DescribeStackDriftDetectionStatus(ctx, &cfn.DescribeStackDriftDetectionStatusInput{StackDriftDetectionId: id})
		if err != nil {
			return c.client.explain(ctx, err)
		}
		d.began, d.status, d.verdict = aws.ToTime(out.Timestamp), out.DetectionStatus, out.StackDriftStatus
		switch {
		case d.status == types.StackDriftDetectionStatusDetectionComplete:
			return nil
		case d.status != types.StackDriftDetectionStatusDetectionInProgress:
			d.failedFor(aws.ToString(out.DetectionStatusReason))
			return nil
		case last:
			return errStillRunning()
		}
	}
}

func errStillRunning() *drift.Error {
	err := failf(drift.ErrTimeout, "the detection was still running when the time limit passed")
	err.Cause = context.DeadlineExceeded
	return err.WithHint("Allow more time. The detection goes on in AWS, and changes nothing.")
}

// readRows sends no status filter: it holds only four values, and would hide
// the statuses that are newer than this code.
func (c *check) readRows(ctx context.Context, d *detection) *drift.Error {
	in := &cfn.DescribeStackResourceDriftsInput{StackName: &c.arn, MaxResults: aws.Int32(100)}
	for pages := cfn.NewDescribeStackResourceDriftsPaginator(c.client.api, in); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return c.client.explain(ctx, err)
		}
		for _, row := range page.StackResourceDrifts {
			d.add(&row)
		}
	}
	return nil
}
