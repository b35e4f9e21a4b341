package cloudformation

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
)

// A record is a resource's record while its stack is being checked.
type record struct {
	drift.Resource
	deployed      bool
	checkedBefore bool
	unanswered    bool                      // a run that was not complete said nothing about it
	partlyRead    bool                      // the detection that gave its row also names it as a failure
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
	r.unanswered = false
	if !d.fresh(row) || row.StackResourceDriftStatus == types.StackResourceDriftStatusNotChecked {
		if named {
			r.set(drift.NotChecked, drift.ReasonReadFailed, why)
		} else if r.Reason != drift.ReasonReadFailed {
			r.passedOver(d, row)
		}
		return
	}

	r.partlyRead = named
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

// passedOver explains why a detection has no fresh row for a resource. That is
// a limit only if the run was complete, and the resource has never had a result.
func (r *record) passedOver(d *detection, old *types.StackResourceDrift) {
	if old != nil {
		r.checkedBefore = aws.ToString(old.ResourceType) == r.Type &&
			old.StackResourceDriftStatus != types.StackResourceDriftStatusNotChecked &&
			old.StackResourceDriftStatus != types.StackResourceDriftStatusUnsupported
	}
	r.unanswered = !d.complete()
	switch {
	case d.interrupted:
		r.Reason = drift.ReasonNotReached
	case d.complete() && !r.deployed:
		r.Reason = drift.ReasonNotApplied
	case r.checkedBefore:
		r.Reason = drift.ReasonStale
	case d.complete():
		r.Reason = drift.ReasonUnsupported
	}
}
