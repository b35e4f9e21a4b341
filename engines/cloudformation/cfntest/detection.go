package cfntest

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A run is one detection. It has no goroutine: it catches up with the clock
// whenever its stack is looked at.
type run struct {
	stack    *LiveStack
	began    time.Time
	delay    time.Duration
	unread   []*resource
	failures []failure
	asJSON   bool
	drifted  int
	unknown  bool
	status   detectionStatus
}

type failure struct{ Resource, FailureReason string }

func (st *LiveStack) start(resources []*resource, delay time.Duration) *run {
	r := &run{stack: st, began: time.Now(), delay: delay, unread: slices.Clone(resources)}
	r.status = detectionStatus{
		StackID:     st.arn,
		DetectionID: st.server.newID(),
		Status:      "DETECTION_IN_PROGRESS",
		Reason:      "User Initiated",
		Timestamp:   wireTime(st.server.now()),
	}
	st.running, st.server.runs[r.status.DetectionID] = r, r
	return r
}

func (st *LiveStack) advance() {
	r := st.running
	if r == nil {
		return
	}
	elapsed, now := time.Since(r.began), st.server.now()
	r.unread = slices.DeleteFunc(r.unread, func(res *resource) bool {
		due := elapsed >= cmp.Or(res.Delay, r.delay)
		if due && !res.Unsupported {
			r.read(res, now)
		}
		return due
	})
	if len(r.unread) == 0 && elapsed >= r.delay {
		r.finish()
		st.running = nil
	}
}

func (r *run) read(res *resource, now time.Time) {
	row := driftRow{
		StackID: r.stack.arn, LogicalID: res.LogicalID, PhysicalID: res.PhysicalID,
		Type: res.Type, Timestamp: wireTime(now), Context: pairs(res.PhysicalIDContext),
	}
	switch f := res.fault; {
	case f != nil:
		if f.Times--; f.Times == 0 {
			res.fault = nil
		}
		if f.Style != UnknownRow && f.Style != Skipped {
			r.failures = append(r.failures, failure{res.LogicalID, f.Reason})
			r.asJSON = r.asJSON || f.Style == FailedJSON
		}
		if f.Style != UnknownRow && f.Style != UnknownRowFailed {
			return
		}
		row.Status, row.Reason, r.unknown = "UNKNOWN", f.Reason, true
	case res.deleted:
		row.Status = "DELETED"
	default:
		actual := res.expected
		if res.actual != nil {
			actual = declared(res.actual, res.expected)
		}
		found := Row{Status: "IN_SYNC", Differences: compare("", res.expected, actual)}
		if res.forced != nil {
			found = *res.forced
		} else if len(found.Differences) > 0 {
			found.Status = "MODIFIED"
		}
		row.Status, row.Differences = found.Status, &list[Difference]{found.Differences}
		row.Expected, row.Actual = encode(res.expected), encode(actual)
	}
	if row.Status == "MODIFIED" || row.Status == "DELETED" {
		r.drifted++
	}
	r.stack.rows[res.LogicalID] = row
}

func (r *run) finish() {
	v := Verdict{DetectionStatus: "DETECTION_COMPLETE", StackDriftStatus: "IN_SYNC"}
	if r.drifted > 0 {
		v.StackDriftStatus = "DRIFTED"
	} else if r.unknown {
		v.StackDriftStatus = "UNKNOWN"
	}
	if len(r.failures) > 0 {
		v.DetectionStatus, v.Reason = "DETECTION_FAILED", r.reason()
	}
	forced := r.stack.verdict
	r.status.Status = cmp.Or(forced.DetectionStatus, v.DetectionStatus)
	r.status.StackStatus = cmp.Or(forced.StackDriftStatus, v.StackDriftStatus)
	r.status.Reason = cmp.Or(forced.Reason, v.Reason)
	r.status.Drifted = &r.drifted
}

func (r *run) reason() string {
	var ids []string
	for _, f := range r.failures {
		ids = append(ids, f.Resource)
	}
	noun := "resource"
	if r.asJSON || len(ids) > 1 {
		noun = "resources"
	}
	summary := "Failed to detect drift on " + noun + " [" + strings.Join(ids, ",") + "]"
	if r.asJSON {
		return encode(object{"Summary": summary, "Failures": r.failures})
	}
	return summary
}
