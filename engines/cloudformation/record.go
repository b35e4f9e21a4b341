package cloudformation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
)

// A record is a resource's record while its stack is being checked.
type record struct {
	drift.Resource
	deployed      bool
	checkedBefore bool
	cause         cause                     // set when Reason is read_failed
	row           *types.StackResourceDrift // the fresh row that Status comes from
}

// newRecord starts out as a failure, so that only evidence can improve it.
func newRecord(s types.StackResourceSummary) *record {
	r := &record{Resource: drift.Resource{
		Address: aws.ToString(s.LogicalResourceId),
		Type:    aws.ToString(s.ResourceType),
		ID:      aws.ToString(s.PhysicalResourceId),
		Status:  drift.NotChecked,
		Reason:  drift.ReasonNotReached,
	}}
	r.deployed = r.ID != "" && s.ResourceStatus != types.ResourceStatusDeleteComplete
	r.checkedBefore = s.DriftInformation != nil && statusOf(s.DriftInformation.StackResourceDriftStatus) != drift.NotChecked
	return r
}

func statusOf(s types.StackResourceDriftStatus) drift.Status {
	switch s {
	case types.StackResourceDriftStatusInSync:
		return drift.InSync
	case types.StackResourceDriftStatusModified:
		return drift.Modified
	case types.StackResourceDriftStatusDeleted:
		return drift.Deleted
	}
	return drift.NotChecked
}

func (r *record) set(status drift.Status, reason drift.Reason, why cause) {
	r.Status, r.Reason, r.cause = status, reason, why
}

// take updates the record from a detection that was to cover it.
func (r *record) take(d *detection) {
	row := d.rows[r.Address]
	why, named := d.failures[r.Address]
	if !d.fresh(row) || row.StackResourceDriftStatus == types.StackResourceDriftStatusNotChecked {
		if row != nil {
			r.checkedBefore = aws.ToString(row.ResourceType) == r.Type &&
				row.StackResourceDriftStatus != types.StackResourceDriftStatusNotChecked &&
				row.StackResourceDriftStatus != types.StackResourceDriftStatusUnsupported
		}
		if named {
			r.set(drift.NotChecked, drift.ReasonReadFailed, why)
		} else if r.checkedBefore && r.Reason == drift.ReasonNotReached && !d.interrupted {
			r.Reason = drift.ReasonStale
		}
		return
	}

	r.row, r.ID = row, cmp.Or(aws.ToString(row.PhysicalResourceId), r.ID)
	status := statusOf(row.StackResourceDriftStatus)
	if status == drift.InSync && len(row.PropertyDifferences) > 0 {
		status = drift.Modified
	}
	switch {
	case status.Drifted(), status == drift.InSync && !named:
		r.set(status, "", cause{})
	case row.StackResourceDriftStatus == types.StackResourceDriftStatusUnsupported:
		r.set(drift.NotChecked, drift.ReasonUnsupported, cause{})
	default:
		if own := classify(aws.ToString(row.DriftStatusReason)); own != noCause || !named {
			why = own
		}
		r.set(drift.NotChecked, drift.ReasonReadFailed, why)
	}
}

// takeAll updates every record from a detection of the whole stack. Without a
// full list of resources, the fresh rows stand in for it.
func (c *check) takeAll(d *detection) {
	for id, row := range d.rows {
		if !c.listed && c.records[id] == nil && d.fresh(row) {
			c.records[id] = newRecord(types.StackResourceSummary{LogicalResourceId: &id, ResourceType: row.ResourceType})
		}
	}
	for _, r := range c.records {
		r.take(d)
	}
}

// complete reports whether a resource that got no row can be taken for one that
// CloudFormation cannot check. A failed run counts only if it named its
// failures, and each of them has been read since.
func (c *check) complete(d *detection) bool {
	if d.interrupted {
		return false
	}
	for id := range d.failures {
		if r := c.records[id]; r == nil || r.Failed() {
			return false
		}
	}
	return d.status == types.StackDriftDetectionStatusDetectionComplete ||
		d.status == types.StackDriftDetectionStatusDetectionFailed && len(d.failures) > 0
}

// conclude settles the resources without a row, and holds the rows against the
// summary of the detection. The rows decide, since the summary can be wrong.
func (c *check) conclude(d *detection) {
	complete := c.complete(d)
	drifted, unread := false, false
	causes := map[cause]int{}
	for _, r := range c.records {
		if complete && r.Reason == drift.ReasonNotReached {
			r.Reason = drift.ReasonUnsupported
			if !r.deployed {
				r.Reason = drift.ReasonNotApplied
			}
		}
		drifted = drifted || r.Status.Drifted()
		if row := d.rows[r.Address]; d.fresh(row) && statusOf(row.StackResourceDriftStatus) == drift.NotChecked {
			unread = true
		}
		switch r.Reason {
		case drift.ReasonReadFailed:
			causes[r.cause]++
		case drift.ReasonStale:
			causes[cause{drift.ErrRead, "the only result is from an earlier detection"}]++
		}
	}

	switch {
	case len(causes) > 0:
		c.fail(c.readError(causes))
	case !complete:
		c.fail(failf(cmp.Or(d.cause.kind, drift.ErrRead), "the detection ended in %s: %s", d.status, d.cause.text))
	case drifted && d.verdict == types.StackDriftStatusInSync && len(d.failures) == 0 && !unread:
		c.notes = append(c.notes, "CloudFormation calls the stack IN_SYNC, although it reports drifted resources.")
	case !drifted && d.verdict == types.StackDriftStatusDrifted,
		!drifted && !unread && len(d.failures) == 0 && d.verdict == types.StackDriftStatusUnknown:
		c.fail(failf(drift.ErrRead, "CloudFormation calls the stack %s, but none of its resources accounts for that", d.verdict))
	}
}

// readError takes its kind from the commonest cause.
func (c *check) readError(causes map[cause]int) *drift.Error {
	order := slices.SortedFunc(maps.Keys(causes), func(a, b cause) int {
		return cmp.Or(causes[b]-causes[a], cmp.Compare(a.text, b.text))
	})
	total := 0
	for _, n := range causes {
		total += n
	}
	text := order[0].text
	if len(order) > 1 {
		text = fmt.Sprintf("for %d, %s", causes[order[0]], text)
	}
	return failf(order[0].kind, "%d of %d resources could not be read: %s", total, len(c.records), text)
}

// childDeleted reports a nested stack that is gone, although this stack is at
// rest and still has it as a resource.
func (c *check) childDeleted(arn string) {
	for _, r := range c.records {
		if c.settled && r.Type == nestedStackType && r.ID == arn {
			r.set(drift.Deleted, "", cause{})
			r.Differences = nil
		}
	}
}

func (c *check) result() drift.Result {
	result := drift.Result{Target: c.target(), Error: c.err, Notes: c.notes}
	for _, r := range c.sorted() {
		switch {
		case r.Reason == drift.ReasonReadFailed:
			r.Notes = append(r.Notes, "Not read: "+r.cause.text+".")
		case r.Status == drift.Modified && len(r.Differences) == 0:
			r.Notes = append(r.Notes, "CloudFormation reports a change without saying what changed.")
		case r.Type == nestedStackType && c.opts.SkipNested && (r.Status == drift.InSync || r.Reason == drift.ReasonUnsupported):
			// IN_SYNC would read as a verdict on a stack that nobody looked at.
			r.set(drift.NotChecked, drift.ReasonNotTargeted, cause{})
		}
		result.Resources = append(result.Resources, r.Resource)
	}
	cmp.Or(c.secrets, c.client.credentials.secrets()).ScrubResult(&result)
	return result
}
