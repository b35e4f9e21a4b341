package drift

import (
	"encoding/json"
	"slices"
	"time"
)

// SchemaVersion is the version of a report's JSON form. Within one version,
// fields are only added.
const SchemaVersion = 1

// A Report is the outcome of one scan.
type Report struct {
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	// Error is set when the scan as a whole failed: it was cancelled, lacks a shard or found
	// nothing to scan. The failure of one target is in its Result.
	Error *Error `json:"error,omitempty"`
	// Scope is nil only if the scan did not get as far as discovery, or the report
	// was decoded from JSON that has none.
	Scope *Scope `json:"scope,omitempty"`
	// RuleNotices lists the ignore rules that have expired or had no effect.
	RuleNotices []RuleNotice `json:"rule_notices,omitempty"`
	// Results is ordered by engine and target id.
	Results []Result `json:"results"`
}

// Counts returns the number of resources by status, over all targets.
func (r *Report) Counts() Counts {
	var c Counts
	for i := range r.Results {
		c.add(r.Results[i].Resources)
	}
	return c
}

// Failed reports whether the detector failed anywhere.
func (r *Report) Failed() bool {
	return r.Error != nil || slices.ContainsFunc(r.Results, Result.Failed)
}

// IsShard reports whether the report is one shard's, and so awaits [Merge].
func (r *Report) IsShard() bool { return r.Scope != nil && !r.Scope.Shard.IsZero() }

// Status returns the verdict over all targets.
func (r *Report) Status() Verdict { return r.Counts().verdict(r.Changes(), r.Failed()) }

// Changes returns the sum of [Result.Changes] over all targets.
func (r *Report) Changes() int {
	n := 0
	for i := range r.Results {
		n += r.Results[i].Changes
	}
	return n
}

// MarshalJSON adds the schema version and the verdict to the fields.
func (r Report) MarshalJSON() ([]byte, error) {
	type fields Report
	if r.Results == nil {
		r.Results = []Result{}
	}
	return json.Marshal(struct {
		SchemaVersion int       `json:"schema_version"`
		StartedAt     time.Time `json:"started_at"`
		FinishedAt    time.Time `json:"finished_at"`
		Status        Verdict   `json:"status"`
		fields
	}{SchemaVersion, r.StartedAt, r.FinishedAt, r.Status(), fields(r)})
}
