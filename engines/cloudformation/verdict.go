package cloudformation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/driftscan/driftscan/drift"
)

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

// madeGood reports whether later runs have supplied all that a detection lacked.
// Drift on a resource that was read in part stays a failure too: a rule or a claim
// could otherwise make it IN_SYNC.
func (c *check) madeGood(d *detection) bool {
	for id := range d.failures {
		if c.records[id] == nil {
			return false
		}
	}
	return d.status == types.StackDriftDetectionStatusDetectionFailed && (len(d.failures) > 0 || c.redone) &&
		len(c.addresses(func(r *record) bool { return r.Failed() || r.partlyRead })) == 0
}

// conclude holds the rows against the summary of the detection. The rows
// decide, since the summary can be wrong.
func (c *check) conclude(d *detection) {
	drifted, unread := false, false
	causes := map[cause]int{}
	for _, r := range c.records {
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
	case !d.complete() && !c.madeGood(d):
		c.fail(failf(d.cause.kind, "the detection ended in %s: %s", d.status, d.cause.text))
	case drifted && d.verdict == types.StackDriftStatusInSync && d.complete() && !unread:
		c.notes = append(c.notes, "CloudFormation calls the stack IN_SYNC, although it reports drifted resources.")
	case !drifted && d.verdict == types.StackDriftStatusDrifted,
		!drifted && !unread && d.complete() && d.verdict == types.StackDriftStatusUnknown:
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
	result := drift.Result{Target: c.target(), Error: c.err, Partial: c.partial, Notes: c.notes}
	records := c.sorted()
	c.claim(records)
	for _, r := range records {
		switch {
		case r.Reason == drift.ReasonReadFailed:
			r.Notes = append(r.Notes, "Not read: "+r.cause.text+".")
		case r.Status == drift.Modified && len(r.Differences) == 0:
			r.Notes = append(r.Notes, "CloudFormation reports a change without saying what changed.")
		case r.Type == nestedStackType && c.opts.SkipNested && (r.Status == drift.InSync || r.Reason == drift.ReasonUnsupported):
			// IN_SYNC would read as a verdict on a stack that nobody looked at.
			r.set(drift.NotChecked, drift.ReasonNotTargeted, cause{})
		}
		if r.Status.Drifted() {
			r.Remedy = c.remedy(r, c.keyAdditions(r, c.template))
		}
		c.locate(r)
		result.Resources = append(result.Resources, r.Resource)
	}
	cmp.Or(c.secrets, c.client.credentials.secrets()).ScrubResult(&result)
	return result
}
